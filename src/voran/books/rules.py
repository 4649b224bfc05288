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
    return " ".join(re.sub(r"\d", "", f"{transaction.kind} {transaction.purpose}").split()) or transaction.account


def shop_of(transaction: Transaction) -> str:
    """Where a payment service is the counterparty, the shop that its purpose names."""
    found = _SHOP.search(transaction.purpose)
    return re.split(r" [0-9]{4}| [A-Z]REF", found[1])[0].strip() if found else ""


class Rules:
    """A rule with more conditions comes first; among equals, the newest. One for a whole account comes last."""

    def __init__(self, books: Books) -> None:
        self._books = books
        self._by_name: dict[str, list[_Ruling]] = {}
        self._by_name_alone: dict[tuple[str, bool], Verdict] = {}

    @cached_property
    def _rulings(self) -> list[_Ruling]:
        decisions = sorted(self._books.decisions.of(Rule), key=lambda each: (-_conditions(each.body), -each.number))
        return [(decision.body, _verdict(decision)) for decision in decisions]

    @cached_property
    def _for_accounts(self) -> list[_Ruling]:
        return [(rule, verdict) for rule, verdict in self._rulings if not (rule.counterparty or rule.purpose)]

    @cached_property
    def _for_documents(self) -> list[_Ruling]:
        return [each for each in self._rulings if each[0].business < 100 or each[1].treatments == ["private"]]

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        """In `_rulings`, by the counterparty's key, which is empty for a rule that goes by the purpose."""
        places: dict[str, list[int]] = defaultdict(list)
        for place, (rule, _) in enumerate(self._rulings):
            if rule.counterparty or rule.purpose:
                places[party_key(rule.counterparty)].append(place)
        return places

    def verdict_for(self, transaction: Transaction) -> Verdict | None:
        name, incoming = transaction.counterparty, transaction.cents > 0
        if found := self._by_name_alone.get((name, incoming)):
            return found
        candidates = self._candidates(counterparty_of(transaction)) if self._places else []
        for place, (rule, verdict) in enumerate(candidates):
            if rule.incoming in (None, incoming) and _meets(transaction, rule):
                if name and place == 0 and rule.counterparty and _conditions(rule) == 1:
                    self._by_name_alone[name, incoming] = verdict
                return verdict
        return self._as_refund(transaction, candidates)

    def for_its_account(self, transaction: Transaction) -> Verdict | None:
        """A rule for a whole account is meant for what is not plainly something else."""
        for rule, verdict in self._for_accounts:
            if rule.incoming in (None, transaction.cents > 0) and _meets(transaction, rule):
                return verdict
        return self._as_refund(transaction, self._for_accounts)

    def _as_refund(self, transaction: Transaction, candidates: list[_Ruling]) -> Verdict | None:
        for rule, verdict in candidates:
            if _meets(transaction, rule) and self._refunds(transaction, rule):
                return verdict
        return None

    def apply_to(self, document: Document) -> None:
        """An invoice outranks a rule's treatment, but only the owner knows what is private."""
        if document.side is not Side.PURCHASE or document.decision or document.is_neutral:
            return
        if not (found := next((each for each in self._for_documents if _covers(document, each[0])), None)):
            return
        percent, number = found[0].business, found[1].decision
        if percent < 100:
            document.parts = business_share(document.parts, percent)
            document.business, document.decision = percent, number
            document.reason = say("By rule {rule}, {percent} % is business.", rule=number, percent=percent)
        else:
            reason = say("Rule {rule} calls payments to this seller private.", rule=number)
            document.concerns.append(Concern(BlockerType.VAT_CONFLICT, reason))

    def _candidates(self, name: str) -> list[_Ruling]:
        if name not in self._by_name:
            places = {*self._places.get(party_key(name), ()), *self._places.get("", ())}
            self._by_name[name] = [self._rulings[place] for place in sorted(places)]
        return self._by_name[name]

    def _refunds(self, transaction: Transaction, rule: Rule) -> bool:
        """Money against a rule's direction must look like a refund, since a customer can be a supplier too."""
        if transaction.role is Role.REFUND or rule.amounts[0][0] in ("transfer", "tax-payment", "ignore"):
            return True
        if not rule.counterparty:
            return False
        usual, total = self._amounts.get((party_key(counterparty_of(transaction)), transaction.cents < 0), (set(), 0))
        said = _REFUND.search(transaction.purpose) or is_card_payment(transaction, self._books)
        amount = abs(transaction.gross)
        return amount in usual or (bool(said) and amount <= total)

    @cached_property
    def _amounts(self) -> dict[tuple[str, bool], tuple[set[int], int]]:
        """Of each party and direction, the different amounts and their sum."""
        amounts: dict[tuple[str, bool], set[int]] = defaultdict(set)
        for transaction in self._books.transactions:
            amounts[party_key(counterparty_of(transaction)), transaction.cents > 0].add(abs(transaction.gross))
        return {key: (found, sum(found)) for key, found in amounts.items()}


def _conditions(rule: Rule) -> int:
    given = (rule.counterparty, rule.purpose, rule.account, rule.country, rule.least, rule.most, rule.since)
    return len(given) - given.count(None) - given.count("")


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
