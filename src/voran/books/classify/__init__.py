"""What an invoice is for VAT, and what speaks against booking it unasked."""

from collections.abc import Sequence

from voran.books.classify.result import Classification, Finding, Flaw
from voran.books.parties import is_own
from voran.readers.records import Invoice, Party
from voran.text import say
from voran.vat.treatments import Part, Side

__all__ = ["Classification", "Finding", "Flaw", "classify", "review"]


def classify(invoice: Invoice, own: Party, *, small_business: bool) -> Classification:
    side = Side.SALE if is_own(invoice.seller, own) else Side.PURCHASE
    parts = tuple(
        Part(
            f"{side.name.lower()}-{line.rate:.0f}" if line.rate in (7, 19) else "no-vat", line.net + line.tax, line.tax
        )
        for line in invoice.rates
    )
    plain = parts and all(part.treatment != "no-vat" for part in parts)
    findings = () if plain else (Finding(Flaw.UNCERTAIN, say("Choose the treatment.")),)
    return Classification(side, parts, say("The invoice shows German VAT."), findings)


def review(invoice: Invoice, own: Party, parts: Sequence[Part]) -> tuple[Finding, ...]:
    return ()
