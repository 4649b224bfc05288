"""The treatment of one line of an invoice's tax breakdown, and the verdicts that sales and purchases share."""

from decimal import Decimal

from msgspec import Struct

from voran.books.classify import words
from voran.books.classify.case import OTHER_MEMBERS, Case
from voran.books.classify.figures import percent
from voran.books.classify.result import Flaw
from voran.readers.records import TaxLine
from voran.text import Text, say
from voran.vat.treatments import GERMAN_RATES, Side


class Verdict(Struct, frozen=True):
    treatment: str
    reason: Text
    flaw: Flaw | None = None  # with one, the reason also says what to do


def nearest_rate(line: TaxLine) -> Decimal:
    return min(GERMAN_RATES, key=lambda rate: abs(rate - line.rate))


def odd_rate(case: Case, line: TaxLine, treatment: str) -> Verdict:
    if not case.invoice.rates:
        reason = say("The invoice's tax is not split by rate. Book the share of each rate.")
        return Verdict(treatment, reason, Flaw.UNCERTAIN)
    reason = say(
        "{rate} % is no German VAT rate. Check whose tax it is, or have the invoice corrected.", rate=percent(line.rate)
    )
    return Verdict(treatment, reason, Flaw.CONFLICT)


def unsupported_scheme(case: Case, lines: list[TaxLine]) -> Text | None:
    """Buying under a margin scheme or from a farmer is no such case: the invoice shows what can be deducted."""
    untaxed = any(not line.tax for line in lines)
    odd = any(line.tax and line.rate not in GERMAN_RATES for line in lines)
    if case.side is Side.SALE and words.MARGIN_SCHEME(case.text):
        scheme = say("the margin scheme (§ 25a UStG)")
    elif case.side is Side.SALE and words.TRAVEL_SCHEME(case.text):
        scheme = say("the scheme for travel services (§ 25 UStG)")
    elif untaxed and words.TRIANGULAR(case.text):
        scheme = say("triangular trade (§ 25b UStG)")
    elif case.side is Side.SALE and odd and words.FARMERS(case.text):
        scheme = say("the farmers' flat rate (§ 24 UStG)")
    elif untaxed and case.country in OTHER_MEMBERS and not case.vat_id and words.NEW_VEHICLE(case.text):
        scheme = say("the rules for new vehicles (§ 1b UStG)")
    elif untaxed and case.side is Side.PURCHASE and words.LAND(case.text):
        scheme = say("the reverse charge on land (§ 13b(2) no. 3 UStG)")
    else:
        return None
    return say(
        "This invoice falls under {scheme}, which Voran does not work out. "
        "Ask your tax adviser for the figures, enter them by hand and book the invoice as no-vat.",
        scheme=scheme,
    )
