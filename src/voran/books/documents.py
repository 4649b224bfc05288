"""What each document is: a person's word, a precedent, or what the invoice itself shows."""

import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import date

from msgspec import structs

from voran.books.amounts import document_parts, in_proportion, side_of
from voran.books.classify import Classification, Finding, Flaw, classify, review
from voran.books.concerns import BlockerType, Concern
from voran.books.decisions import Booking, Car, Decision, VatIdCheck
from voran.books.entered import entered_documents
from voran.books.evidence import confirmed_reading, lifted_doubts
from voran.books.ledger import Books, Document
from voran.books.parties import fold, party_key
from voran.books.rules import Rules
from voran.readers.records import Invoice, InvoiceKind
from voran.text import say
from voran.vat.countries import compact_vat_id
from voran.vat.treatments import TREATMENTS, Side

_TYPES = {
    Flaw.UNCERTAIN: BlockerType.UNVERIFIED_DOCUMENTS,
    Flaw.CONFLICT: BlockerType.VAT_CONFLICT,
    Flaw.INVALID_INVOICE: BlockerType.INVALID_INVOICE,
    Flaw.INVALID_VAT_ID: BlockerType.INVALID_VAT_ID,
    Flaw.UNSUPPORTED: BlockerType.UNSUPPORTED_CASE,
    Flaw.NOTE: BlockerType.INVALID_INVOICE,
}
_FUEL = re.compile(r"\b(?:diesel|benzin|super ?(?:e ?10|e ?5|plus|95|98)|kraftstoff|zapfs[aäe]+ule)\b", re.IGNORECASE)
_MONTH = re.compile("jan|feb|ma[er]|apr|ma[iy]|ju[nl]|aug|sep|o[ck]t|nov|de[cz]")


def treat(books: Books) -> None:
    bookings = {decision.body.subject: decision for decision in books.decisions.of(Booking)}
    confirm = confirmed_reading(books)
    precedents: dict[object, list[tuple[Decision[Booking], Document]]] = defaultdict(list)
    undecided = []
    for document in books.documents:
        document.invoice = confirm(document.invoice)
        seen = _classified(books, document)
        if booking := bookings.get(document.id):
            precedents[_likeness(document, seen)].append((booking, document))
            _apply(books, document, booking)
        else:
            undecided.append((document, seen))
    rules = Rules(books)
    billed = {like: set().union(*(_words(each) for _, each in found)) for like, found in precedents.items()}
    for document, seen in undecided:
        if precedents and seen and (like := _likeness(document, seen)) in precedents:
            _follow(document, seen, precedents[like], billed[like])
        rules.apply_to(document)
    books.documents += entered_documents(books)
    # Nothing from here on may depend on the order of imports.
    books.documents.sort(key=lambda each: (each.invoice.issued or date.max, each.invoice.number, each.sha256, each.id))


def _classified(books: Books, document: Document) -> Classification | None:
    if document.problem:
        document.concerns = [Concern(BlockerType.UNREADABLE_DOCUMENTS, document.problem)]
        return None
    seen = classify(document.invoice, books.own, small_business=_is_small(books, document))
    document.side, document.parts, document.reason = seen.side, seen.parts, seen.reason
    document.concerns = _concerns(seen.findings)
    return seen


def _is_small(books: Books, document: Document) -> bool:
    return books.settings.is_small_business(document.invoice.supplied or document.invoice.issued or books.start)


def _concerns(findings: Iterable[Finding]) -> list[Concern]:
    return [Concern(_TYPES[each.kind], each.message, blocking=each.kind is not Flaw.NOTE) for each in findings]


def _apply(books: Books, document: Document, decision: Decision[Booking]) -> None:
    booking, read = decision.body, document.invoice
    document.parts = document_parts(booking.amounts, read, document.parts)
    document.side = side_of(booking.amounts) or document.side
    party = structs.replace(
        document.party, name=booking.party or document.party.name, vat_id=booking.vat_id or document.party.vat_id
    )
    document.invoice = structs.replace(
        read,
        **{"buyer" if document.side is Side.SALE else "seller": party},
        kind=_vouched_kind(booking, read),
        number=booking.number or read.number,
        issued=booking.issued or read.issued or booking.supplied,
        supplied=booking.supplied or read.supplied,
        currency=booking.currency or read.currency,
    )
    document.received, document.counts_from = booking.received, booking.supplied
    document.booked, document.decision, document.reason = True, decision.number, say("Booked by a person.")
    findings = review(document.invoice, books.own, document.parts, small_business=_is_small(books, document))
    document.concerns = [] if document.is_neutral else _concerns(findings)


def _vouched_kind(booking: Booking, read: Invoice) -> InvoiceKind:
    if booking.prepayment:
        return InvoiceKind.PREPAYMENT
    no_invoice = read.kind in (InvoiceKind.QUOTE, InvoiceKind.REMINDER, InvoiceKind.PAYMENT_RECEIPT)
    return InvoiceKind.INVOICE if no_invoice and booking.amounts[0][0] != "ignore" else read.kind


def _likeness(document: Document, seen: Classification | None) -> object:
    """Equal for a supplier's documents that raise the same questions."""
    if seen is None or not document.party.name:
        return document.id
    questions = frozenset(finding.message.template for finding in seen.findings)
    rates = frozenset(line.rate for line in document.invoice.rates)
    return party_key(document.party.name), seen.side, frozenset(document.treatments), questions, rates


def _follow(
    document: Document, seen: Classification, precedents: list[tuple[Decision[Booking], Document]], known: set[str]
) -> None:
    """--remember covers a like document. So does any answer, if this one bills nothing that those did not."""
    decision, example = max(precedents, key=lambda each: (each[0].body.remember, each[0].number))
    if not decision.body.remember:
        flaws = {finding.kind for finding in seen.findings} - {Flaw.NOTE}
        agreed = all(other.treatments == example.treatments for _, other in precedents)
        if flaws != {Flaw.UNCERTAIN} or not agreed or len(example.parts) > 1 or not _words(document) <= known:
            return
        if example.treatments in (["ignore"], ["private"]):
            return
    if set(example.treatments) != set(document.treatments):
        amounts = decision.body.amounts
        if len(amounts) > 1:
            if not example.gross:
                return
            weights = tuple((part.treatment, part.gross) for part in example.parts)
            amounts = tuple(in_proportion(weights, document.gross))
        else:
            amounts = ((amounts[0][0], None),)
        document.parts = document_parts(amounts, document.invoice, document.parts)
    document.side, document.decision = example.side, decision.number
    document.reason = say("Like {other}, which a person booked.", other=example.id)
    document.concerns = [concern for concern in document.concerns if not concern.blocking]


def _words(document: Document) -> set[str]:
    words = fold(document.invoice.text).split()
    return {word for word in words if len(word) > 2 and word.isalpha() and not _MONTH.match(word)}


def weigh_doubts(books: Books) -> None:
    """Now that the payments are known: what is still in doubt, and does it matter?"""
    checks = {compact_vat_id(check.vat_id): check for check in books.decisions.bodies(VatIdCheck)}
    for document in books.documents:
        if not document.booked and not document.problem:
            document.concerns += _doubts(document)
        if _is_small(books, document):
            _as_small_business(document)
        check = checks.get(compact_vat_id(document.party.vat_id)) if checks else None
        if check and not check.valid and {"sale-eu-goods", "sale-eu-service"} & set(document.treatments):
            reason = say("VIES did not confirm {vat_id} on {day}.", vat_id=check.vat_id, day=check.day)
            document.concerns.append(Concern(BlockerType.INVALID_VAT_ID, reason))
        if document.replaced_by:
            document.concerns = []
    _ask_about_the_car(books)


def _doubts(document: Document) -> list[Concern]:
    lifted = lifted_doubts(document)
    reasons = [doubt.reason for doubt in document.invoice.doubts if doubt.field not in lifted]
    if (
        not reasons
        and not document.concerns
        and not (document.parts and (document.invoice.issued or not document.counts))
    ):
        reasons = [say("Its date or amount could not be read.")]
    return [Concern(BlockerType.UNVERIFIED_DOCUMENTS, reason) for reason in reasons]


def _as_small_business(document: Document) -> None:
    """A Kleinunternehmer deducts nothing, so a domestic purchase changes no figure however it is read."""
    domestic = bool(document.parts) and all(TREATMENTS[name].input_kz == "66" for name in document.treatments)
    paid_out = any(payment.transaction.cents < 0 for payment in document.payments)
    sure_of_side = paid_out or not any(doubt.field == "parties" for doubt in document.invoice.doubts)
    if domestic and sure_of_side:
        harmless = (BlockerType.UNVERIFIED_DOCUMENTS, BlockerType.INVALID_INVOICE)
        document.concerns = [concern for concern in document.concerns if concern.type not in harmless]


def _ask_about_the_car(books: Books) -> None:
    """Deducting fuel means that private use must be taxed, and only the owner knows of any. Asked once."""
    if books.decisions.of(Car):
        return
    fuel = [
        document
        for document in books.documents
        if document.counts
        and "purchase-19" in document.treatments
        and (document.invoice.issued or books.start) >= books.start
        and _FUEL.search(document.invoice.text)
        and not _is_small(books, document)
    ]
    if fuel and not any(document.booked for document in fuel):
        reason = say(
            "This is fuel. If a company car is also used privately, enter it with “voran car”. "
            "If not, book this receipt as proposed."
        )
        fuel[0].concerns.append(Concern(BlockerType.UNVERIFIED_DOCUMENTS, reason))
