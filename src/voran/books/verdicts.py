"""What each transaction is. A document outranks a person's word, that a rule, and a rule any machine."""

from collections import defaultdict, deque
from datetime import date, timedelta

from msgspec import structs

from voran.books.concerns import BlockerType, Concern
from voran.books.decisions import Booking, Decision, Match, Proposal
from voran.books.ledger import Basis, Books, Document, Transaction, Verdict
from voran.books.plain import PlainCases
from voran.books.rules import Rules
from voran.books.transfers import provider_named, unexplained
from voran.readers.records import Role
from voran.text import say
from voran.vat.treatments import TREATMENTS, Side

_UNKNOWN = say("It has neither a document nor a treatment.")
OPEN = Verdict(Basis.OPEN, _UNKNOWN, concern=Concern(BlockerType.UNCATEGORIZED_TRANSACTIONS, _UNKNOWN))
PROVIDER_FEE = Verdict(Basis.PLAIN, say("The provider's fee."))
_SAME_SALE_WITHIN = timedelta(90)


def judge(books: Books) -> None:
    """Transfers and matched payments come here with their verdict."""
    matched = books.latest(Match, lambda match: (match.transaction,))
    for number, booking in books.latest(Booking, lambda booking: (booking.subject,)).items():
        _book(books, books.transaction(f"T{number}"), booking, matched.get(number))
    rules, plain = Rules(books), PlainCases(books)
    proposed = books.latest(Proposal, lambda proposal: proposal.subjects)
    for transaction in books.transactions:
        if transaction.verdict is None:
            transaction.verdict = (
                (transaction.detail and _provider_row(transaction, plain))
                or rules.verdict_for(transaction)
                or plain.certain(transaction)
                or unexplained(transaction)
                or _unruled(books, transaction, plain, proposed.get(transaction.number))
            )
    _follow_refunded_sales(books)
    _suspect_sales_counted_twice(books, set(matched))


def _book(books: Books, transaction: Transaction, booking: Decision[Booking], match: Decision[Match] | None) -> None:
    before = transaction.verdict
    booked = Verdict(
        Basis.PERSON, say("Booked by a person."), booking.body.amounts, booking.number, vat_id=booking.body.vat_id
    )
    if before and before.basis is Basis.DOCUMENT:
        documents = [document for document, _ in books.paid_by[transaction.number]]
        theirs = {name for document in documents for name in document.treatments}
        seen_since = max(match.number if match else 0, *(each.decision for each in documents if each.booked), 0)
        if theirs and not theirs >= set(booked.treatments) and seen_since < booking.number and not before.concern:
            reason = say(
                "It was booked as {booked}, but it pays {document}, which is {treatments}.",
                booked=", ".join(booked.treatments),
                document=documents[0].file or documents[0].id,
                treatments=", ".join(sorted(theirs)),
            )
            command = f"voran match {transaction.id} {' '.join(each.id for each in documents)}"
            transaction.verdict = structs.replace(
                before, concern=Concern(BlockerType.VAT_CONFLICT, reason, command=command)
            )
    elif before and provider_named(transaction.counterparty) and _is_sale(booked):
        reason = say("It was booked as a sale, but the provider's report holds its sales already.")
        concern = Concern(BlockerType.VAT_CONFLICT, reason, command=f"voran book {transaction.id} transfer")
        transaction.verdict = structs.replace(before, concern=concern)
    else:
        transaction.verdict = booked


def _provider_row(transaction: Transaction, plain: PlainCases) -> Verdict | None:
    """What a provider does within its own account is beyond any rule."""
    if transaction.role is Role.FEE:
        return PROVIDER_FEE
    return plain.certain(transaction) if transaction.role in (Role.TRANSFER, Role.HOLD, Role.CONVERSION) else None


def _unruled(books: Books, transaction: Transaction, plain: PlainCases, proposed: Decision[Proposal] | None) -> Verdict:
    if proposed is None or not books.decisions.undone.isdisjoint(proposed.body.based_on):
        return plain.harmless(transaction) or OPEN
    proposal = proposed.body
    amounts = ((proposal.treatment, None),)
    if proposal.accepted:
        return Verdict(Basis.LEARNED, proposal.reason, amounts, proposed.number)
    concern = Concern(BlockerType.UNVERIFIED_TRANSACTIONS, proposal.reason)
    return plain.harmless(transaction) or Verdict(
        Basis.PROPOSED, proposal.reason, amounts, proposed.number, concern=concern
    )


def _is_sale(verdict: Verdict) -> bool:
    return any(TREATMENTS[name].side is Side.SALE for name in verdict.treatments)


def _follow_refunded_sales(books: Books) -> None:
    """A provider's refund takes the treatment of the sale that it names."""
    rows = [row for account in books.accounts.values() if account.provider for row in account.transactions]
    sales = {row.reference: row for row in rows if row.role is Role.SALE and row.reference}
    for row in rows:
        if not (row.role is Role.REFUND and row.detail and (sale := sales.get(row.detail.related))):
            continue
        decided = row.verdict and row.verdict.basis in (Basis.PERSON, Basis.DOCUMENT)
        if not decided and sale.verdict and sale.verdict.amounts and sale.verdict.basis is not Basis.DOCUMENT:
            row.verdict = structs.replace(sale.verdict, reason=say("It refunds {sale}.", sale=sale.id))


def _suspect_sales_counted_twice(books: Books, matched: set[int]) -> None:
    """Money that a rule calls a sale may really pay an open invoice that was made out to another name."""
    unpaid: dict[int, deque[tuple[date, Document]]] = defaultdict(deque)
    for document in books.documents:
        if document.side is Side.SALE and document.counts and not document.events and document.invoice.issued:
            unpaid[document.gross].append((document.invoice.issued, document))
    for transaction in books.transactions if unpaid else ():
        verdict, waiting = transaction.verdict, unpaid.get(transaction.gross)
        if not waiting or not verdict or verdict.basis not in (Basis.RULE, Basis.LEARNED) or not _is_sale(verdict):
            continue
        while waiting and waiting[0][0] + _SAME_SALE_WITHIN < transaction.day:
            waiting.popleft()
        if waiting and waiting[0][0] <= transaction.day and transaction.number not in matched:
            _, document = waiting.popleft()
            reason = say("It counts as a sale of its own, but may pay the open invoice {file}.", file=document.file)
            command = f"voran match {transaction.id} {document.id}"
            concern = Concern(BlockerType.POSSIBLE_DUPLICATES, reason, command=command)
            transaction.verdict = structs.replace(verdict, concern=concern)
