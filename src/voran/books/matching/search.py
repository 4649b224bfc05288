"""Finds each payment's documents, from the strongest evidence to the weakest."""

from collections import defaultdict
from datetime import timedelta
from functools import cached_property

from msgspec import structs

from voran.books.concerns import BlockerType
from voran.books.decisions import Decision, Match, Paid, WriteOff
from voran.books.directory import key_of
from voran.books.evidence import is_party_of
from voran.books.ledger import Books, Document, Transaction
from voran.books.matching.allocation import allocate, expected, fits, rest_by_booking
from voran.books.matching.credits import count_once
from voran.books.matching.unpaid import (
    LATE_BY_CARD,
    MOST_CANDIDATES,
    MOST_IN_ONE_TRANSFER,
    SAME_WEEK,
    Debts,
    Unpaid,
    day_of,
    sums_of,
)
from voran.books.numbers import NumberIndex, calls_it_an_invoice, names_number, references, squeezed
from voran.books.parties import stems
from voran.books.plain import PlainCases, is_card_payment, is_mixed_seller, is_shop
from voran.books.rules import Rules
from voran.books.transfers import refunded_sales, unexplained
from voran.readers.records import Role
from voran.text import Text, say
from voran.vat.entries import Cause
from voran.vat.periods import between
from voran.vat.timing import Event
from voran.vat.treatments import Side

_NO_TRADE = (Role.TRANSFER, Role.HOLD, Role.CONVERSION, Role.FEE)
_POSTCODE = 5  # digits


def match_payments(books: Books) -> None:
    if books.documents:
        search = _Search(books)
        search.add_stated_payments()
        search.by_person_or_number()
        search.by_party_and_amount(early=False)
        search.by_party()
        search.by_party_and_amount(early=True)
        search.by_spent_number()
        search.by_order_number()
        search.by_amount()
        search.by_refunded_sale()
        search.date_refunded_credits()
        search.add_write_offs()
        search.count_credits_once()
        search.clear_completed()


class _Search:
    def __init__(self, books: Books) -> None:
        self.books = books
        self.documents = [each for each in books.documents if each.counts and each.gross and each.invoice.issued]
        self.unpaid = Unpaid(books, self.documents)
        self.paid: dict[int, list[Document]] = {}
        self.postponed: list[tuple[Transaction, list[Document]]] = []
        self._free = [each for each in books.transactions if each.cents and each.number not in books.matches]

    def free(self) -> list[Transaction]:
        self._free = [each for each in self._free if each.verdict is None and each.role not in _NO_TRADE]
        return self._free

    def _allocate(self, transaction: Transaction, documents: list[Document], reason: Text) -> None:
        rest: str | None = ""
        booking = self.books.bookings.get(transaction.number)
        if booking and all(each.number <= booking.body.newest_document for each in documents):
            rest = rest_by_booking(self.books, transaction, documents, booking.body)
        if rest is not None:
            allocate(self.books, transaction, documents, reason, rest=rest)
            self.paid[transaction.number] = documents

    def add_stated_payments(self) -> None:
        for paid in self.books.decisions.bodies(Paid):
            self._add_event(paid, Cause.PAYMENT)

    def date_refunded_credits(self) -> None:
        """A price that was paid falls when the money goes back (§ 17), whenever its credit note is written."""
        for credit in self.documents:
            if credit.gross < 0 and credit.side is Side.SALE and not credit.open and not credit.booked:
                rows = [each.transaction for each in credit.payments]
                if rows and all(row.role is Role.REFUND or row.day < day_of(credit) for row in rows):
                    credit.counts_from = max(row.day for row in rows)

    def add_write_offs(self) -> None:
        for lost in self.books.decisions.bodies(WriteOff):
            self._add_event(lost, Cause.BAD_DEBT)
        for document in self.documents:
            if document.invoice.paid_cash and not document.events:
                document.events.append(Event(day_of(document), document.gross, Cause.PAYMENT))

    def count_credits_once(self) -> None:
        in_full = (each for each in self.books.decisions.bodies(Paid) if each.cents is None)
        paid_up = {found: each.day for each in in_full if (found := self.books.find_successor(each.document))}
        count_once(self.documents, paid_up)

    def _add_event(self, stated: Paid | WriteOff, cause: Cause) -> None:
        if document := self.books.find_successor(stated.document):
            then_open = document.gross - sum(event.cents for event in document.events if event.day <= stated.day)
            document.events.append(Event(stated.day, then_open if stated.cents is None else stated.cents, cause))

    def by_person_or_number(self) -> None:
        index = NumberIndex(each for each in self.books.documents if each.successor.counts and each.successor.gross)
        for transaction in self.books.transactions:
            if match := self.books.matches.get(transaction.number):
                self._follow(transaction, match)
            elif transaction.verdict is None and transaction.cents and transaction.role is not Role.FEE:
                named = index.named_in(transaction.purpose)
                if named and (documents := self._credible(transaction, named)):
                    if self._is_spent(transaction, documents):
                        self.postponed.append((transaction, documents))
                    else:
                        self._allocate(transaction, documents, say("The purpose names the invoice's number."))

    def _is_spent(self, transaction: Transaction, named: list[Document]) -> bool:
        """A transfer that was copied from the last one names a paid invoice, while another of its sum is open."""
        if any(each.open for each in named):
            return False
        others = self.unpaid.waiting_for(transaction)
        return self._recurs(transaction, named) or any(expected(each) == transaction.gross for each in others)

    def _recurs(self, transaction: Transaction, named: list[Document]) -> bool:
        """A standing order names its first invoice for ever, and a person's rule says what it is."""
        again = transaction.gross == sum(each.direction * each.gross for each in named)
        return again and not transaction.role and self._rules.verdict_for(transaction) is not None

    @cached_property
    def _rules(self) -> Rules:
        return Rules(self.books)

    def by_spent_number(self) -> None:
        for transaction, documents in self.postponed:
            if transaction.verdict is None and not self._recurs(transaction, documents):
                self._allocate(transaction, documents, say("The purpose names the invoice's number."))

    def _follow(self, transaction: Transaction, match: Decision[Match]) -> None:
        named = dict.fromkeys(map(self.books.find_successor, match.body.documents))
        documents = [each for each in named if each and each.counts]
        if not documents or (transaction.verdict and transaction.verdict.returned):
            return
        rest, booking = match.body.rest, self.books.bookings.get(transaction.number)
        if not rest and booking and booking.number > match.number:
            rest = rest_by_booking(self.books, transaction, documents, booking.body) or ""
        allocate(self.books, transaction, documents, say("Matched by a person."), rest=rest, decision=match.number)
        self.paid[transaction.number] = documents

    def _credible(self, transaction: Transaction, named: list[Document]) -> list[Document]:
        """A number alone can be a coincidence, so the party, the amount or the wording must agree too."""
        documents = list(dict.fromkeys(each.successor for each in named))
        numbers = {each.successor.id: each.invoice.number for each in named}
        known = [each for each in documents if is_party_of(transaction, each)]
        for choice in (known, documents, *([each] for each in known or documents)):
            weak = any(len(squeezed(numbers[each.id])) < 4 for each in choice) and choice != known
            if choice and not weak and (fitting := self._fitting(transaction, choice)):
                return fitting
        meant = [
            each
            for each in known or documents
            if self._stands_out(transaction, each, numbers[each.id], known=bool(known))
        ][:MOST_IN_ONE_TRANSFER]
        if len({each.invoice.currency for each in meant}) != 1:
            return []
        if transaction.role is Role.REFUND:
            return self._refunded(transaction, meant)
        return meant + self._unnamed(transaction, meant)

    def _unnamed(self, transaction: Transaction, named: list[Document]) -> list[Document]:
        """What else the amount holds: an invoice whose number was cut short, or a credit note that was set off."""
        owed = sum(map(expected, named))
        if not owed or named[0].invoice.currency != transaction.currency:
            return []
        others = [each for each in self.unpaid.waiting_for(transaction) if each not in named]
        return Debts(others, transaction.currency).adding_up(transaction.gross - owed)

    def _credit_notes(self, invoices: list[Document]) -> list[Document]:
        credits = (credit for each in invoices for credit in self.unpaid.credit_notes.get(each, ()))
        return [credit for credit in credits if credit.open and credit not in invoices]

    def _fitting(self, transaction: Transaction, named: list[Document]) -> list[Document]:
        """The named documents, or with their credit notes, or those alone: whichever the amount fits."""
        credits = self._credit_notes(named)
        choices = (named, named + credits, credits, *([credit] for credit in credits))
        return next((choice for choice in choices if fits(self.books, transaction, choice)), [])

    def _refunded(self, refund: Transaction, sold: list[Document]) -> list[Document]:
        """A provider's refund lowers the price by itself, unless a credit note has done that."""
        if refund.cents > 0:
            return sold
        unnamed = (each for each in self.unpaid.waiting_for(refund) if expected(each) == refund.gross)
        return self._fitting(refund, sold) or self._credit_notes(sold) or list(unnamed)[:1] or sold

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

    def by_party_and_amount(self, *, early: bool) -> None:
        """Day by day, so that equal sums that recur each month keep their order."""
        self.unpaid.index_amounts()
        for transaction in self.free() if self._any_open() else ():
            if document := self.unpaid.with_its_amount(transaction, early=early):
                self._allocate(transaction, [document], say("The party and the amount agree."))

    def by_party(self) -> None:
        for transaction in self.free() if self._any_open() else ():
            if documents := self.unpaid.explanation(transaction):
                self._allocate(transaction, documents, say("The party agrees, and the amount fits what is open."))

    def _any_open(self) -> bool:
        return any(document.open for document in self.documents)

    def by_order_number(self) -> None:
        """Shops and providers name the order, which the invoice prints too. With the sum, it must point to one only."""
        waiting = [each for each in self.documents if not each.events]
        sums = {expected(each) for each in waiting}
        rows = [each for each in self.free() if each.gross in sums and each.purpose] if sums else []
        paid = {each.gross for each in rows}
        printed: dict[tuple[int, str, str], list[Document]] = defaultdict(list)
        for document in (each for each in waiting if expected(each) in paid):
            for number in references(document.invoice.text):
                printed[expected(document), document.invoice.currency, number].append(document)
        known = {number for _, _, number in printed}
        for row in rows if printed else ():
            if not (shared := references(row.purpose) & known):
                continue
            # At a bank, a short number is as likely a postcode or a card's.
            numbers = (each for each in shared if row.role or len(each) > _POSTCODE)
            named = {each for number in numbers for each in printed.get((row.gross, row.currency, number), ())[:2]}
            if len(named) == 1 and not (found := named.pop()).events and abs(row.day - day_of(found)) <= LATE_BY_CARD:
                self._allocate(
                    row, [found], say("The amount agrees, and the invoice prints the number in the purpose.")
                )

    def by_amount(self) -> None:
        """A shop's name on a card payment can be anything. The sum and the week must then point to one pair only."""
        waiting = [each for each in self.documents if not each.events]
        waiting = [each for each in waiting if not (each.side is Side.SALE and each.party.name)]
        by_sum: dict[tuple[int, str], list[Transaction]] = defaultdict(list)
        for transaction in self.free() if waiting else ():
            for key in sums_of(transaction):
                by_sum[key].append(transaction)
        claims: dict[int, list[tuple[Transaction, Document]]] = defaultdict(list)
        for document in waiting:
            pool = by_sum.get((expected(document), document.invoice.currency), [])
            found = self._within(pool, document, SAME_WEEK) if document.side is not Side.SALE else []
            if not found and not document.party.name:
                found = self._within(pool, document, LATE_BY_CARD)
            if len(found) == 1:
                claims[found[0].number].append((found[0], document))
        for (transaction, document), *rivals in claims.values():
            if not rivals:
                self._allocate(transaction, [document], say("The amount and the date agree, and nothing else fits."))

    def _within(self, pool: list[Transaction], document: Document, late: timedelta) -> list[Transaction]:
        near = between(pool, day_of(document) - timedelta(3), day_of(document) + late)
        return [each for each in near if self._may_pay(each, document)] if len(near) <= MOST_CANDIDATES else []

    @cached_property
    def _plain(self) -> PlainCases:
        return PlainCases(self.books)

    def _may_pay(self, transaction: Transaction, document: Document) -> bool:
        name, party = transaction.counterparty, document.party.name
        plain = self._plain.certain(transaction)
        if unexplained(transaction) or (plain and plain.treatments != document.treatments):
            return False
        if not party or not name or is_mixed_seller(name):
            return True
        if not (transaction.role or is_card_payment(transaction, self.books)):
            return False
        if set(self.unpaid.directory.of(transaction)) - {key_of(document)}:
            return False
        # Subscriptions cost round sums, so a receipt of one proves nothing about a charge from elsewhere.
        akin = not {stem[:5] for stem in stems(name)}.isdisjoint(stem[:5] for stem in stems(party))
        return bool(transaction.gross % 100) or akin or document.tax_on_top or is_shop(name)

    def by_refunded_sale(self) -> None:
        for refund, sale in refunded_sales(self.books):
            if refund.verdict is None and refund.number not in self.books.matches and sale.number in self.paid:
                documents = self._refunded(refund, self.paid[sale.number])
                self._allocate(refund, documents, say("It refunds {sale}.", sale=sale.id))

    def clear_completed(self) -> None:
        """A shortfall or an excess that later payments make good needs no answer."""
        for paid in self.books.paid_by.values():
            transaction, documents = paid[0][1].transaction, [document for document, _ in paid]
            verdict = transaction.verdict
            differs = verdict and verdict.concern and verdict.concern.type is BlockerType.UNMATCHED_PAYMENTS
            if verdict and differs and all(not each.open or self.unpaid.is_set_off(each) for each in documents):
                transaction.verdict = structs.replace(verdict, concern=None)
