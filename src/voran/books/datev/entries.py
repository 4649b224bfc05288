"""From an amount with a known tax to its entries."""

from collections.abc import Iterator
from datetime import date

from voran.books.concerns import BlockerType, Concern
from voran.books.datev.postings import Posted
from voran.books.datev.tables import Tax
from voran.books.ledger import Books
from voran.text import say
from voran.vat.entries import Cause, Entry
from voran.vat.money import tax_in, tax_on
from voran.vat.settings import Method
from voran.vat.timing import Bill, shares
from voran.vat.treatments import TREATMENTS, Part, Side, Timing

_METHODS = {"I": Method.IST, "S": Method.SOLL}


def method_of(books: Books, posted: Posted) -> Method:
    posting = posted.posting
    return _METHODS.get(posting.method.upper()) or books.settings.of((posting.supplied or posting.day).year).method


def waits_for_payment(tax: Tax | None, method: Method) -> bool:
    sale = tax is None or (tax.treatment.timing in (Timing.TAXED_SALE, Timing.EXEMPT_SALE) and not tax.at_once)
    return sale and method is Method.IST


def day_of(posted: Posted, tax: Tax, method: Method) -> date:
    """The tax period that the bookkeeper set; otherwise what the law makes of the dates."""
    posting = posted.posting
    if posting.tax_day or not posting.supplied or tax.cause is not Cause.SUPPLY or waits_for_payment(tax, method):
        return posting.tax_day or posting.day
    like = next(name for name, each in TREATMENTS.items() if each.timing is tax.treatment.timing)
    bill = Bill(parts=[Part(like, 1)], issued=posting.day, supplied=posting.supplied, received=posting.day)
    return next((share.day for share in shares(bill, Method.SOLL)), posting.day)


def entries_of(books: Books, posted: Posted, tax: Tax, euros: int, day: date, cause: Cause) -> Iterator[Entry]:
    """`euros` has the sign of `Posted.cents`. `posted` is what the entries name as their source."""
    treatment, small = tax.treatment, books.settings.is_small_business(day)
    amount = euros if treatment.side is Side.SALE else -euros
    deductible = treatment.side is Side.SALE or (tax.deductible and not small)
    if treatment.side is Side.NEUTRAL or not amount or not (deductible or treatment.tax_on_top):
        return
    if small and treatment.timing is Timing.TAXED_SALE:
        reason = say("A Kleinunternehmer's sale carries no VAT. Book it as sale-exempt, or change the settings.")
        posted.flag(Concern(BlockerType.VAT_CONFLICT, reason))
    if treatment.tax_on_top:
        net, vat = amount, tax_on(amount, treatment.rate)
    elif treatment.input_kz and not treatment.rate:
        net, vat = 0, amount
    else:
        vat = tax_in(amount, tax.foreign_rate or treatment.rate)
        net = amount - vat
    if tax.name in TREATMENTS:
        yield Entry(day, tax.name, net, vat, posted.id, cause, deductible, posted.vat_id)
        return
    amounts = [(treatment.base_kz, net), (treatment.tax_kz, vat), (treatment.input_kz, vat * deductible)]
    if cause is Cause.BAD_DEBT and treatment.timing in (Timing.TAXED_SALE, Timing.DEDUCTION):
        amounts.append(("50", -net) if treatment.side is Side.SALE else ("37", -vat))
    for kennzahl, cents in amounts:
        if kennzahl and cents:
            yield Entry(day, kennzahl, cents, 0, posted.id, Cause.FIGURE, vat_id=posted.vat_id)
