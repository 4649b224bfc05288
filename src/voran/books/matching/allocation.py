"""Sharing one payment among the documents that it pays, and explaining what is left."""

import re
from collections.abc import Sequence
from decimal import Decimal

from msgspec import structs

from voran.books.concerns import BlockerType, Concern
from voran.books.decisions import Rest
from voran.books.ledger import Basis, Books, Document, Payment, Transaction, Verdict
from voran.books.plain import is_card_payment
from voran.readers.records import Role
from voran.text import Money, Text, say
from voran.vat.entries import Cause
from voran.vat.money import share, spread, tax_on
from voran.vat.timing import Event
from voran.vat.treatments import TREATMENTS, Side

ROUNDING = 2  # cents
MOST_SKONTO = Decimal(5)  # percent
MOST_TIP = 25  # percent
EXCHANGE_SPREAD = 6  # percent, between a bank's rate of the day and the BMF's of the month
_SKONTO = re.compile(r"skonto|\bskto|cash discount", re.IGNORECASE)
_INSTALMENT = re.compile(
    r"\bteil(?:zahl|betr)|\brate\b|ratenzahl|anzahlung|abschlag|akonto|vorschuss|part(?:ial)? pay|instal", re.IGNORECASE
)


def expected(document: Document) -> int:
    """What a statement should still show for it."""
    return document.direction * document.open


def amount_for(books: Books, transaction: Transaction, documents: Sequence[Document]) -> int:
    """The payment in the documents' currency. Where only a rate could tell, a near amount counts as all."""
    currency, detail = documents[0].invoice.currency, transaction.detail
    if currency == transaction.currency:
        return transaction.gross
    if detail and detail.original_currency == currency:
        return detail.original_cents
    total = sum(map(expected, documents))
    owed = books.rates.in_euros(total, currency, transaction.day)
    paid = books.rates.in_euros(transaction.gross, transaction.currency, transaction.day)
    if not owed or not paid or abs(paid - owed) * 100 <= abs(owed) * EXCHANGE_SPREAD:
        return total if total * transaction.gross > 0 else -total
    return share(total, paid, owed)


def is_skonto(transaction: Transaction, documents: Sequence[Document], amount: int) -> bool:
    """A small shortfall that the purpose or the invoices' terms call so."""
    total = sum(map(expected, documents))
    shortfall, billed = (
        abs(total) - abs(amount),
        sum(abs(each.gross) for each in documents if expected(each) * total > 0),
    )
    if total * amount <= 0 or shortfall <= 0:
        return False
    if _SKONTO.search(transaction.purpose):
        return shortfall <= tax_on(billed, MOST_SKONTO) + ROUNDING
    percents = {percent for document in documents for percent in document.invoice.skonto}
    return any(
        abs(shortfall - tax_on(base, percent)) <= ROUNDING * len(documents)
        for percent in percents
        for base in (billed, abs(total))
    )


def is_tip(books: Books, transaction: Transaction, document: Document) -> bool:
    extra = -transaction.gross - document.open
    if document.side is Side.SALE or transaction.currency != document.invoice.currency or extra <= 0:
        return False
    soon = document.invoice.issued is not None and 0 <= (transaction.day - document.invoice.issued).days <= 6
    plausible = soon and extra * 100 <= document.open * MOST_TIP and is_card_payment(transaction, books)
    return plausible or -transaction.gross == document.invoice.payable


def allocate(
    books: Books,
    transaction: Transaction,
    documents: Sequence[Document],
    reason: Text,
    *,
    rest: str = "",
    decision: int = 0,
) -> None:
    """Books the payment on the documents and gives the transaction its verdict."""
    amount = amount_for(books, transaction, documents)
    owed = [expected(document) for document in documents]
    total = sum(owed)
    rest = rest or _plain_rest(books, transaction, documents, amount)
    verdict = Verdict(Basis.DOCUMENT, reason, decision=decision)
    if rest in TREATMENTS and amount != total:
        paid, excess = owed, share(transaction.gross, amount - total, amount)
        verdict = structs.replace(verdict, amounts=((rest, None),), excess=excess)
    elif rest == Rest.SKONTO and total * amount > 0:
        weights = [cents if cents * total > 0 else 0 for cents in owed]
        paid = [cents - cut for cents, cut in zip(owed, spread(total - amount, weights), strict=True)]
    else:
        paid = _oldest_first(owed, amount)
    for document, cents in zip(documents, paid, strict=True):
        document.payments.append(Payment(transaction, document.direction * cents, reason, decision))
        document.events.append(Event(transaction.day, document.direction * cents, Cause.PAYMENT))
        # A refund lowers the price by its own amount, and not by all that is open.
        lost = -document.direction * cents if document.direction * cents * document.gross < 0 else document.open
        if lost * document.gross > 0 and document.open * document.gross > 0 and rest in (Rest.SKONTO, Rest.WRITE_OFF):
            cause = Cause.REDUCTION if rest == Rest.SKONTO else Cause.BAD_DEBT
            document.events.append(Event(transaction.day, min(lost, document.open, key=abs), cause))
    short = total * amount > 0 and abs(amount) < abs(total)
    if amount != total and not rest and not (decision and short):
        verdict = structs.replace(verdict, concern=_difference(transaction, documents, amount - total, short=short))
    transaction.verdict = verdict


def _plain_rest(books: Books, transaction: Transaction, documents: Sequence[Document], amount: int) -> str:
    total, invoice = sum(map(expected, documents)), documents[0].invoice
    short = total * amount > 0 and abs(amount) < abs(total)
    if amount == total:
        return ""
    if is_skonto(transaction, documents, amount) or (transaction.role is Role.REFUND and total * amount <= 0):
        return Rest.SKONTO
    if abs(amount - total) <= ROUNDING or (len(documents) == 1 and is_tip(books, transaction, documents[0])):
        return "no-vat"
    announced = abs(amount) in (invoice.prepaid, invoice.payable) or _INSTALMENT.search(transaction.purpose)
    return Rest.OPEN if short and announced else ""


def _oldest_first(owed: list[int], amount: int) -> list[int]:
    """Credit notes are set off in full. The last invoice takes what is over."""
    total = sum(owed)
    if total * amount <= 0:
        return [*[0] * (len(owed) - 1), amount]
    paid = [cents if cents * total < 0 else 0 for cents in owed]
    left, last = amount - sum(paid), 0
    for index, cents in enumerate(owed):
        if cents * total > 0:
            paid[index], last = min(cents, left, key=abs), index
            left -= paid[index]
    paid[last] += left
    return paid


def _difference(transaction: Transaction, documents: Sequence[Document], cents: int, *, short: bool) -> Concern:
    values = {
        "amount": Money(abs(cents), documents[0].invoice.currency),
        "documents": ", ".join(document.invoice.number or document.file or document.id for document in documents),
    }
    command = f"voran match {transaction.id} {' '.join(document.id for document in documents)} --rest "
    if short:
        reason, command = say("It is {amount} short of {documents}.", **values), command + "open|skonto|write-off"
    elif cents * documents[-1].direction * documents[-1].gross < 0:
        reason, command = (
            say("It pays {amount} of {documents} back, with no credit note.", **values),
            command + "skonto|open",
        )
    else:
        reason, command = say("It is {amount} more than is open on {documents}.", **values), command + "TREATMENT"
    return Concern(BlockerType.UNMATCHED_PAYMENTS, reason, command=command)
