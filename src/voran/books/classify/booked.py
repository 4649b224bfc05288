"""What an invoice still contradicts once a person has booked it."""

from collections.abc import Sequence

from voran.books.classify import words
from voran.books.classify.case import GOODS_AREA, HOME, OTHER_MEMBERS, Case, Claim
from voran.books.classify.figures import is_farmers_rate, lines_of, slack
from voran.books.classify.formalities import addressee_finding, formal_findings
from voran.books.classify.purchases import DEDUCTIONS, registered_at_home
from voran.books.classify.result import Finding, Flaw
from voran.books.classify.sales import EU_SALES, customer_vat_id_finding
from voran.books.classify.verdict import unsupported_scheme
from voran.readers.records import Invoice, InvoiceKind, Party, TaxLine
from voran.text import Money, Text, say
from voran.vat.money import tax_on
from voran.vat.treatments import GERMAN_RATES, TREATMENTS, Part, Side


def review(invoice: Invoice, own: Party, parts: Sequence[Part], *, small_business: bool = False) -> tuple[Finding, ...]:
    """The booking vouches for the document, so only what was read beyond doubt can block it."""
    names = {part.treatment for part in parts}
    if names <= {"ignore"} or invoice.gross is None or invoice.kind is InvoiceKind.CUSTOMS:
        return ()
    case, lines = Case(invoice, own, small_business), lines_of(invoice)
    sides = {TREATMENTS[name].side for name in names}
    if case.side and (case.sold or case.bought) and sides - {case.side, Side.NEUTRAL}:
        sold = say("This is your own invoice, but it is booked as a purchase. Book it as a sale.")
        bought = say("This is a supplier's invoice, but it is booked as a sale. Book it as a purchase.")
        _contradict(case, sold if case.sold else bought)
        return tuple(case.findings)
    # A part without VAT shows that the person has worked the scheme out.
    if Side.NEUTRAL not in sides and (scheme := unsupported_scheme(case, lines)):
        case.find(Flaw.UNSUPPORTED if case.structured else Flaw.NOTE, scheme)
    if case.side is Side.SALE:
        _review_sale(case, lines, parts)
    else:
        _review_origin(case, names)
        if not small_business and not names.isdisjoint(DEDUCTIONS):
            _review_deduction(case, lines, parts)
    return tuple(case.findings)


def _contradict(case: Case, message: Text, *, worded: bool = False) -> None:
    """A page's figures and parties may have been misread; the words of a PDF cannot have been."""
    sure = case.structured or (worded and case.invoice.source == "pdf")
    case.find(Flaw.CONFLICT if sure else Flaw.NOTE, message)


def _review_sale(case: Case, lines: list[TaxLine], parts: Sequence[Part]) -> None:
    names = {part.treatment for part in parts}
    if not names.isdisjoint(EU_SALES) and (finding := customer_vat_id_finding(case)):
        read = case.structured or (case.invoice.source == "pdf" and case.other.vat_id)
        case.find(finding.kind if read else Flaw.NOTE, finding.message)
    if case.country not in ("", HOME) and not names.isdisjoint(("sale-oss", "sale-abroad")):
        return  # the tax shown may be another country's
    if case.invoice.kind is not InvoiceKind.INVOICE or case.invoice.prepaid:
        return  # part of the tax shown may stand on an earlier invoice
    shown = sum(line.tax for line in lines if line.is_vat)
    booked = sum(part.tax for part in parts if TREATMENTS[part.treatment].rate)
    if shown > 0 and shown - booked > slack(shown) and all(line.rate in (0, *GERMAN_RATES) for line in lines):
        message = say(
            "Your invoice shows {shown} of VAT, but the booking declares {booked}. "
            "VAT that is shown is owed (§ 14c UStG), so change the booking or correct the invoice.",
            shown=Money(shown, case.invoice.currency),
            booked=Money(booked, case.invoice.currency),
        )
        _contradict(case, message)


def _review_origin(case: Case, names: set[str]) -> None:
    goods = any(name.startswith("purchase-eu-goods") for name in names) and case.goods_country not in GOODS_AREA
    service = any(name.startswith("purchase-eu-service") for name in names) and case.country not in OTHER_MEMBERS
    if case.country and (goods or service):
        message = say(
            "The booking is for a supplier in another EU country, but this one is in {country}. Change it.",
            country=case.country,
        )
        _contradict(case, message)


def _review_deduction(case: Case, lines: list[TaxLine], parts: Sequence[Part]) -> None:
    taxed = [line for line in lines if line.is_vat and line.tax]
    german = [line for line in taxed if line.rate in GERMAN_RATES or is_farmers_rate(case, line)]
    if not taxed:
        stated = any(case.claim(line) in (Claim.REVERSE_CHARGE, Claim.SMALL_BUSINESS) for line in lines)
        worded = (stated or words.INSURANCE_TAX(case.text)) and not case.invoice.doubts
        _contradict(
            case, say("The invoice shows no German VAT, so none can be deducted. Change the booking."), worded=worded
        )
    elif case.country not in ("", HOME) and not registered_at_home(case):
        message = say(
            "The supplier is in {country} and shows no German VAT ID, so this is no input VAT. Change the booking.",
            country=case.country,
        )
        _contradict(case, message)
    else:
        # Only what is both shown and owed by law.
        allowed = sum(
            min(line.tax, tax_on(line.net, line.rate), key=abs) for line in (german if case.invoice.rates else lines)
        )
        booked = sum(part.tax for part in parts if part.treatment in DEDUCTIONS)
        if abs(booked) - abs(allowed) > slack(allowed):
            message = say(
                "The booking deducts {booked}, but the invoice supports only {allowed}. "
                "Change the booking, or ask for a corrected invoice.",
                booked=Money(booked, case.invoice.currency),
                allowed=Money(allowed, case.invoice.currency),
            )
            _contradict(case, message)
    if finding := addressee_finding(case, deducted=True):
        case.find(finding.kind if case.structured else Flaw.NOTE, finding.message)
    for finding in formal_findings(case):
        case.find(Flaw.NOTE, finding.message)
