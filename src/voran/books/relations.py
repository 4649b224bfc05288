"""Documents that concern one another: copies, corrections and cancellations."""

import re
from collections import defaultdict
from datetime import date, timedelta
from itertools import pairwise

from voran.books import prepayments
from voran.books.classify import words
from voran.books.concerns import BlockerType, Concern
from voran.books.entered import ENTERED
from voran.books.ledger import Books, Document
from voran.books.numbers import named_in_text, squeezed
from voran.books.parties import party_key, same_party
from voran.readers.records import Invoice, InvoiceKind
from voran.text import Money, say
from voran.vat.treatments import TREATMENTS, Part, Side

_TRUST = {"xml": 0, "hybrid": 1, "pdf": 2, "scan": 3}
_MOST_EARLIER = 50  # of one party's invoices, which a text is searched for
_SELF_BILLING_DELAY = timedelta(45)
_Numbered = dict[str, list[Document]]


def relate(books: Books) -> None:
    numbered: _Numbered = defaultdict(list)
    for document in books.documents:
        if number := squeezed(document.invoice.number):
            numbered[number].append(document)
    for namesakes in numbered.values():
        if len(namesakes) > 1:
            _fold_copies(namesakes)
    by_party: dict[tuple[Side | None, str], list[Document]] = defaultdict(list)
    for document in books.documents:
        if document.counts:
            by_party[document.side, party_key(document.party.name)].append(document)
    for documents in by_party.values():
        _relate_within_party(documents, numbered)
    _readdress(books.documents)


def _readdress(documents: list[Document]) -> None:
    """An own invoice that is cancelled and written again to another customer still bills one supply."""
    sales = [each for each in documents if each.side is Side.SALE and each.counts]
    cancelled = [(each, each.reduces) for each in sales if each.reduces and _cancels(each, each.reduces)]
    alike: dict[tuple[date | None, tuple[Part, ...]], list[Document]] = defaultdict(list)
    for document in sales if cancelled else ():
        alike[document.invoice.supplied, document.parts].append(document)
    for credit, original in cancelled:
        issued, others = credit.invoice.issued, alike[original.invoice.supplied, original.parts]
        # A shop has many like sales on one day, and then none of them is the one.
        if issued and original.counts and len(others) == 2:
            for reissued in (each for each in others if _reissues(each, original, issued)):
                credit.replaced_by = reissued
                _exchange(original, reissued)


def _relate_within_party(documents: list[Document], numbered: _Numbered) -> None:
    _yield_to_invoices(documents)
    unsettled = [each for each in documents if each.invoice.kind is InvoiceKind.PREPAYMENT and each.gross > 0]
    by_supply: dict[date | None, list[Document]] = defaultdict(list)
    for document in documents:
        by_supply[document.invoice.supplied].append(document)
    credits: dict[Document, list[Document]] = defaultdict(list)
    private = {each.gross: each for each in documents if each.decision and each.treatments == ["private"]}
    for place, document in enumerate(documents):
        originals = _referred(document, numbered)
        if document.gross < 0:
            if not document.invoice.refers_to and document.party.name:
                originals = _meant(document, documents[max(0, place - _MOST_EARLIER) : place])
            _date_credit_note(document, originals, by_supply)
            if len(originals) == 1 and document.counts and (original := document.reduces):
                credits[original].append(document)
                _follow_invoice(document, original)
                _question_credit_note(document, original, -sum(each.gross for each in credits[original]))
            elif not originals and (uncounted := _ignored(document, numbered) or private.get(-document.gross)):
                _question_credit_note(document, uncounted, -document.gross)
        elif document.invoice.kind is InvoiceKind.CORRECTION:
            _replace(document, originals, documents)
        else:
            if not document.invoice.prepaid and words.REPLACES(words.plain(document.invoice.text)):
                named = originals or named_in_text(document, documents[max(0, place - _MOST_EARLIER) : place])
                for original in (each for each in named if each.invoice.kind is document.invoice.kind):
                    _suspect_unless_cancelled(original, document, documents)
            if unsettled or originals:
                prepayments.settle(document, originals, unsettled, credits)


def _referred(document: Document, numbered: _Numbered) -> list[Document]:
    named = (each for number in document.invoice.refers_to for each in numbered.get(squeezed(number), ()))
    return [each for each in named if each is not document and each.counts and _one_issuer(each, document)]


def _meant(credit: Document, earlier: list[Document]) -> list[Document]:
    """The one invoice that a credit note names in its text, or whose sum and day of supply it repeats."""
    invoice = credit.invoice
    printed = [each for each in earlier if each.invoice.number in invoice.text and each.gross >= -credit.gross]
    found = [each for each in named_in_text(credit, printed) if not re.fullmatch(r"\d{,4}", each.invoice.number)]
    if not found and invoice.supplied and invoice.supplied != invoice.issued:
        found = [each for each in earlier if each.invoice.supplied == invoice.supplied and _cancels(credit, each)]
    return found if len(found) == 1 and found[0].counts else []


def _ignored(credit: Document, numbered: _Numbered) -> Document | None:
    """The invoice that it names, if that was booked as not counting."""
    named = (each for number in credit.invoice.refers_to for each in numbered.get(squeezed(number), ()))
    return next((each for each in named if not each.successor.counts and _one_issuer(each, credit)), None)


def _one_issuer(first: Document, second: Document) -> bool:
    if first.side is Side.SALE or second.side is Side.SALE:
        self_billed = first.invoice.self_billed or second.invoice.self_billed
        if first.side is not second.side and first.side and second.side:
            return False
        if not self_billed:
            return True
    ours, theirs = first.party, second.party
    if ours.vat_id and theirs.vat_id:
        return squeezed(ours.vat_id) == squeezed(theirs.vat_id)
    if ours.name and theirs.name and same_party(ours.name, theirs.name):
        return True
    # A name is the least certain part of a page. Number, day and sum together are no coincidence.
    by_page = not (first.invoice.is_structured and second.invoice.is_structured)
    return by_page and (first.invoice.issued, first.invoice.gross) == (second.invoice.issued, second.invoice.gross)


def _fold_copies(namesakes: list[Document]) -> None:
    """The same invoice as XML, PDF and photo counts once. The same number on other figures is a question."""
    originals: dict[str, list[Document]] = defaultdict(list)
    namesakes.sort(key=lambda each: (not each.counts, not each.booked, _TRUST.get(each.invoice.source, 9)))
    # Numbers such as "1" are shared by many issuers, who are then told apart by name alone.
    crowded = len(namesakes) > 20
    for document in namesakes:
        known = originals[party_key(document.party.name) if crowded else ""]
        twins = [each for each in known if _one_issuer(each, document) and _same_year(each, document)]
        if not document.counts:
            document.replaced_by = twins[0] if twins else None
        elif copied := next((each for each in twins if _same_content(each, document)), None):
            document.replaced_by = copied
        else:
            known.append(document)
            for twin in twins[:1]:
                if not _cancels(document, twin):
                    _suspect(twin, document)


def _same_year(first: Document, second: Document) -> bool:
    """Some start their numbers anew each year."""
    ours, theirs = first.invoice.issued, second.invoice.issued
    return not ours or not theirs or ours.year == theirs.year or abs((ours - theirs).days) < 90


def _same_content(original: Document, copy: Document) -> bool:
    days = {original.invoice.issued, copy.invoice.issued} - {None}
    same_sum = copy.gross in (original.gross, original.invoice.gross)
    same_tax = original.booked or bool(copy.invoice.doubts) or copy.invoice.tax in (None, original.invoice.tax)
    return len(days) < 2 and same_sum and same_tax and copy.invoice.currency == original.invoice.currency


def _cancels(first: Document, second: Document) -> bool:
    return first.gross == -second.gross


def _suspect(first: Document, second: Document) -> None:
    for document, other in ((first, second), (second, first)):
        reason = say(
            "{other} ({amount}) may be the same invoice, or replace it. Book the one that does not count as “ignore”.",
            other=other.file or other.id,
            amount=Money(other.gross, other.invoice.currency),
        )
        concern = Concern(BlockerType.POSSIBLE_DUPLICATES, reason, command=f"voran book {document.id} ignore")
        if not (first.is_neutral and second.is_neutral) and concern not in document.concerns:
            document.concerns.append(concern)


def _yield_to_invoices(documents: list[Document]) -> None:
    """An invoice takes over from what was entered for its party, month and sum."""
    entered = [document for document in documents if document.invoice.source == ENTERED and document.party.name]
    invoices = {_month_and_sum(each): each for each in documents if entered and each.invoice.source != ENTERED}
    for document in entered:
        document.replaced_by = invoices.pop(_month_and_sum(document), None)


def _month_and_sum(document: Document) -> tuple[date | None, int]:
    day = document.invoice.supplied or document.invoice.issued
    return day and day.replace(day=1), document.gross


def _date_credit_note(
    credit: Document, originals: list[Document], by_supply: dict[date | None, list[Document]]
) -> None:
    """A reduction counts when it is granted (§ 17), whatever supply it names, but never before that supply."""
    credit.reduces = next((each for each in originals if each.gross > 0 and each.side is credit.side), None)
    issued = credit.invoice.issued
    if not issued:
        return
    stated, credit.counts_from = credit.counts_from, credit.counts_from or issued
    for original in () if stated else originals:
        supplied = original.invoice.supplied or original.invoice.issued or issued
        credit.counts_from = max(credit.counts_from, supplied)
        again = (each for each in by_supply[original.invoice.supplied] if _reissues(each, original, issued))
        if _cancels(credit, original) and (reissued := next(again, None)):
            # The supply itself stands, and only its invoice was exchanged.
            credit.replaced_by = reissued
            _exchange(original, reissued)


def _follow_invoice(credit: Document, original: Document) -> None:
    """A credit note from abroad states no German rate, so the answer about its invoice holds for it too."""
    untaxed = all(len(each.parts) == 1 and each.tax_on_top for each in (credit, original))
    if untaxed and original.decision and original.business == 100 and not credit.decision:
        credit.parts = (Part(original.treatments[0], credit.gross),)
        credit.reason = say("Like {other}, which a person booked.", other=original.id)
        credit.concerns = [each for each in credit.concerns if each.type is not BlockerType.UNVERIFIED_DOCUMENTS]


def _question_credit_note(credit: Document, original: Document, credited: int) -> None:
    """`credited` is what this and the earlier credit notes take back of the invoice."""
    if credit.booked or credit.is_neutral or credit.invoice.currency != original.invoice.currency:
        return
    name = original.file or original.id
    if credited > max(original.gross, original.invoice.gross or 0):
        reason = say("With this, more is taken back than {invoice} billed. It may be a copy.", invoice=name)
        credit.concerns.append(Concern(BlockerType.POSSIBLE_DUPLICATES, reason))
    taken_back = {each for each in credit.treatments if TREATMENTS[each].side is not Side.NEUTRAL}
    if not taken_back <= set(original.treatments):
        reason = say(
            "It takes back {taken}, but {invoice} is {treatments}.",
            taken=", ".join(sorted(taken_back)),
            invoice=name,
            treatments=", ".join(original.treatments),
        )
        credit.concerns.append(Concern(BlockerType.VAT_CONFLICT, reason))
    elif "private" in original.treatments and not credit.decision:
        reason = say("Part of {invoice} is private. Say how much of this credit note is.", invoice=name)
        command = f"voran book {credit.id} {min(taken_back)}=-AMOUNT private"
        credit.concerns.append(Concern(BlockerType.UNVERIFIED_DOCUMENTS, reason, command=command))


def _exchange(original: Document, correction: Document) -> None:
    if correction.successor is original:
        return  # two corrections name each other, and one of them must count
    original.replaced_by = correction
    if original.parts == correction.parts:
        # It mends the wording only, which reaches back to the first invoice (UStAE 15.2a(7)).
        correction.received = correction.received or original.received or original.invoice.issued


def _reissues(document: Document, original: Document, cancelled: date) -> bool:
    invoice = document.invoice
    if document is original or document.gross <= 0 or not document.counts or not invoice.issued or not invoice.supplied:
        return False
    later = invoice.issued > (original.invoice.issued or cancelled) and -3 <= (invoice.issued - cancelled).days <= 30
    return later and invoice.supplied == original.invoice.supplied


def _replace(correction: Document, originals: list[Document], of_party: list[Document]) -> None:
    """A correction with a positive sum either replaces the invoice or adds to it. Only the same sum says which."""
    for original in originals:
        if original.gross == correction.gross:
            _exchange(original, correction)
        else:
            _suspect_unless_cancelled(original, correction, of_party)


def _suspect_unless_cancelled(original: Document, later: Document, of_party: list[Document]) -> None:
    answered = later.booked and original.booked
    if original.gross > 0 and not answered and not any(_cancels(each, original) for each in of_party):
        _suspect(original, later)


def question(books: Books) -> None:
    """Suspicions that only the payments can raise or lay to rest."""
    alike: dict[tuple[date | None, int, Side | None], list[Document]] = defaultdict(list)
    monthly = prepayments.paid_monthly(books)
    for document in books.documents:
        if document.counts and document.gross:
            alike[document.invoice.issued, document.gross, document.side].append(document)
            prepayments.question(books, document, monthly)
        if document.booked and document.payments and not document.open:
            # Checked and paid: if one of the two does not count, it is the other.
            document.concerns = [each for each in document.concerns if each.type is not BlockerType.POSSIBLE_DUPLICATES]
    for documents in alike.values():
        documents.sort(key=lambda each: party_key(each.party.name))
        for first, second in pairwise(documents):
            if _is_unanswered(first, second) and _may_be_one(first, second):
                _suspect(first, second)
    _question_billed_twice(books)


def _question_billed_twice(books: Books) -> None:
    alike: dict[tuple[str, Side | None, int], list[Document]] = defaultdict(list)
    reduced = {document.reduces for document in books.documents}
    for document in books.documents:
        if document.counts and document.party.name and document not in reduced:
            alike[party_key(document.party.name), document.side, document.gross].append(document)
    for (name, side, gross), documents in alike.items():
        if gross <= 0 or (name, side, -gross) in alike:
            continue  # a credit note of this sum may cancel one of them
        for first, second in pairwise(documents):
            if _bill_one_supply(first.invoice, second.invoice) and _is_unanswered(first, second):
                _suspect(first, second)


def _is_unanswered(first: Document, second: Document) -> bool:
    """Two that were each paid, or each booked, are two."""
    return bool(first.open or second.open) and not (first.booked and second.booked)


def _bill_one_supply(first: Invoice, second: Invoice) -> bool:
    """Of two invoices with one party and sum: written again on a later day, or billed by both sides."""
    if not first.issued or not second.issued:
        return False
    same_day = first.supplied is not None and first.supplied == second.supplied
    if first.self_billed != second.self_billed:
        return same_day or second.issued - first.issued <= _SELF_BILLING_DELAY
    return same_day and first.issued != second.issued and first.kind is second.kind is InvoiceKind.INVOICE


def _may_be_one(first: Document, second: Document) -> bool:
    """Of two documents with one day and sum."""
    names = first.party.name, second.party.name
    if all(names) and not same_party(*names):
        return False
    ours, theirs = sorted((_sure_number(first), _sure_number(second)), key=len)
    by_page = not (first.invoice.is_structured and second.invoice.is_structured)
    return not ours or (by_page and theirs.endswith(ours))


def _sure_number(document: Document) -> str:
    doubted = any(doubt.field == "number" for doubt in document.invoice.doubts)
    return "" if doubted else squeezed(document.invoice.number)
