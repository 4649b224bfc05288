"""Transactions that may not be what they were taken for: an invoice's payment, a refund, or no sale at all."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from datetime import date, timedelta

from msgspec import structs

from voran.books.concerns import BlockerType, Concern
from voran.books.decisions import Booking, Decision, Rule
from voran.books.directory import Directory, key_of
from voran.books.ledger import Basis, Books, Document, Transaction
from voran.books.matching.allocation import EXCHANGE_SPREAD
from voran.books.numbers import NumberIndex, squeezed
from voran.books.open_items import open_documents
from voran.text import say
from voran.vat.periods import between
from voran.vat.settings import Method
from voran.vat.treatments import TREATMENTS, Side

_BEFORE, _AFTER, _BY_CARD = timedelta(6), timedelta(90), timedelta(10)
_MOST_CANDIDATES = 200
_LONG_NUMBER = 5
_NO_SALE = ("privateinlage", "kaution", "darlehen")
_OWN_WORD = (Basis.PERSON, Basis.RULE, Basis.LEARNED)
_SALES = {name for name, each in TREATMENTS.items() if each.side is Side.SALE}
_COUNT_BY_THEMSELVES = _SALES | {name for name, each in TREATMENTS.items() if each.tax_on_top}
_DEDUCTIONS = {name for name, each in TREATMENTS.items() if each.input_kz == "66"}


def suspect(books: Books, matched: set[int], booked: dict[int, Decision[Booking]]) -> None:
    """`matched` and `booked` are a person's answers, by the transaction's number."""
    _question_ruled_sales(books)
    if not books.documents:
        return
    directory = Directory(books.documents)
    for document, transaction in _rivals(books, directory):
        booking = booked.get(transaction.number)
        if transaction.number not in matched and not (booking and document.number <= booking.body.newest_document):
            _may_pay(books, transaction, document)
    _question_refunds(books, directory, matched)


def _question_ruled_sales(books: Books) -> None:
    """A rule for a customer's payments was not meant for their deposit or loan, unless it names the purpose."""
    rules = {each.number for each in books.decisions.of(Rule) if not each.body.purpose}
    # One search of all purposes spares most books a search of each.
    if not rules or not _denies_a_sale(" ".join([each.purpose for each in books.transactions])):
        return
    for transaction in _having(books, _SALES, lambda each: _denies_a_sale(each.purpose)):
        if (verdict := transaction.verdict) and verdict.decision in rules and not verdict.concern:
            reason = say("A rule makes it a sale, but its purpose speaks of a deposit or a loan.")
            command = f"voran book {transaction.id} TREATMENT"
            concern = Concern(BlockerType.UNVERIFIED_TRANSACTIONS, reason, command=command)
            transaction.verdict = structs.replace(verdict, concern=concern)


def _denies_a_sale(purpose: str) -> bool:
    lowered = purpose.lower()
    return any(word in lowered for word in _NO_SALE)


def _question_refunds(books: Books, directory: Directory, matched: set[int]) -> None:
    deducted = {key_of(each): each for each in books.documents if each.counts and _DEDUCTIONS & set(each.treatments)}
    refunds = _having(books, _DEDUCTIONS, lambda each: each.cents > 0) if deducted else ()
    for transaction in (each for each in refunds if each.number not in matched):
        bill = next((deducted[key] for key in directory.of(transaction) if key in deducted), None)
        if bill and transaction.verdict and not books.settings.is_small_business(transaction.day):
            reason = say("A supplier's refund lowers the input VAT. Import its credit note, or name its invoice.")
            command = f"voran match {transaction.id} {bill.id} --rest skonto"
            concern = Concern(BlockerType.UNMATCHED_PAYMENTS, reason, command=command)
            transaction.verdict = structs.replace(transaction.verdict, concern=concern)


def _having(books: Books, treatments: set[str], wanted: Callable[[Transaction], bool]) -> Iterator[Transaction]:
    """Those that a person, a rule or the company's history gave one of the treatments."""
    for transaction in books.transactions:
        verdict = transaction.verdict
        if verdict and verdict.basis in _OWN_WORD and verdict.amounts[0][0] in treatments and wanted(transaction):
            yield transaction


def _rivals(books: Books, directory: Directory) -> Iterator[tuple[Document, Transaction]]:
    """For each open invoice that a payment could count a second time, the likeliest such payment."""
    unpaid = [
        (document, document.direction * cents, issued)
        for document, cents in open_documents(books)
        if (document.side is Side.SALE or document.tax_on_top) and (issued := document.invoice.issued)
    ]
    if not unpaid:
        return
    counted = {each.number for each in _having(books, _COUNT_BY_THEMSELVES, bool)}
    rows = [each for each in books.transactions if each.number in counted or _is_open(each)]
    amounts, parties = {cents for _, cents, _ in unpaid}, {key_of(document) for document, _, _ in unpaid}
    queues: dict[object, deque[Transaction]] = defaultdict(deque)
    numbers = NumberIndex(each for each, _, _ in unpaid if len(squeezed(each.invoice.number)) >= _LONG_NUMBER)
    for row in rows:
        for document in numbers.named_in(row.purpose):
            queues[document, row.cents > 0].append(row)
        if row.gross in amounts:
            queues[row.gross, row.currency].append(row)
        for key in directory.of(row):
            if key in parties:
                queues[key, row.cents > 0].append(row)
    taken: set[int] = set()
    for document, cents, issued in unpaid:
        found = (
            _first(queues[document, cents > 0], issued, taken)
            or _first(queues[key_of(document), cents > 0], issued, taken)
            or _first(queues[cents, document.invoice.currency], issued, taken)
            or _converted(books, rows, document, cents, issued)
        )
        if found:
            taken.add(found.number)
            yield document, found


def _is_open(transaction: Transaction) -> bool:
    concern = transaction.verdict and transaction.verdict.basis not in _OWN_WORD and transaction.verdict.concern
    return bool(concern and not concern.command)


def _first(queue: deque[Transaction], issued: date, taken: set[int]) -> Transaction | None:
    while queue and (queue[0].day < issued - _BEFORE or queue[0].number in taken):
        queue.popleft()
    return queue[0] if queue and queue[0].day <= issued + _AFTER else None


def _converted(books: Books, rows: list[Transaction], bill: Document, cents: int, issued: date) -> Transaction | None:
    euros = books.rates.in_euros(cents, bill.invoice.currency, issued) if bill.invoice.currency != "EUR" else None
    if not euros:
        return None
    near = between(rows, issued - _BEFORE, issued + _BY_CARD)[:_MOST_CANDIDATES]
    return next((row for row in near if abs(row.gross - euros) * 100 <= abs(euros) * EXCHANGE_SPREAD), None)


def _may_pay(books: Books, transaction: Transaction, document: Document) -> None:
    verdict, name = transaction.verdict, document.file or document.id
    if verdict is None:
        return
    if verdict.concern:
        type = verdict.concern.type
        reason = say("It may pay the open invoice {file}. If it does not, book it.", file=name)
    else:
        by_payment = books.settings.of((document.invoice.issued or books.start).year).method is Method.IST
        if by_payment and verdict.treatments == document.treatments and document.treatments[0] in ("sale-19", "sale-7"):
            return  # the invoice counts only when it is paid
        type = BlockerType.POSSIBLE_DUPLICATES
        reason = say("It counts by itself, but may pay the open invoice {file}. If it does not, book it.", file=name)
    concern = Concern(type, reason, command=f"voran match {transaction.id} {document.id}")
    transaction.verdict = structs.replace(verdict, concern=concern)
