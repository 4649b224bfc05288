"""Which of a person's rules covers a transaction or a supplier's invoice."""

import re
from collections import defaultdict
from functools import cached_property

from voran.books.amounts import business_share
from voran.books.concerns import BlockerType, Concern
from voran.books.decisions import Decision, Rule
from voran.books.ledger import Basis, Books, Document, Transaction, Verdict
from voran.books.parties import party_key, same_party
from voran.books.plain import is_card_payment
from voran.readers.records import Role
from voran.text import say
from voran.vat.treatments import Side

_Ruling = tuple[Rule, Verdict]
_REFUND = re.compile(r"erstatt|r(?:ü|ue)ck|gutschrift|storn|retoure|refund|zuviel|guthaben", re.IGNORECASE)
_SHOP = re.compile(r"(?:Ihr Einkauf bei|Your purchase at) ([^,/]{3,40})", re.IGNORECASE)


def counterparty_of(transaction: Transaction) -> str:
    """The name that a rule goes by. Rows without one, such as charges, go by their IBAN or their words."""
    if transaction.counterparty or transaction.iban not in ("", transaction.account):
        return transaction.counterparty or transaction.iban
    letters = "".join(letter for letter in f"{transaction.kind} {transaction.purpose}" if not letter.isdigit())
    return " ".join(letters.split()) or transaction.account


def shop_of(transaction: Transaction) -> str:
    """Where a payment service is the counterparty, the shop that its purpose names."""
    found = _SHOP.search(transaction.purpose)
    return re.split(r" [0-9]{4}| [A-Z]REF", found[1])[0].strip() if found else ""


class Rules:
    """A rule with more conditions comes first; among equals, the newest. One for a whole account comes last."""

    def __init__(self, books: Books) -> None:
        self._books = books
        decisions = sorted(books.decisions.of(Rule), key=lambda each: (-_conditions(each.body), -each.number))
        rulings = [(decision.body, _verdict(decision)) for decision in decisions]
        self._rulings = [each for each in rulings if each[0].counterparty or each[0].purpose]
        self._for_accounts = [each for each in rulings if not (each[0].counterparty or each[0].purpose)]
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
        return self._as_refund(transaction, candidates)

    def for_its_account(self, transaction: Transaction) -> Verdict | None:
        """A rule for a whole account is meant for what is not plainly something else."""
        for rule, verdict in self._for_accounts:
            if rule.incoming in (None, transaction.cents > 0) and _meets(transaction, rule):
                return verdict
        return self._as_refund(transaction, self._for_accounts) if self._for_accounts else None

    def _as_refund(self, transaction: Transaction, candidates: list[_Ruling]) -> Verdict | None:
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
        """Money against a rule's direction must look like a refund, since a customer can be a supplier too."""
        if transaction.role is Role.REFUND or rule.amounts[0][0] in ("transfer", "tax-payment", "ignore"):
            return True
        usual = self._amounts[party_key(counterparty_of(transaction)), transaction.cents < 0]
        said = _REFUND.search(transaction.purpose) or is_card_payment(transaction, self._books)
        amount = abs(transaction.gross)
        return bool(rule.counterparty) and (amount in usual or (bool(said) and amount <= sum(usual)))

    @cached_property
    def _amounts(self) -> dict[tuple[str, bool], set[int]]:
        amounts: dict[tuple[str, bool], set[int]] = defaultdict(set)
        for transaction in self._books.transactions:
            amounts[party_key(counterparty_of(transaction)), transaction.cents > 0].add(abs(transaction.gross))
        return amounts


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
