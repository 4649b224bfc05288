"""The tax entries of documents, of transactions without one, and of figures entered by hand."""

from collections.abc import Iterator
from datetime import date
from decimal import Decimal

from msgspec import structs

from voran.books.amounts import in_proportion
from voran.books.concerns import BlockerType, Concern
from voran.books.decisions import Figure, ProviderFees
from voran.books.ledger import Account, Basis, Books, Document, Transaction, Verdict
from voran.books.rates import missing_rate
from voran.books.transfers import provider_named
from voran.readers.records import InvoiceKind, Role
from voran.text import say
from voran.vat.entries import Cause, Entry
from voran.vat.forms import form_for
from voran.vat.kinds import Kind
from voran.vat.money import share, tax_in, tax_on, to_cents
from voran.vat.periods import Period
from voran.vat.timing import Bill, shares
from voran.vat.treatments import TREATMENTS, Part, Side, Timing, Treatment

_SMALL_BUSINESS_SALE = say("A Kleinunternehmer's sale carries no VAT. Book it as sale-exempt, or change the settings.")
# Without an invoice there is no input VAT, so these leave no entry on a mere payment.
_COUNTED_WITHOUT_DOCUMENT = {
    name: each for name, each in TREATMENTS.items() if each.timing not in (Timing.NEVER, Timing.DEDUCTION)
}


def _entries(day: date, part: Part, source: str, cause: Cause, percent: int, vat_id: str = "") -> Iterator[Entry]:
    """`part` is in euros, and `percent` of a purchase is deductible."""
    treatment = TREATMENTS[part.treatment]
    if treatment.side is Side.SALE:
        yield Entry(day, part.treatment, part.net, part.tax, source, cause, vat_id=vat_id)
        return
    if treatment.tax_on_top:
        deductible = share(part.gross, percent, 100)
        for net, deducted in ((deductible, True), (part.gross - deductible, False)):
            if net:
                yield Entry(day, part.treatment, net, tax_on(net, treatment.rate), source, cause, deducted)
    elif percent:
        net, tax = (part.net, part.tax) if treatment.rate else (0, part.gross)
        yield Entry(day, part.treatment, net, tax, source, cause)


def of_documents(books: Books) -> Iterator[Entry]:
    for document in books.documents:
        if document.counts and document.parts and (issued := document.invoice.issued):
            yield from _of_document(books, document, issued)


def _of_document(books: Books, document: Document, issued: date) -> Iterator[Entry]:
    invoice = document.invoice
    supplied = document.counts_from or invoice.supplied or issued
    # A credit note takes back what its invoice counted: by the same method, at the same rate, and only if it has.
    original = document.reduces or document
    sold = original.counts_from or original.invoice.supplied or original.invoice.issued or issued
    unsettled = original.invoice.kind is InvoiceKind.PREPAYMENT and not original.counts_from and original.gross > 0
    bill = Bill(
        parts=document.parts,
        issued=issued,
        supplied=None if unsettled else supplied,
        received=document.received or issued,
        events=document.events,
    )
    # After a switch of method or scheme, each supply keeps that of its own day.
    small = books.settings.is_small_business(sold)
    for piece in shares(bill, books.settings.of(sold.year).method):
        part, paid = piece.part, piece.cause in (Cause.PAYMENT, Cause.PREPAYMENT)
        if invoice.currency != "EUR":
            # What counts before its supply, such as a year's subscription, cannot wait for that month's rate.
            rate_day = piece.day if paid else min(sold, piece.day)
            if (converted := _in_euros(books, document, part, rate_day)) is None:
                _add(document, missing_rate(invoice.currency, rate_day))
                continue
            part = converted
        treatment, day = TREATMENTS[part.treatment], piece.day
        if small and _taxes_a_small_business(books, treatment, max(day, supplied)):
            _add(document, Concern(BlockerType.VAT_CONFLICT, _SMALL_BUSINESS_SALE))
        if treatment.timing is Timing.DEDUCTION and day < sold and books.settings.is_small_business(day):
            day = sold  # a Kleinunternehmer's prepayment waits for its supply
        business = 0 if small else document.business if treatment.tax_on_top else 100
        yield from _entries(day, part, document.id, piece.cause, business, document.party.vat_id)


def _add(document: Document, concern: Concern) -> None:
    if concern not in document.concerns:
        document.concerns.append(concern)


def _taxes_a_small_business(books: Books, treatment: Treatment, day: date) -> bool:
    return treatment.timing is Timing.TAXED_SALE and books.settings.is_small_business(day)


def _in_euros(books: Books, document: Document, part: Part, day: date) -> Part | None:
    invoice = document.invoice
    net: int | None
    tax: int | None
    if invoice.euro_tax and invoice.tax and part.tax:
        # The invoice states its tax in euros, and with that its rate of exchange.
        net, tax = (share(cents, invoice.euro_tax, invoice.tax) for cents in (part.net, part.tax))
    else:
        net, tax = (books.rates.in_euros(cents, invoice.currency, day) for cents in (part.net, part.tax))
    return None if net is None or tax is None else Part(part.treatment, net + tax, tax)


def of_transactions(books: Books) -> Iterator[Entry]:
    # One verdict serves many rows, and most of those that count are whole sales, which need no sharing out.
    verdicts = {id(each.verdict): each.verdict for each in books.transactions}
    counting = {key: verdict for key, verdict in verdicts.items() if verdict and _counts(verdict)}
    ever_small = any(year.small_business for year in books.settings.years)
    sales = {} if ever_small else {key: _whole_sale(verdict) for key, verdict in counting.items()}
    paid = Cause.PAYMENT
    for row in books.transactions:
        if verdict := counting.get(key := id(row.verdict)):
            if (sale := sales.get(key)) and row.currency == "EUR":
                tax = tax_in(gross := row.gross, sale.rate)
                yield Entry(row.day, sale.name, gross - tax, tax, row.id, paid, True, verdict.vat_id)
            else:
                yield from _of_transaction(books, row, verdict)
    yield from _of_fees(books)


def _counts(verdict: Verdict) -> bool:
    return any(name in _COUNTED_WITHOUT_DOCUMENT for name, _ in verdict.amounts) and verdict.basis is not Basis.PROPOSED


def _whole_sale(verdict: Verdict) -> Treatment | None:
    treatment = TREATMENTS[verdict.amounts[0][0]]
    return treatment if len(verdict.amounts) == 1 and treatment.side is Side.SALE and not verdict.excess else None


def _of_transaction(books: Books, transaction: Transaction, verdict: Verdict) -> Iterator[Entry]:
    euros = in_euros(books, transaction, verdict.excess or transaction.gross)
    for name, cents in in_proportion(verdict.amounts, euros or 0):
        if cents and (treatment := _COUNTED_WITHOUT_DOCUMENT.get(name)):
            if _taxes_a_small_business(books, treatment, transaction.day):
                _flag(transaction, Concern(BlockerType.VAT_CONFLICT, _SMALL_BUSINESS_SALE))
            part = Part.of(name, cents if treatment.side is Side.SALE else -cents)
            percent = 0 if books.settings.is_small_business(transaction.day) else verdict.business
            yield from _entries(transaction.day, part, transaction.id, Cause.PAYMENT, percent, verdict.vat_id)


def in_euros(books: Books, transaction: Transaction, cents: int) -> int | None:
    """By the BMF's rate; without one, by what the provider really paid for the currency."""
    euros = books.rates.in_euros(cents, transaction.currency, transaction.day)
    if euros is None and transaction.detail and transaction.detail.euro_cents and transaction.cents:
        return share(cents, transaction.detail.euro_cents, transaction.cents)
    if euros is None:
        _flag(transaction, missing_rate(transaction.currency, transaction.day))
    return euros


def _flag(transaction: Transaction, concern: Concern) -> None:
    if transaction.verdict and not transaction.verdict.concern:
        transaction.verdict = structs.replace(transaction.verdict, concern=concern)


def fee_of(transaction: Transaction) -> int:
    """What a provider kept of this row, or charged as a row of its own."""
    if transaction.role is Role.FEE and transaction.verdict and not transaction.verdict.amounts:
        return -transaction.cents if transaction.verdict.basis is Basis.PLAIN else 0
    return transaction.detail.fee if transaction.detail else 0


def invoiced_months(books: Books, account: Account) -> set[date]:
    """The first days of those for which the provider's own invoice is in the books."""
    return {
        day.replace(day=1)
        for document in books.documents
        if document.counts
        and provider_named(document.party.name) == account.exports[0].statement.format
        and (day := document.invoice.supplied or document.invoice.issued)
    }


def _of_fees(books: Books) -> Iterator[Entry]:
    """A provider's fees are a purchase, unless its own invoice for that month is in the books."""
    treatments = {each.account: each.treatment for each in books.decisions.bodies(ProviderFees)}
    for account in books.accounts.values():
        if treatments.get(account.key) not in _COUNTED_WITHOUT_DOCUMENT:
            continue
        invoiced = invoiced_months(books, account)
        for transaction in account.transactions:
            fee = fee_of(transaction)
            if fee and transaction.day.replace(day=1) not in invoiced and (euros := in_euros(books, transaction, fee)):
                percent = 0 if books.settings.is_small_business(transaction.day) else 100
                part = Part(treatments[account.key], euros)
                yield from _entries(transaction.day, part, transaction.id, Cause.FEE, percent)


def of_figures(books: Books) -> Iterator[Entry]:
    latest = {(each.body.period, each.body.kennzahl, each.body.vat_id): each for each in books.decisions.of(Figure)}
    for (name, kennzahl, vat_id), decision in latest.items():
        period = Period.parse(name)
        field = form_for(period.year).fields[kennzahl]
        if field.is_amount and field.kind is Kind.USTVA:
            cents = to_cents(Decimal(decision.body.value))
            yield Entry(period.end, kennzahl, cents, 0, f"E{decision.number}", Cause.FIGURE, vat_id=vat_id)
