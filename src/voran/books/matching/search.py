"""Finds each payment's documents, from the strongest evidence to the weakest."""

from collections import defaultdict
from datetime import date, timedelta
from itertools import combinations

from msgspec import structs

from voran.books.concerns import BlockerType
from voran.books.decisions import Decision, Match, Paid, WriteOff
from voran.books.evidence import is_party_of
from voran.books.ledger import Books, Document, Transaction
from voran.books.matching.allocation import allocate, amount_for, expected, is_skonto, is_tip
from voran.books.numbers import NumberIndex, calls_it_an_invoice, names_number, squeezed
from voran.books.parties import party_key
from voran.books.plain import is_card_payment, is_mixed_seller
from voran.readers.records import Role
from voran.text import say
from voran.vat.entries import Cause
from voran.vat.periods import between
from voran.vat.timing import Event
from voran.vat.treatments import Side

MOST_CANDIDATES = 60  # payments of one amount that are tried for one document
MOST_IN_ONE_TRANSFER = 10  # open documents of one party whose sums are tried
_LATE, _LATE_BY_CARD = timedelta(365), timedelta(45)
_EARLY = {Side.SALE: timedelta(90), Side.PURCHASE: timedelta(35), None: timedelta(35)}
_SAME_WEEK = timedelta(6)


def match_payments(books: Books) -> None:
    if books.documents:
        search = _Search(books)
        search.add_stated_payments()
        search.by_person_or_number()
        search.by_party_and_amount()
        search.by_party()
        search.by_amount()
        search.add_write_offs()
        search.clear_completed()


def _current(document: Document) -> Document:
    for _ in range(10):
        document = document.replaced_by or document
    return document


def _day(document: Document) -> date:
    return document.invoice.issued or date.min


class _Search:
    def __init__(self, books: Books) -> None:
        self.books = books
        self.matches = books.latest(Match, lambda match: (match.transaction,))
        self.documents = [each for each in books.documents if each.counts and each.gross and each.invoice.issued]
        self.credit_notes: dict[str, list[Document]] = defaultdict(list)
        for document in self.documents:
            for number in document.invoice.refers_to if document.gross < 0 else ():
                self.credit_notes[squeezed(number)].append(document)

    def free(self) -> list[Transaction]:
        return [
            each
            for each in self.books.transactions
            if each.verdict is None
            and each.cents
            and each.number not in self.matches
            and each.role not in (Role.TRANSFER, Role.HOLD, Role.CONVERSION, Role.FEE)
        ]

    def add_stated_payments(self) -> None:
        for paid in self.books.decisions.bodies(Paid):
            self._add_event(paid, Cause.PAYMENT)

    def add_write_offs(self) -> None:
        for lost in self.books.decisions.bodies(WriteOff):
            self._add_event(lost, Cause.BAD_DEBT)
        for document in self.documents:
            if document.invoice.paid_cash and not document.events:
                document.events.append(Event(_day(document), document.gross, Cause.PAYMENT))

    def _add_event(self, stated: Paid | WriteOff, cause: Cause) -> None:
        if found := self.books.find_document(stated.document):
            document = _current(found)
            then_open = document.gross - sum(event.cents for event in document.events if event.day <= stated.day)
            document.events.append(Event(stated.day, then_open if stated.cents is None else stated.cents, cause))

    def by_person_or_number(self) -> None:
        index = NumberIndex(each for each in self.books.documents if _current(each).counts and _current(each).gross)
        sales: dict[str, list[Document]] = {}
        for transaction in self.books.transactions:
            if match := self.matches.get(transaction.number):
                self._follow(transaction, match)
            elif transaction.verdict is None and transaction.cents and transaction.role is not Role.FEE:
                named = index.named_in(transaction.purpose)
                if transaction.detail and transaction.role is Role.REFUND and not named:
                    named = sales.get(transaction.detail.related, [])
                if named and (documents := self._credible(transaction, named)):
                    allocate(self.books, transaction, documents, say("The purpose names the invoice's number."))
                    sales[transaction.reference or "?"] = documents

    def _follow(self, transaction: Transaction, match: Decision[Match]) -> None:
        named = (self.books.find_document(name) for name in match.body.documents)
        documents = [each for each in dict.fromkeys(_current(each) for each in named if each) if each.counts]
        if documents:
            reason = say("Matched by a person.")
            allocate(self.books, transaction, documents, reason, rest=match.body.rest, decision=match.number)

    def _credible(self, transaction: Transaction, named: list[Document]) -> list[Document]:
        """A number alone can be a coincidence, so the party, the amount or the wording must agree too."""
        documents = list(dict.fromkeys(map(_current, named)))
        numbers = {_current(each).id: each.invoice.number for each in named}
        known = [each for each in documents if is_party_of(transaction, each)]
        for choice in (known, documents, *([each] for each in known or documents)):
            weak = any(len(squeezed(numbers[each.id])) < 4 for each in choice) and choice != known
            if choice and not weak and (fitting := self._fitting(transaction, choice)):
                return fitting
        return [
            each
            for each in known or documents
            if self._stands_out(transaction, each, numbers[each.id], known=bool(known))
        ][:MOST_IN_ONE_TRANSFER]

    def _fitting(self, transaction: Transaction, named: list[Document]) -> list[Document]:
        """The named documents, or with their credit notes, or those alone: whichever the amount fits."""
        credits = [
            credit
            for document in named
            for credit in self.credit_notes.get(squeezed(document.invoice.number), ())
            if credit.open and credit.side is document.side and credit not in named
        ]
        for choice in (named, named + credits, credits, *([credit] for credit in credits)):
            if choice and self._fits(transaction, choice):
                return choice
        return []

    def _fits(self, transaction: Transaction, documents: list[Document]) -> bool:
        if len({document.invoice.currency for document in documents}) > 1:
            return False
        amount = amount_for(self.books, transaction, documents)
        return amount == sum(map(expected, documents)) != 0 or is_skonto(transaction, documents, amount)

    @staticmethod
    def _stands_out(transaction: Transaction, document: Document, number: str, *, known: bool) -> bool:
        if transaction.role is Role.REFUND:
            return known or not names_number(transaction.purpose, number) or len(squeezed(number)) >= 6
        length, called = len(squeezed(number)), calls_it_an_invoice(transaction.purpose, number)
        if known:
            return called or length >= (5 if squeezed(number).isdigit() else 3)
        # Only the company's own invoices get paid under a stranger's name.
        incoming = document.side is Side.SALE and transaction.cents > 0
        return incoming and length >= 5 and (called or not squeezed(number).isdigit())

    def _by_amount(self) -> dict[tuple[int, str], list[Transaction]]:
        found: dict[tuple[int, str], list[Transaction]] = defaultdict(list)
        for each in self.free():
            found[each.gross, each.currency].append(each)
            if each.detail and each.detail.original_currency not in ("", each.currency):
                found[each.detail.original_cents, each.detail.original_currency].append(each)
        return found

    def by_party_and_amount(self) -> None:
        """Equal sums recur each month, so the closest pairs in time are joined first."""
        by_amount = self._by_amount()
        by_name: dict[tuple[int, str, str], list[Transaction]] = defaultdict(list)
        for (cents, currency), transactions in by_amount.items():
            for each in transactions if len(transactions) > MOST_CANDIDATES else ():
                by_name[cents, currency, party_key(each.counterparty)].append(each)
        pairs: list[tuple[int, int, int, Transaction, Document]] = []
        for position, document in enumerate(self.documents):
            for cents in self._amounts(document):
                key = (cents, document.invoice.currency)
                pool = by_name.get((*key, party_key(document.party.name))) or by_amount.get(key, [])
                for transaction in self._around(pool, document):
                    if is_party_of(transaction, document) or self._names_loosely(transaction, document):
                        days = (transaction.day - _day(document)).days
                        pairs.append((max(days, -3 * days), position, len(pairs), transaction, document))
        for _, _, _, transaction, document in sorted(pairs):
            if transaction.verdict is None and amount_for(self.books, transaction, [document]) in self._amounts(
                document
            ):
                allocate(self.books, transaction, [document], say("The party and the amount agree."))

    @staticmethod
    def _amounts(document: Document) -> set[int]:
        invoice = document.invoice
        stated = (invoice.prepaid, invoice.payable or 0) if document.gross == invoice.gross else ()
        owed = {document.open, *(cents for cents in stated if not document.events or abs(cents) <= abs(document.open))}
        return {document.direction * cents for cents in owed if cents and document.open}

    @staticmethod
    def _names_loosely(transaction: Transaction, document: Document) -> bool:
        """Some banks break a number with a blank."""
        number = squeezed(document.invoice.number)
        return len(number) >= 6 and number in squeezed(transaction.purpose)

    def _around(self, pool: list[Transaction], document: Document) -> list[Transaction]:
        day, half = _day(document), MOST_CANDIDATES // 2
        before = between(pool, day - _EARLY[document.side], day - timedelta(1))[-half:]
        after = between(pool, day, day + _LATE)[:MOST_CANDIDATES]
        return before + [
            each for each in after if each.day <= day + _LATE_BY_CARD or not is_card_payment(each, self.books)
        ]

    def by_party(self) -> None:
        """Several invoices in one transfer, Skonto by the terms, a tip, or another currency."""
        unpaid: dict[str, list[Document]] = defaultdict(list)
        for document in self.documents:
            for key in {party_key(document.party.name), *document.party.ibans} - {""} if document.open else ():
                unpaid[key].append(document)
        for transaction in self.free() if unpaid else ():
            known = unpaid.get(party_key(transaction.counterparty)) or unpaid.get(transaction.iban)
            if not known:
                continue
            while known and (not known[0].open or _day(known[0]) + _LATE < transaction.day):
                known.pop(0)
            waiting = (
                each for each in known[:MOST_CANDIDATES] if each.open and _day(each) <= transaction.day + _SAME_WEEK
            )
            if documents := self._explanation(transaction, list(waiting)[-MOST_IN_ONE_TRANSFER:]):
                allocate(self.books, transaction, documents, say("The party agrees, and the amount fits what is open."))

    def _explanation(self, transaction: Transaction, waiting: list[Document]) -> list[Document]:
        for document in sorted(waiting, key=lambda each: abs(transaction.day - _day(each))):
            same_currency = document.invoice.currency == transaction.currency
            near = same_currency or abs(transaction.day - _day(document)) <= _LATE_BY_CARD
            if (near and self._fits(transaction, [document])) or is_tip(self.books, transaction, document):
                return [document]
        payable = [each for each in waiting if each.invoice.currency == transaction.currency]
        if len(payable) < 2 or abs(transaction.gross) > sum(abs(each.open) for each in payable):
            return []
        owed = [expected(each) for each in payable]
        subsets = (each for size in range(2, len(payable) + 1) for each in combinations(range(len(payable)), size))
        fitting = [subset for subset in subsets if sum(map(owed.__getitem__, subset)) == transaction.gross]
        sums = {tuple(sorted(owed[index] for index in subset)) for subset in fitting}
        return [payable[index] for index in fitting[0]] if len(sums) == 1 else []

    def by_amount(self) -> None:
        """A shop's name on a card payment can be anything. The sum and the week must then point to one pair only."""
        by_amount = self._by_amount()
        claims: dict[int, list[tuple[Transaction, Document]]] = defaultdict(list)
        for document in self.documents:
            if document.events or (document.side is Side.SALE and document.party.name):
                continue
            pool = by_amount.get((expected(document), document.invoice.currency), [])
            late = _SAME_WEEK if document.party.name else _LATE_BY_CARD
            near = between(pool, _day(document) - timedelta(3), _day(document) + late)[:MOST_CANDIDATES]
            found = [each for each in near if not document.party.name or self._is_nameless(each)]
            if len(found) == 1:
                claims[found[0].number].append((found[0], document))
        for (transaction, document), *rivals in claims.values():
            if not rivals:
                allocate(
                    self.books, transaction, [document], say("The amount and the date agree, and nothing else fits.")
                )

    def _is_nameless(self, transaction: Transaction) -> bool:
        name = transaction.counterparty
        return not name or is_mixed_seller(name) or bool(transaction.role) or is_card_payment(transaction, self.books)

    def clear_completed(self) -> None:
        """A shortfall or an excess that later payments make good needs no answer."""
        for paid in self.books.paid_by.values():
            transaction, documents = paid[0][1].transaction, [document for document, _ in paid]
            verdict = transaction.verdict
            unexplained = verdict and verdict.concern and verdict.concern.type is BlockerType.UNMATCHED_PAYMENTS
            if verdict and unexplained and all(self._is_settled(document) for document in documents):
                transaction.verdict = structs.replace(verdict, concern=None)

    def _is_settled(self, document: Document) -> bool:
        credits = self.credit_notes.get(squeezed(document.invoice.number), ())
        return (
            document.open + sum(credit.open for credit in credits if credit.side is document.side) == 0
            or not document.open
        )
