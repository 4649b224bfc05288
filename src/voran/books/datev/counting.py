"""Gives each posting its verdict and its entries."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from msgspec import structs

from voran.books.amounts import in_proportion
from voran.books.concerns import BlockerType, Concern
from voran.books.datev.entries import entries_of, method_of
from voran.books.datev.items import OpenItems, is_payment
from voran.books.datev.postings import Posted
from voran.books.datev.tables import NO_TAX, Tax, Use
from voran.books.ledger import Basis, Books, Verdict
from voran.books.rates import missing_rate
from voran.books.tax_office import periods_named
from voran.text import Text, say
from voran.vat.entries import Cause, Entry
from voran.vat.settings import Method
from voran.vat.treatments import TREATMENTS, Side

_OFFICE_WORDS = {Use.OFFICE: "USt", Use.OFFICE_SPECIAL: "USt-Sondervorauszahlung"}


def count(books: Books, postings: list[Posted]) -> Iterator[Entry]:
    """`postings` are by day, and hold a person's booking where there is one."""
    for posted in postings:
        _judge(books, posted)
    _check_reversals(postings)
    items = OpenItems(books, postings)
    for posted in postings:
        reading = posted.reading
        if reading.tax is None and reading.inner.tax.cause is not Cause.SUPPLY and reading.inner.use is Use.REVENUE:
            _pass_if_never_taxed(posted, items.method_for(posted))
    for posted in postings:
        reading = posted.reading
        yield from items.entries(posted)
        if posted.verdict and posted.verdict.basis is Basis.BATCH and reading.against != NO_TAX:
            yield from entries_of(
                books, posted, reading.against, -posted.euros, posted.posting.tax_day or posted.day, Cause.SUPPLY
            )


def _judge(books: Books, posted: Posted) -> None:
    booked = posted.verdict if posted.verdict and posted.verdict.basis is Basis.PERSON else None
    posting, reading = posted.posting, posted.reading
    euros = posting.euro_cents and (-posting.euro_cents if reading.swapped else posting.euro_cents)
    if euros is None:
        euros = books.rates.in_euros(posted.cents, posted.currency, posting.supplied or posted.day)
    posted.euros = euros or 0
    posted.vat_id = (booked and booked.vat_id) or (posting.vat_id if len(posting.vat_id) > 2 else "")
    tax, concern = _tax(books, posted)
    if booked:
        posted.parts = tuple(
            (_booked(name, posted), cents) for name, cents in in_proportion(booked.amounts, posted.euros)
        )
    else:
        posted.parts = ((tax, posted.euros),)
        name = tax.name if tax and not is_payment(posted) else ""
        if reading.outer.use is Use.MONEY and (word := _OFFICE_WORDS.get(reading.inner.use)):
            name, posted.purpose = "tax-payment", _for_the_office(word, posted)
        posted.verdict = _verdict(posting.account, posting.contra, posting.key, name)
        posted.flag(concern)
    counts = any(tax != NO_TAX for tax, _ in posted.parts) or posting.skonto or method_of(books, posted) is Method.IST
    if euros is None and counts:
        posted.flag(missing_rate(posted.currency, posting.supplied or posted.day))


def _for_the_office(word: str, posted: Posted) -> str:
    """The account says that it is VAT, even where the text does not."""
    text = f"{posted.posting.text} {posted.posting.number}".strip()
    return text if periods_named(text) else f"{word} {text}"


@lru_cache(maxsize=65536)
def _verdict(account: int, contra: int, key: str, name: str) -> Verdict:
    if key:
        reason = say(
            "Posted with key {key} on the accounts {account} and {contra}.",
            key=key[:20],
            account=str(account),
            contra=str(contra),
        )
    else:
        reason = say(
            "Posted without a key on the accounts {account} and {contra}.", account=str(account), contra=str(contra)
        )
    return Verdict(Basis.BATCH, reason, ((name, None),) if name in TREATMENTS else ())


def _booked(name: str, posted: Posted) -> Tax:
    """What only the batch can say, such as that it is a bad debt, stays where the booking agrees with it."""
    read, account = posted.reading.tax, posted.reading.inner.tax
    tax = read if read and read.name == name else Tax(name, cause=account.cause, at_once=account.at_once)
    return structs.replace(tax, foreign_rate=posted.posting.eu_rate) if name == "sale-oss" else tax


def _tax(books: Books, posted: Posted) -> tuple[Tax | None, Concern | None]:
    posting, reading = posted.posting, posted.reading
    tax, inner = reading.tax, reading.inner
    if tax is None and inner.use is Use.REVENUE and not posting.key and books.settings.is_small_business(posted.day):
        return structs.replace(inner.tax, name="sale-exempt"), None
    if tax is None:
        return None, reading.concern and _naming(posted, reading.concern.type, reading.concern.reason)
    if tax.name == "sale-oss":
        tax = structs.replace(tax, foreign_rate=posting.eu_rate or posting.rate)
    if reason := _contradiction(posted, tax):
        return None, _naming(posted, BlockerType.UNSUPPORTED_CASE, reason)
    return tax, None


def _contradiction(posted: Posted, tax: Tax) -> Text | None:
    posting, rate = posted.posting, tax.treatment.rate
    if posting.method.upper() not in ("", "I", "S") and tax.treatment.side is not Side.NEUTRAL:
        return say("Voran does not handle the kind of taxation “{method}” in field 42.", method=posting.method[:20])
    # An OSS account without a key and a rate holds the net amount.
    if tax.name == "sale-oss" and (posting.key or tax.foreign_rate) and not 0 < (tax.foreign_rate or 0) < 100:
        return say("It lacks the other country's rate in field 41.")
    if rate and posting.rate and posting.rate != rate:
        return say("Field 119 gives {stated} %, but the key or account means {rate} %.", stated=posting.rate, rate=rate)
    if posting.skonto and not is_payment(posted):
        return say("It has Skonto, but is no payment by a customer or to a supplier.")
    return None


def _naming(posted: Posted, type: BlockerType, reason: Text) -> Concern:
    accounts = {"account": str(posted.posting.account), "contra": str(posted.posting.contra)}
    return Concern(type, say("Accounts {account} and {contra}: {reason}", **accounts, reason=reason))


def _pass_if_never_taxed(posted: Posted, method: Method) -> None:
    """Under Ist, what a customer never pays was never taxed, so its rate does not matter."""
    unknown = posted.parts[0][0] is None and not posted.posting.key
    if unknown and method is Method.IST and posted.reading.outer.use is Use.RECEIVABLE and posted.verdict:
        posted.parts = ((Tax(NO_TAX.name, cause=Cause.BAD_DEBT), posted.euros),)
        posted.verdict = structs.replace(posted.verdict, concern=None)


def _check_reversals(postings: list[Posted]) -> None:
    """DATEV writes a reversal with its side swapped. One that would raise the tax base needs its original as proof."""
    reversals = [each for each in postings if each.is_reversal and each.verdict and each.verdict.basis is Basis.BATCH]
    originals = Counter(_facts(each, 1) for each in postings if not each.is_reversal) if reversals else Counter()
    for posted in reversals:
        tax = posted.parts[0][0]
        if tax is None or tax.treatment.side is Side.NEUTRAL or is_payment(posted) or originals[_facts(posted, -1)]:
            continue
        raises = (posted.cents > 0) == (tax.treatment.side is Side.SALE)
        if raises != (tax.cause in (Cause.REDUCTION, Cause.BAD_DEBT)) or originals[_facts(posted, 1)]:
            posted.parts = ((None, posted.euros),)
            reason = say(
                "It is marked as a reversal, but stands on the same side as what it would reverse. "
                "Swap S and H in the batch, or book it to count it as it stands."
            )
            posted.flag(Concern(BlockerType.UNCATEGORIZED_TRANSACTIONS, reason))


def _facts(posted: Posted, sign: int) -> object:
    return posted.outer_account, posted.inner_account, posted.invoice_number, sign * posted.cents
