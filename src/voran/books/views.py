"""Records and decisions as plain data, the same through every door, and the search among them."""

from collections.abc import Iterable
from typing import Any

import msgspec

from voran.books import decisions as kinds
from voran.books.decisions import Amounts, Body, Decision, Decisions
from voran.books.ledger import Account, Books, Document, Transaction
from voran.books.memo import per_books
from voran.books.open_items import open_documents
from voran.errors import Refused
from voran.readers.typed import typed_amount
from voran.text import Money, Text, number, say
from voran.vat.money import to_decimal
from voran.vat.periods import Period
from voran.vat.treatments import Side


@per_books
def find_transactions(
    books: Books,
    *,
    period: Period | None = None,
    text: str = "",
    account: str = "",
    treatment: str = "",
    open: bool = False,
) -> list[Transaction]:
    """By day. `open` keeps those that wait for an answer. The list is shared, so that later pages cost nothing."""
    found = books.transactions_in(period) if period else books.transactions
    if account:
        found = [each for each in found if each.account == account]
    if open:
        found = [each for each in found if each.verdict and each.verdict.concern]
    if treatment:
        found = _treated_as(books, found, treatment)
    if text := text.strip().casefold():
        named, cents = books.find_transaction(text), _cents_in(text)
        found = [
            each
            for each in found
            if text in each.purpose.casefold()
            or text in each.counterparty.casefold()
            or abs(each.cents) == cents
            or each is named
        ]
    return found


@per_books
def find_documents(
    books: Books,
    *,
    period: Period | None = None,
    text: str = "",
    side: Side | None = None,
    open: bool = False,
    unpaid: bool = False,
) -> list[Document]:
    found: Iterable[Document] = [document for document, _ in open_documents(books)] if unpaid else books.documents
    text = text.strip().casefold()
    cents = _cents_in(text)
    return [
        each
        for each in found
        if (not period or (each.invoice.issued and each.invoice.issued in period))
        and (not side or each.side is side)
        and (not open or any(concern.blocking for concern in each.concerns))
        and (
            not text
            or abs(each.gross) == cents
            or text in f"{each.id} {each.file} {each.party.name} {each.invoice.number}".casefold()
        )
    ]


def _cents_in(text: str) -> int | None:
    try:
        return abs(typed_amount(text))
    except Refused:
        return None


def _treated_as(books: Books, transactions: list[Transaction], treatment: str) -> list[Transaction]:
    """As `treatments_of` would say, but each document and each kind of verdict is looked at once."""
    documents = (each for each in books.documents if treatment in each.treatments)
    paying = {payment.transaction.number for each in documents for payment in each.payments}
    distinct = {each.verdict.amounts for each in transactions if each.verdict}
    fitting = {amounts for amounts in distinct if treatment in dict(amounts)}
    return [row for row in transactions if row.number in paying or (row.verdict and row.verdict.amounts in fitting)]


def treatments_of(books: Books, transaction: Transaction) -> list[str]:
    theirs = (name for document, _ in books.paid_by.get(transaction.number, ()) for name in document.treatments)
    return list(dict.fromkeys([*theirs, *(transaction.verdict.treatments if transaction.verdict else ())]))


def transaction_data(books: Books, transaction: Transaction) -> dict[str, Any]:
    verdict = transaction.verdict
    return {
        "id": transaction.id,
        "date": transaction.day,
        "amount": to_decimal(transaction.cents),
        "fee": to_decimal(transaction.gross - transaction.cents),
        "currency": transaction.currency,
        "counterparty": transaction.counterparty,
        "purpose": transaction.purpose,
        "account": transaction.account,
        "file": books.names[transaction.sha256][0],
        "row": transaction.line,
        "treatments": treatments_of(books, transaction),
        "pays": [
            {"id": each.id, "amount": to_decimal(paid.cents)}
            for each, paid in books.paid_by.get(transaction.number, ())
        ],
        "basis": verdict and verdict.basis,
        "reason": verdict and str(verdict.reason),
        "decision": (verdict and verdict.decision) or None,
        "concerns": [{"type": verdict.concern.type, "reason": str(verdict.concern.reason)}]
        if verdict and verdict.concern
        else [],
    }


def document_data(document: Document) -> dict[str, Any]:
    invoice = document.invoice
    return {
        "id": document.id,
        "file": document.file,
        "sha256": document.sha256,
        "source": invoice.source,
        "side": document.side and document.side.name.lower(),
        "number": invoice.number,
        "issued": invoice.issued,
        "supplied": document.counts_from or invoice.supplied or invoice.issued,
        "counterparty": document.party.name,
        "vat_id": document.party.vat_id,
        "currency": invoice.currency,
        "gross": to_decimal(document.gross),
        "open": to_decimal(document.open if document.counts else 0),
        "parts": [
            {"treatment": each.treatment, "gross": to_decimal(each.gross), "tax": to_decimal(each.tax)}
            for each in document.parts
        ],
        "replaced_by": document.replaced_by and document.replaced_by.id,
        "reason": document.reason and str(document.reason),
        "decision": document.decision or None,
        "agent_run": document.agent_run,
        "payments": [
            {
                "id": each.transaction.id,
                "date": each.transaction.day,
                "amount": to_decimal(each.cents),
                "reason": str(each.reason),
            }
            for each in document.payments
        ],
        "concerns": [{"type": each.type, "reason": str(each.reason)} for each in document.concerns],
        "remarks": [str(remark) for remark in invoice.remarks],
    }


def account_data(books: Books, account: Account) -> dict[str, Any]:
    rows = account.transactions
    return {
        "account": account.key,
        "transactions": len(rows),
        "first": rows[0].day if rows else None,
        "last": rows[-1].day if rows else None,
        "files": sorted({books.names[export.sha256][0] for export in account.exports}),
        "private": account.private,
        "opened": account.opened,
        "closed": account.closed,
    }


def decision_data(decisions: Decisions, decision: Decision[Body]) -> dict[str, Any]:
    return {
        "number": decision.number,
        "at": decision.made_at,
        "by": decision.actor,
        "agent_run": decision.agent_run,
        "undone": decision.number in decisions.undone,
        "summary": str(summary(decision.body)),
        "decision": msgspec.to_builtins(decision.body),
    }


def _amounts(amounts: Amounts) -> str:
    return " ".join(name if cents is None else f"{name}={to_decimal(cents)}" for name, cents in amounts)


def summary(body: Body) -> Text:
    """A decision in one line."""
    return _about_records(body) or _about_the_books(body) or _about_sources(body)


def _about_records(body: Body) -> Text | None:
    match body:
        case kinds.Booking():
            return say("{id} is {amounts}", id=body.subject, amounts=_amounts(body.amounts))
        case kinds.Proposal():
            return say("Proposed for {ids}: {treatment}", ids=", ".join(body.subjects[:5]), treatment=body.treatment)
        case kinds.Match(documents=()):
            return say("{id} pays no document", id=body.transaction)
        case kinds.Match():
            return say("{id} pays {documents}", id=body.transaction, documents=", ".join(body.documents))
        case kinds.Paid():
            return say("{id} was paid on {day}", id=body.document, day=body.day)
        case kinds.WriteOff():
            return say("{id} was written off on {day}", id=body.document, day=body.day)
        case kinds.Accept():
            return say(
                "Accepted {type} for {ids}: {reason}", type=body.type, ids=", ".join(body.items[:5]), reason=body.reason
            )
        case kinds.Undo():
            return say("Undid decision {numbers}", numbers=", ".join(map(str, body.numbers[:10])))
    return None


def _about_the_books(body: Body) -> Text | None:
    match body:
        case kinds.Rule():
            limits = [
                f"{sign} {Money(cents)}" for sign, cents in (("≥", body.least), ("≤", body.most)) if cents is not None
            ]
            words = (
                body.counterparty,
                body.purpose and f"“{body.purpose}”",
                body.account,
                body.country,
                *limits,
                f"≥ {body.since}" if body.since else "",
            )
            amounts = _amounts(body.amounts) + (f" ({body.business} %)" if body.business < 100 else "")
            return say("Rule: {conditions} is {amounts}", conditions=", ".join(filter(None, words)), amounts=amounts)
        case kinds.Entered(monthly=True):
            return say(
                "Each month from {day}: {text}, {amounts}", day=body.day, text=body.text, amounts=_amounts(body.amounts)
            )
        case kinds.Entered():
            return say("On {day}: {text}, {amounts}", day=body.day, text=body.text, amounts=_amounts(body.amounts))
        case kinds.Car(list_price=0):
            return say("No company car is used privately")
        case kinds.Car():
            return say("A car of {price} is used privately from {day}", price=Money(body.list_price), day=body.since)
        case kinds.Figure():
            return say(
                "Kz {kz} in {period}: {value} ({reason})",
                kz=body.kennzahl,
                period=body.period,
                value=body.value,
                reason=body.reason,
            )
        case kinds.ExchangeRate(rate=rate):
            return say(
                "One euro is {units} {currency} in {month}",
                units=number(rate.per_euro),
                currency=rate.currency,
                month=f"{rate.year}-{rate.month:02}",
            )
    return None


def _about_sources(body: Body) -> Text:
    match body:
        case kinds.ProviderFees():
            return say("The fees of {account} are {treatment}", account=body.account, treatment=body.treatment)
        case kinds.AccountUse():
            return say("Changed the use of the account {account}", account=body.account)
        case kinds.AssignFile():
            return say("The file {digest} belongs to {account}", digest=body.sha256[:12], account=body.account)
        case kinds.RemoveFile():
            return say("Removed the file {digest}", digest=body.sha256[:12])
        case kinds.Hold():
            return say("The file {digest} came by mail or from an assistant", digest=body.sha256[:12])
        case kinds.Columns():
            return say(
                "Columns: {mapping}", mapping=", ".join(f"{name}={title}" for name, title in body.mapping.items())
            )
        case kinds.VatIdCheck(valid=True):
            return say("VIES confirmed {vat_id} on {day}", vat_id=body.vat_id, day=body.day)
        case kinds.VatIdCheck():
            return say("VIES did not confirm {vat_id} on {day}.", vat_id=body.vat_id, day=body.day)
    raise TypeError(f"no summary for {type(body).__name__}")
