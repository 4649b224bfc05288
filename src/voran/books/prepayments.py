"""Invoices for a prepayment, the final invoices that settle them, and invoices that say they are paid."""

from datetime import date

from msgspec import structs

from voran.books.classify import words
from voran.books.concerns import BlockerType, Concern
from voran.books.entered import ENTERED
from voran.books.ledger import Books, Document
from voran.books.numbers import named_in_text
from voran.books.parties import party_key
from voran.readers.records import Doubt, Invoice, InvoiceKind
from voran.text import Money, say
from voran.vat.entries import Cause
from voran.vat.money import to_decimal
from voran.vat.settings import Method
from voran.vat.timing import Event
from voran.vat.treatments import TREATMENTS, Part, Side, Timing

DOUBT = "prepayment"
_MOST_WAITING = 50  # of one party, which a final invoice's text is searched for


def as_worded(invoice: Invoice) -> Invoice:
    """Many programs write a prepayment as an ordinary invoice, and only its item says what it is."""
    if invoice.kind is not InvoiceKind.INVOICE or invoice.prepaid or invoice.refers_to or (invoice.gross or 0) <= 0:
        return invoice
    text = words.plain(invoice.text)
    if not words.PREPAYMENT(text):
        return invoice
    lines = text.splitlines()
    if not any(map(_bills_one, lines)):
        return invoice
    # An e-invoice's text ends with its items. Before them stand its terms, which may only speak of a prepayment.
    by_item = invoice.is_structured and _bills_one(lines[-1]) and not words.DISCOUNT(lines[-1])
    doubts = invoice.doubts
    if invoice.supplied or not by_item or words.SETTLED(text):
        reason = say(
            "It reads like an invoice for a prepayment, which counts when it is paid. "
            "If it bills finished work, book it with the day of the supply."
        )
        doubts = (*doubts, Doubt(DOUBT, reason))
    return structs.replace(invoice, kind=InvoiceKind.PREPAYMENT, doubts=doubts)


def _bills_one(line: str) -> bool:
    return bool(words.PREPAYMENT_ITEM.pattern.match(line)) and not (words.SETTLED(line) or words.NOTHING(line))


def counts_alike(books: Books, document: Document) -> bool:
    """Whether it needs no asking if this is a prepayment: a final invoice says so, or the month is the same."""
    day = books.day_of_supply(document.invoice)
    paid_in = {event.day.replace(day=1) for event in document.events}
    same_month = not document.open and paid_in == {day.replace(day=1)}
    return bool(document.counts_from) or same_month or document.is_neutral or _waits_for_payment(books, document)


def _waits_for_payment(books: Books, document: Document) -> bool:
    day = books.day_of_supply(document.invoice)
    timings = {TREATMENTS[name].timing for name in document.treatments}
    return books.settings.of(day.year).method is Method.IST and bool(timings & {Timing.TAXED_SALE, Timing.EXEMPT_SALE})


def settle(
    final: Document, originals: list[Document], prepayments: list[Document], credits: dict[Document, list[Document]]
) -> None:
    """An invoice adds only what the earlier ones did not hold.

    `prepayments` are its party's unsettled ones, and `credits` the credit notes so far, by their invoice.
    """
    invoice = final.invoice
    paid_at_once = invoice.prepaid >= final.gross and invoice.kind is not InvoiceKind.FINAL
    # A builder's next prepayment invoice can hold the earlier ones in its total, but settles none.
    settles = invoice.kind is not InvoiceKind.PREPAYMENT
    if not settles and (paid_at_once or not invoice.prepaid):
        return
    settled = _deducted(final, originals, prepayments)
    if settles:
        final.settles = tuple(each for each in settled if each not in credits)
        for prepayment in settled:
            prepayment.counts_from = invoice.supplied or invoice.issued
            prepayments.remove(prepayment)
    # An instalment can be billed as an ordinary invoice, which has then counted by itself.
    instalments = [each for each in originals if each.gross > 0 and each.invoice.kind is not InvoiceKind.PREPAYMENT]
    if not paid_at_once and sum(each.gross for each in (*settled, *instalments)) <= invoice.prepaid:
        settled = [*settled, *instalments]
    if settled and invoice.prepaid and final.gross == invoice.gross:
        if sum(each.gross for each in settled) > invoice.prepaid:
            settled = [*settled, *(credit for each in settled for credit in credits.get(each, ()))]
        rest = {part.treatment: (part.gross, part.tax) for part in final.parts}
        for part in (part for prepayment in settled for part in prepayment.parts):
            gross, tax = rest.get(part.treatment, (0, 0))
            rest[part.treatment] = (gross - part.gross, tax - part.tax)
        final.parts = tuple(Part(name, gross, tax) for name, (gross, tax) in rest.items())


def _deducted(final: Document, originals: list[Document], prepayments: list[Document]) -> list[Document]:
    """Those that it names, or else those that make up what it states as prepaid."""
    invoice = final.invoice
    waiting = [
        each
        for each in prepayments
        if each is not final and (each.invoice.issued or date.max) <= (invoice.issued or date.min)
    ]
    if named := [each for each in waiting if each in originals]:
        return named
    if not invoice.prepaid:
        return named_in_text(final, waiting[-_MOST_WAITING:])
    if sum(each.gross for each in waiting) == invoice.prepaid:
        return waiting
    return [each for each in waiting if each.gross == invoice.prepaid][:1]


def paid_monthly(books: Books) -> set[tuple[Side | None, str]]:
    """The parties whose payments count without an invoice of their own: by an entry, or under a Dauerrechnung."""
    return {(each.side, party_key(each.party.name)) for each in books.documents if each.invoice.source == ENTERED}


def question(books: Books, document: Document, monthly: set[tuple[Side | None, str]]) -> None:
    """Once the payments are known: what the invoice says was paid before, and what the books show, differ."""
    invoice = document.invoice
    if document.settles and document.parts and not invoice.prepaid and not document.booked:
        _question_undeducted(document)
    unseen = invoice.prepaid - ((invoice.gross or 0) - document.gross)
    if invoice.prepaid <= 0 or unseen <= 0 or document.is_neutral or not invoice.issued:
        return
    annual = unseen != document.gross and document.party.name and not document.booked
    if annual and (document.side, party_key(document.party.name)) in monthly:
        _question_annual_bill(document, unseen)
    elif unseen < document.gross:
        _question_part(document, unseen, invoice.issued)
    elif not document.events and _waits_for_payment(books, document):
        _question_whole(document, invoice.issued)


def _question_undeducted(final: Document) -> None:
    """A final invoice that deducts nothing bills either only the rest, or the prepayments once more."""
    billed = sum(each.gross for each in final.settles)
    if final.gross <= billed or words.DEDUCTED(words.plain(final.invoice.text)):
        return
    for prepayment in (each for each in final.settles if not each.events and not each.booked):
        reason = say(
            "It is unpaid, and the final invoice {file} does not deduct it. If that bills the whole job, ignore this.",
            file=final.file or final.id,
        )
        command = f"voran book {prepayment.id} ignore"
        prepayment.concerns.append(Concern(BlockerType.POSSIBLE_DUPLICATES, reason, command=command))
    if final.open == billed and not any(each.open for each in final.settles):
        reason = say(
            "It does not deduct its prepayments of {amount}, but its payment does. If they are part of its sum, "
            "book that share as no-vat, since it has counted already.",
            amount=Money(billed, final.invoice.currency),
        )
        command = f"voran book {final.id} no-vat={to_decimal(billed)} {final.treatments[0]}"
        final.concerns.append(Concern(BlockerType.UNVERIFIED_DOCUMENTS, reason, command=command))


def _question_annual_bill(document: Document, unseen: int) -> None:
    reason = say(
        "It deducts {amount} that was paid before. If those are the payments that count month by month, "
        "book only the rest. Otherwise book it as it is.",
        amount=Money(unseen, document.invoice.currency),
    )
    rest = f"{document.treatments[0]}={to_decimal(document.gross - unseen)}"
    command = f"voran book {document.id} {rest if len(document.parts) == 1 else 'TREATMENT=AMOUNT'}"
    document.concerns.append(Concern(BlockerType.UNVERIFIED_DOCUMENTS, reason, command=command))


def _question_part(document: Document, unseen: int, issued: date) -> None:
    """VAT on a prepayment that Voran never saw may have been declared before."""
    early = sum(each.cents for each in document.events if each.cause is Cause.PAYMENT and each.day <= issued)
    if early < unseen and not document.booked:
        reason = say(
            "It deducts a prepayment of {amount} that the books do not show. Import its invoice, or say when it was "
            "paid.",
            amount=Money(unseen, document.invoice.currency),
        )
        command = f"voran paid {document.id} --on DATE --amount {to_decimal(unseen - early)}"
        if unseen - early > document.open:
            command = f"voran book {document.id}"
        document.concerns.append(Concern(BlockerType.UNVERIFIED_DOCUMENTS, reason, command=command))


def _question_whole(document: Document, issued: date) -> None:
    """Under Ist, a sale that was paid in cash or within a provider's payout would otherwise never count."""
    if document.booked:
        document.events.append(Event(issued, document.gross, Cause.PAYMENT))
    else:
        reason = say(
            "Your invoice says that it is paid, but no payment in the books is for it. "
            "Match its payment, or book the invoice to count it as paid on its date."
        )
        document.concerns.append(Concern(BlockerType.UNVERIFIED_DOCUMENTS, reason))
