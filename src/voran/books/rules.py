"""Which of a person's rules covers a transaction or a supplier's invoice."""

from collections import defaultdict
from functools import cached_property

from voran.books.amounts import business_share
from voran.books.concerns import BlockerType, Concern
from voran.books.decisions import Decision, Rule
from voran.books.ledger import Basis, Books, Document, Transaction, Verdict
from voran.books.parties import party_key, same_party
from voran.readers.records import Role
from voran.text import say
from voran.vat.treatments import TREATMENTS, Side

_Ruling = tuple[Rule, Verdict]


def counterparty_of(transaction: Transaction) -> str:
    """The name that a rule goes by. Rows without one, such as charges, go by their IBAN or their words."""
    if transaction.counterparty or transaction.iban:
        return transaction.counterparty or transaction.iban
    letters = "".join(letter for letter in f"{transaction.kind} {transaction.purpose}" if not letter.isdigit())
    return " ".join(letters.split()) or transaction.account


class Rules:
    """A rule with more conditions comes first; among equals, the newest."""

    def __init__(self, books: Books) -> None:
        self._books = books
        decisions = sorted(books.decisions.of(Rule), key=lambda each: (-_conditions(each.body), -each.number))
        self._rulings = [(decision.body, _verdict(decision)) for decision in decisions]
        self._by_party: dict[str, list[int]] = defaultdict(list)
        for index, (rule, _) in enumerate(self._rulings):
            self._by_party[party_key(rule.counterparty)].append(index)
        self._by_name: dict[str, list[_Ruling]] = {}
        self._plain: dict[tuple[str, bool], Verdict] = {}

    def verdict_for(self, transaction: Transaction) -> Verdict | None:
        incoming = transaction.cents > 0
        if found := self._plain.get((transaction.counterparty, incoming)):
            return found
        if not self._rulings:
            return None
        candidates = self._candidates(counterparty_of(transaction))
        for rule, verdict in candidates:
            if rule.incoming in (None, incoming) and _meets(transaction, rule):
                if (
                    rule is candidates[0][0]
                    and _conditions(rule) == 1
                    and rule.counterparty
                    and transaction.counterparty
                ):
                    self._plain[transaction.counterparty, incoming] = verdict
                return verdict
        refunds = (each for rule, each in candidates if _meets(transaction, rule) and self._refunds(transaction, rule))
        return next(refunds, None)

    def apply_to(self, document: Document) -> None:
        """An invoice outranks a rule's treatment, but only the owner knows what is private."""
        if not self._rulings or document.side is not Side.PURCHASE or document.decision or document.is_neutral:
            return
        for rule, verdict in self._rulings:
            if (rule.business < 100 or verdict.treatments == ["private"]) and _covers(document, rule):
                if rule.business < 100:
                    document.parts = business_share(document.parts, rule.business)
                    document.business, document.decision = rule.business, verdict.decision
                    document.reason = say(
                        "By rule {rule}, {percent} % is business.", rule=verdict.decision, percent=rule.business
                    )
                else:
                    reason = say("Rule {rule} calls payments to this seller private.", rule=verdict.decision)
                    document.concerns.append(Concern(BlockerType.VAT_CONFLICT, reason))
                return

    def _candidates(self, name: str) -> list[_Ruling]:
        if name not in self._by_name:
            indexes = {*self._by_party.get(party_key(name), ()), *self._by_party.get("", ())}
            self._by_name[name] = [self._rulings[index] for index in sorted(indexes)]
        return self._by_name[name]

    def _refunds(self, transaction: Transaction, rule: Rule) -> bool:
        """Money against a rule's direction is a refund only if that much has gone the usual way."""
        if transaction.role is Role.REFUND or all(TREATMENTS[name].side is Side.NEUTRAL for name, _ in rule.amounts):
            return rule.amounts[0][0] != "no-vat" or self._within_turnover(transaction)
        return bool(rule.counterparty) and self._within_turnover(transaction)

    def _within_turnover(self, transaction: Transaction) -> bool:
        usual = self._turnover[party_key(counterparty_of(transaction)), transaction.cents < 0]
        return abs(transaction.gross) <= usual

    @cached_property
    def _turnover(self) -> dict[tuple[str, bool], int]:
        turnover: dict[tuple[str, bool], int] = defaultdict(int)
        for transaction in self._books.transactions:
            turnover[party_key(counterparty_of(transaction)), transaction.cents > 0] += abs(transaction.gross)
        return turnover


def _conditions(rule: Rule) -> int:
    given = (rule.counterparty, rule.purpose, rule.account, rule.country, rule.least, rule.most, rule.since)
    return sum(condition not in (None, "") for condition in given)


def _verdict(decision: Decision[Rule]) -> Verdict:
    reason = say("By rule {rule}.", rule=decision.number)
    return Verdict(
        Basis.RULE, reason, decision.body.amounts, decision.number, decision.body.business, vat_id=decision.body.vat_id
    )


def _meets(transaction: Transaction, rule: Rule) -> bool:
    country = transaction.detail.country if transaction.detail else ""
    if rule.country:
        if rule.country != (country or transaction.iban[:2]):
            return False
    elif not rule.counterparty and country not in ("", "DE") and transaction.role in (Role.SALE, Role.REFUND):
        # A rule for a whole shop says nothing about its buyers abroad.
        return False
    if not rule.counterparty and not rule.purpose and transaction.role not in (None, Role.SALE, Role.REFUND):
        return False
    return (
        rule.account in ("", transaction.account)
        and rule.purpose.casefold() in transaction.purpose.casefold()
        and (rule.since is None or transaction.day >= rule.since)
        and _within(transaction.gross, rule)
    )


def _covers(document: Document, rule: Rule) -> bool:
    day = document.invoice.supplied or document.invoice.issued
    purpose = rule.purpose.casefold() in document.invoice.text.casefold()
    party = same_party(rule.counterparty, document.party.name) if rule.counterparty else bool(rule.purpose)
    return party and purpose and not (rule.since and day and day < rule.since) and _within(document.gross, rule)


def _within(cents: int, rule: Rule) -> bool:
    return (rule.least is None or abs(cents) >= rule.least) and (rule.most is None or abs(cents) <= rule.most)
