"""Whether a supplier's invoice is ours, and holds what input VAT needs (§ 14(4) UStG, §§ 33 and 34 UStDV)."""

from voran.books.classify import words
from voran.books.classify.case import Case
from voran.books.classify.result import Finding, Flaw
from voran.readers.records import InvoiceKind
from voran.text import Text, say
from voran.vat.treatments import SMALL_INVOICE


def addressee_finding(case: Case, *, deducted: bool) -> Finding | None:
    buyer = case.invoice.buyer
    if case.names_us or not buyer.name:
        return None
    message = say(
        "The invoice is addressed to {name}. If the purchase was yours, ask for an invoice in your name.",
        name=buyer.name,
    )
    # On a page, a name without an address may be a cashier's or a guest's.
    sure = case.structured or bool(buyer.address)
    if not sure and _is_small(case):
        return None
    return Finding(Flaw.INVALID_INVOICE if deducted and sure else Flaw.UNCERTAIN, message)


def formal_findings(case: Case) -> list[Finding]:
    if (case.invoice.gross or 0) <= 0:
        return []  # a refund lowers the input VAT however it is written
    if case.invoice.source == "xml":
        return [
            Finding(
                Flaw.INVALID_INVOICE,
                say(
                    "The invoice lacks {what}, which input VAT needs (§ 14(4) UStG). Ask for a corrected one.",
                    what=what,
                ),
            )
            for what in _missing_in_xml(case)
        ]
    # What a hybrid's XML lacks may stand on its page.
    missing = _missing_in_xml(case) if case.structured else _missing_on_page(case)
    return [
        Finding(
            Flaw.UNCERTAIN,
            say("Voran did not find {what}, which input VAT needs. Check that the invoice shows it.", what=what),
        )
        for what in missing
    ]


def _is_small(case: Case) -> bool:
    small = case.invoice.currency == "EUR" and abs(case.invoice.gross or 0) <= SMALL_INVOICE
    return small or words.TICKET(case.text)


def _missing_in_xml(case: Case) -> list[Text]:
    invoice, seller = case.invoice, case.other
    needed: list[tuple[object, Text]] = [(seller.name and seller.address, _SUPPLIER), (invoice.issued, _ISSUED)]
    if not _is_small(case):
        tax_id = seller.tax_number or case.vat_id or words.TAX_NUMBER(case.text)
        supplied = invoice.supplied or invoice.kind is InvoiceKind.PREPAYMENT or words.SUPPLY_DATE(case.text)
        needed += [
            (tax_id, _TAX_ID),
            (invoice.buyer.name and invoice.buyer.address, _BUYER),
            (invoice.number, _NUMBER),
            (supplied, _SUPPLIED),
            (invoice.rates, _BREAKDOWN),
        ]
    return [what for there, what in needed if not there]


def _missing_on_page(case: Case) -> list[Text]:
    """Only what real invoices do lack and a reading seldom misses."""
    if _is_small(case):
        return []
    needed = [
        (case.other.tax_number or case.vat_id or case.printed_vat_ids or words.TAX_NUMBER(case.text), _TAX_ID),
        (case.names_us or case.invoice.buyer.name, _BUYER),
        (case.invoice.number or case.doubted("number"), _NUMBER),
    ]
    return [what for there, what in needed if not there]


_SUPPLIER = say("the supplier's name and address")
_BUYER = say("your name and address")
_TAX_ID = say("the supplier's tax number or VAT ID")
_ISSUED = say("the date of issue")
_SUPPLIED = say("the date of the supply")
_NUMBER = say("the invoice number")
_BREAKDOWN = say("the net amount and tax for each rate")
