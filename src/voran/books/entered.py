"""Sales and purchases that a person entered, as documents without a file."""

from collections.abc import Iterator
from datetime import date

from voran.books.amounts import filled, side_of
from voran.books.decisions import Car, Entered
from voran.books.ledger import Books, Document
from voran.readers.records import Invoice, Party
from voran.text import say, verbatim
from voran.vat.entries import Cause
from voran.vat.money import share, tax_on
from voran.vat.periods import month_end
from voran.vat.timing import Event
from voran.vat.treatments import Part, Side

ENTERED = "entered"


def entered_documents(books: Books) -> Iterator[Document]:
    for decision in books.decisions.of(Entered):
        entered = decision.body
        parts = tuple(Part.of(name, cents) for name, cents in filled(entered.amounts, 0))
        for day in _monthly(books, entered.day, entered.until) if entered.monthly else [entered.day]:
            document = _document(
                decision.number, day, parts, Party(name=entered.party, vat_id=entered.vat_id), monthly=entered.monthly
            )
            document.side, document.reason = side_of(entered.amounts), verbatim(entered.text)
            if entered.paid:
                document.events.append(Event(day, document.gross, Cause.PAYMENT))
            yield document
    yield from _private_use_of_cars(books)


def _private_use_of_cars(books: Books) -> Iterator[Document]:
    cars = books.decisions.of(Car)
    for place, car in enumerate(cars):
        # A later word on the same car holds from its own first month, so a new car leaves the old one's months alone.
        later = (each.body.since for each in cars[place + 1 :] if each.body.name == car.body.name)
        replaced = min(later, default=date.max)
        # 1 % of the list price cut to full hundreds, less 20 % for costs without input VAT (UStAE 15.23(5)).
        base = share(car.body.list_price // 10_000 * 10_000, 8, 1000)
        for day in _monthly(books, month_end(car.body.since), car.body.until and month_end(car.body.until)):
            if base and day < replaced and not books.settings.is_small_business(day):
                part = Part("sale-19", base + tax_on(base, 19), tax_on(base, 19))
                document = _document(car.number, day, (part,), Party(name=car.body.name), monthly=True)
                document.side, document.reason = Side.SALE, say("Private use of a car, by the 1 % rule.")
                document.events.append(Event(day, document.gross, Cause.PAYMENT))
                yield document


def _monthly(books: Books, first: date, until: date | None) -> Iterator[date]:
    last, months = min(until or date.max, month_end(books.today)), 0
    while True:
        end = month_end(first, months)
        day = end if first == month_end(first) else end.replace(day=min(first.day, end.day))
        if day > last:
            return
        yield day
        months += 1


def _document(decision: int, day: date, parts: tuple[Part, ...], party: Party, *, monthly: bool) -> Document:
    gross = sum(part.gross for part in parts)
    return Document(
        id=f"E{decision}-{day:%Y-%m}" if monthly else f"E{decision}",
        invoice=Invoice(source=ENTERED, issued=day, supplied=day, seller=party, buyer=party, gross=gross),
        parts=parts,
        decision=decision,
        booked=True,
    )
