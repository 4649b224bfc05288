"""A person's answers about single records, and taking any decision back. Each returns its decisions' numbers."""

from collections.abc import Sequence
from datetime import date

from msgspec import structs

from voran.books import store
from voran.books.amounts import checked, filled, side_of
from voran.books.decisions import (
    Accept,
    Amounts,
    Body,
    Booking,
    Decision,
    Match,
    Paid,
    Proposal,
    RemoveFile,
    Rest,
    Rule,
    Undo,
    WriteOff,
)
from voran.books.ledger import Books, Document, Transaction
from voran.books.rules import counterparty_of, shop_of
from voran.core.access import Access, locked
from voran.core.choices import Role
from voran.errors import NotFound, Refused
from voran.text import Money
from voran.vat.countries import compact_vat_id, valid_vat_id
from voran.vat.treatments import TREATMENTS, Side


def books_for(access: Access) -> Books:
    return store.books_of(access.company())


def decide(access: Access, *bodies: Body) -> list[int]:
    with locked(access, Role.BOOKKEEPER, person=True) as company:
        return store.decide(company, access, bodies)


def book(access: Access, *bookings: Booking) -> list[int]:
    """A booking's subject may be a file's name. With no amounts, it confirms what was proposed."""
    books = books_for(access)
    bodies: list[Body] = []
    newest = max((document.number for document in books.documents), default=0)
    for booking in bookings:
        record = books.record(booking.subject)
        amounts = checked(booking.amounts or _proposed(record))
        booking = structs.replace(booking, subject=record.id, amounts=amounts, vat_id=checked_vat_id(booking.vat_id))
        if isinstance(record, Transaction):
            bodies += _transaction_booking(record, booking, newest)
        else:
            bodies.append(_document_booking(books, record, booking))
    return decide(access, *bodies)


def checked_vat_id(text: str) -> str:
    if text and not valid_vat_id(text):
        raise Refused("“{text}” is no valid VAT ID of the EU. Check it for a typing error.", text=text)
    return compact_vat_id(text)


def _proposed(record: Transaction | Document) -> Amounts:
    if isinstance(record, Document):
        amounts: Amounts = tuple((part.treatment, part.gross) for part in record.parts)
    else:
        amounts = record.verdict.amounts if record.verdict and len(record.verdict.amounts) == 1 else ()
    if not amounts:
        raise Refused("Nothing is proposed for {id}. Name a treatment; “voran treatments” lists them.", id=record.id)
    return amounts


def _transaction_booking(transaction: Transaction, booking: Booking, newest_document: int) -> list[Body]:
    plain = Booking(subject=booking.subject, amounts=booking.amounts, vat_id=booking.vat_id, remember=booking.remember)
    if booking != plain:
        raise Refused("{id} is a transaction. Only a document takes dates, a number or a party.", id=transaction.id)
    # A payment's shares may be typed with its sign or without.
    whole = abs(transaction.gross)
    shares = filled(tuple((name, cents and abs(cents)) for name, cents in booking.amounts), whole)
    if sum(cents for _, cents in shares) != whole or any(cents < 0 for _, cents in shares):
        raise Refused(
            "The amounts must add up to {amount}. One treatment can go without an amount and take the rest.",
            amount=Money(whole, transaction.currency),
        )
    amounts: Amounts = tuple(shares) if len(shares) > 1 and whole else ((shares[0][0], None),)
    bodies: list[Body] = [
        Booking(subject=transaction.id, amounts=amounts, vat_id=booking.vat_id, newest_document=newest_document)
    ]
    if booking.remember:
        name, incoming = counterparty_of(transaction), transaction.cents > 0
        bodies.append(
            Rule(
                amounts=amounts,
                counterparty=name,
                purpose=shop_of(transaction),
                vat_id=booking.vat_id,
                incoming=incoming,
            )
        )
    return bodies


def _document_booking(books: Books, document: Document, booking: Booking) -> Booking:
    if not document.sha256:
        raise Refused("{id} was entered by hand. To change it, undo it and enter it again.", id=document.id)
    earlier = books.decisions.get(document.decision) if document.booked else None
    if earlier and isinstance(earlier.body, Booking):
        kept = ("issued", "supplied", "received", "number", "party", "vat_id", "currency", "prepayment")
        booking = structs.replace(
            booking, **{name: getattr(booking, name) or getattr(earlier.body, name) for name in kept}
        )
    booking = structs.replace(booking, currency=booking.currency.upper())
    if booking.currency and not (len(booking.currency) == 3 and booking.currency.isalpha()):
        raise Refused("“{text}” is no currency. Write its three letters, such as USD.", text=booking.currency)
    if side_of(booking.amounts):
        _check_figures(document, booking)
    return booking


def _check_figures(document: Document, booking: Booking) -> None:
    invoice, (name, _) = document.invoice, booking.amounts[0]
    takes_rest = any(cents is None for _, cents in booking.amounts)
    if takes_rest and not invoice.gross:
        raise Refused("No amount could be read from {id}. Give it, as in {name}=119.00.", id=document.id, name=name)
    if not (booking.issued or booking.supplied or invoice.issued):
        raise Refused("No date could be read from {id}. Give it with --issued.", id=document.id)
    if {Side.SALE, Side.PURCHASE} <= {TREATMENTS[each].side for each, _ in booking.amounts}:
        raise Refused("A document is a sale or a purchase, not both.")
    total = sum(cents for _, cents in filled(booking.amounts, invoice.gross or 0))
    only_the_rest = invoice.prepaid and total == (invoice.gross or 0) - invoice.prepaid
    if only_the_rest or not invoice.is_structured:
        return
    if total * (invoice.gross or 0) < 0 and not any(doubt.field == "sign" for doubt in invoice.doubts):
        raise Refused(
            "The amounts have the wrong sign: {id} is over {amount}. Only those of a credit note are negative.",
            id=document.id,
            amount=Money(invoice.gross or 0, invoice.currency),
        )
    stated = (invoice.gross, invoice.net, invoice.tax, invoice.payable, document.gross)
    if total not in stated and -total not in stated:
        raise Refused(
            "The invoice is over {amount}, and the amounts add up to {total}. Add “private” or “no-vat” for the rest.",
            amount=Money(invoice.gross or 0, invoice.currency),
            total=Money(total, invoice.currency),
        )


def match(access: Access, transaction: str, documents: Sequence[str], rest: str = "") -> list[int]:
    """With no documents, it says that the transaction pays none."""
    books = books_for(access)
    paying, paid = books.transaction(transaction), [books.document(name) for name in documents]
    if rest and rest not in (*Rest, *TREATMENTS):
        raise Refused("The rest is open, skonto or write-off; an excess takes a treatment. Not “{rest}”.", rest=rest)
    for document in paid:
        if not (document.replaced_by or (document.counts and (document.gross or document.booked))):
            raise Refused("{id} has no amount to pay. Book it first: voran book {id} TREATMENT=AMOUNT", id=document.id)
    if len({document.invoice.currency for document in paid}) > 1:
        raise Refused("One payment cannot be shared among invoices in different currencies.")
    ids = tuple(dict.fromkeys(document.id for document in paid))
    return decide(access, Match(transaction=paying.id, documents=ids, rest=rest))


def mark_paid(access: Access, document: str, day: date, cents: int | None = None) -> list[int]:
    return decide(access, Paid(document=_still_open(access, document, cents).id, day=day, cents=cents))


def write_off(access: Access, document: str, day: date, cents: int | None = None) -> list[int]:
    return decide(access, WriteOff(document=_still_open(access, document, cents).id, day=day, cents=cents))


def _still_open(access: Access, name: str, cents: int | None) -> Document:
    document = books_for(access).document(name)
    amount = document.open if cents is None else cents
    if amount * document.open <= 0 or abs(amount) > abs(document.open):
        raise Refused("{id} has {amount} open.", id=document.id, amount=Money(document.open, document.invoice.currency))
    return document


def remove_file(access: Access, name: str, reason: str = "") -> list[int]:
    """Takes a file's records out of the books. The file itself stays stored."""
    books = books_for(access)
    record = books.find_transaction(name) or books.find_document(name)
    found = [record.sha256] if record and record.sha256 else []
    found = found or [
        sha256
        for sha256, names in books.names.items()
        if any(name in (each, each.rpartition("/")[2]) for each in names)
    ]
    if not found:
        raise NotFound("No file called {name} was imported.", name=name)
    if len(found) > 1:
        raise Refused("Several files are called {name}. Name the ID of one of its records.", name=name)
    return decide(access, RemoveFile(sha256=found[0], reason=reason))


def undo(access: Access, target: str = "") -> list[Decision[Body]]:
    """Takes back a decision by its number, the last command about a record, or the last command of all."""
    books = books_for(access)
    standing, number = books.decisions.standing, target.upper().removeprefix("E").partition("-")[0]
    if number.isdecimal():
        chosen = [each for each in standing if str(each.number) == number]
    else:
        record = books.record(target) if target else None
        about = [each for each in standing if (_is_about(books, each.body, record) if record else each.by_person)]
        steps = [each.step for each in about if not isinstance(each.body, Undo)]
        chosen = [each for each in standing if steps and each.step == steps[-1]]
        if record and sum(isinstance(each.body, Booking) for each in chosen) > 1:
            chosen = [each for each in chosen if each in about]
    if not chosen:
        raise NotFound("There is no such decision to undo. See: voran decisions")
    decide(access, Undo(numbers=tuple(each.number for each in chosen)))
    return chosen


def undo_step(access: Access, step: int) -> list[int]:
    """`step` is the first number that a command returned, so that a colleague's later answer is left alone."""
    numbers = tuple(each.number for each in books_for(access).decisions.standing if each.step == step)
    if not numbers:
        raise NotFound("This has been undone already.")
    return decide(access, Undo(numbers=numbers))


def _is_about(books: Books, body: Body, record: Transaction | Document) -> bool:
    return any((books.find_transaction(name) or books.find_document(name)) is record for name in subjects(body))


def subjects(body: Body) -> tuple[str, ...]:
    """The IDs of the records that a decision names."""
    match body:
        case Booking():
            return (body.subject,)
        case Match():
            return (body.transaction, *body.documents)
        case Paid() | WriteOff():
            return (body.document,)
        case Proposal():
            return body.subjects
        case Accept():
            return body.items
    return ()
