"""Rows that are two sides of one movement: payouts, a card's settlement, and debits that came back."""

import re
from collections import defaultdict
from datetime import timedelta
from functools import lru_cache

from voran.books.concerns import BlockerType, Concern
from voran.books.decisions import Booking, Match
from voran.books.ledger import PROVIDERS, Account, Basis, Books, Transaction, Verdict
from voran.books.parties import fold, same_party
from voran.readers.records import Role
from voran.text import Text, say
from voran.vat.periods import between

_IN_TRANSIT = timedelta(7)
_RETURN_WINDOW = timedelta(56)  # a SEPA debit can be called back for eight weeks
_RETURN_FEE = 15_00
_PROVIDER = re.compile(
    r"\b(?:stripe|paypal|sumup|mollie|adyen|klarna|shopify|i?zettle|unzer|payone|gocardless|amazon payments|etsy"
    r"|ebay|digistore24|copecart|paddle)\b"
)
_RETURN = re.compile(
    r"r(?:ü|ue)ck(?:lastschr|belast|buch|(?:ü|ue)berw)|retoure|ls r(?:ü|ue)ck|returned|reversal", re.IGNORECASE
)
_SETTLEMENT = re.compile(
    r"kreditkarte|karten ?abr|\bkk ?abr|ausgleich|abrechnung|lastschrift|einzug|(?:ue|u)berweisung|zahlung erhalten"
    r"|payment received|american express|\bamex\b|visa|mastercard"
)
_CARD_BILL = re.compile(
    r"kreditkarten?.?abr|eigene kreditkarte|\bkk.?abr|(?:visa|mastercard).?abrechnung", re.IGNORECASE
)


@lru_cache(maxsize=65536)
def provider_named(name: str) -> str:
    found = _PROVIDER.search(fold(name))
    return found[0] if found else ""


def pair_transfers(books: Books) -> None:
    at_banks = [account for account in books.accounts.values() if not account.provider]
    for account in books.accounts.values():
        if account.provider:
            _reconcile_provider(account, at_banks)
        elif account.card:
            _settle_card(account, [each for each in at_banks if not each.card])
    decided = {booking.subject for booking in books.decisions.bodies(Booking)}
    decided |= {match.transaction for match in books.decisions.bodies(Match) if not match.documents}
    for account in at_banks:
        _cancel_returns(account, decided)


def unexplained(transaction: Transaction) -> Verdict | None:
    """A sum that stands for many payments, which only another file can show."""
    if transaction.cents > 0 and not transaction.role and (provider := provider_named(transaction.counterparty)):
        if provider in PROVIDERS:
            reason = say("This payout hides sales and fees. Import the provider's report for these weeks.")
            command = "voran import REPORT.csv"
        else:
            reason = say(
                "This payout hides sales and fees. Import their invoices or enter them, then book it as a transfer."
            )
            command = f"voran book {transaction.id} transfer"
        return Verdict(Basis.OPEN, reason, concern=Concern(BlockerType.UNRECONCILED_PAYOUTS, reason, command=command))
    if transaction.cents < 0 and _CARD_BILL.search(
        f"{transaction.kind} {transaction.counterparty} {transaction.purpose}"
    ):
        reason = say("This settles a credit card. Import the card's statement, which shows what was bought.")
        concern = Concern(BlockerType.UNCATEGORIZED_TRANSACTIONS, reason, command="voran import CARD_STATEMENT.csv")
        return Verdict(Basis.OPEN, reason, concern=concern)
    return None


def _transfer(reason: Text) -> Verdict:
    return Verdict(Basis.PLAIN, reason, (("transfer", None),))


def _pair(first: Transaction, second: Transaction) -> None:
    first.verdict = _transfer(say("The other side is {other}.", other=second.id))
    second.verdict = _transfer(say("The other side is {other}.", other=first.id))


def _nearest(rows: list[Transaction], to: Transaction) -> Transaction | None:
    free = (row for row in between(rows, to.day - _IN_TRANSIT, to.day + _IN_TRANSIT) if row.verdict is None)
    return min(free, key=lambda row: abs(row.day - to.day), default=None)


def _reconcile_provider(account: Account, banks: list[Account]) -> None:
    provider = account.exports[0].statement.format
    transfers: dict[int, list[Transaction]] = defaultdict(list)
    for row in account.transactions:
        if row.role is Role.TRANSFER:
            transfers[-row.gross].append(row)
    at_bank = [row for bank in banks for row in bank.transactions if provider_named(row.counterparty) == provider]
    earned = [row for row in account.transactions if row.role is not Role.TRANSFER and row.currency == "EUR"]
    available, counted = 0, 0
    for row in sorted(at_bank, key=lambda row: row.day):
        if other := _nearest(transfers.get(row.cents, []), row):
            _pair(row, other)
        elif not transfers and row.cents > 0:
            # Stripe's balance report lists no payouts, so it must have earned what was paid out.
            while counted < len(earned) and earned[counted].day <= row.day:
                available, counted = available + earned[counted].cents, counted + 1
            if row.cents <= available:
                available -= row.cents
                row.verdict = _transfer(say("The report of {account} covers this payout.", account=account.key))


def _settle_card(card: Account, banks: list[Account]) -> None:
    credits: dict[int, list[Transaction]] = defaultdict(list)
    for row in card.transactions:
        if row.cents > 0:
            credits[row.cents].append(row)
    # Some card statements leave out the settlement, which is then their sum.
    sums = {-sum(row.cents for row in export.rows): export.rows[-1].day for export in card.exports if export.rows}
    for row in (row for bank in banks for row in bank.transactions if row.cents < 0 and row.verdict is None):
        other = _nearest(credits.get(-row.cents, []), row)
        if other and any(
            _SETTLEMENT.search(fold(f"{each.kind} {each.counterparty} {each.purpose}")) for each in (row, other)
        ):
            _pair(row, other)
        elif -row.cents in sums and 0 <= (row.day - sums[-row.cents]).days <= 45:
            del sums[-row.cents]
            row.verdict = _transfer(say("It settles the statement of the card {account}.", account=card.key))


def _cancel_returns(account: Account, decided: set[str]) -> None:
    """A debit that came back was never a payment, so its invoice is open again."""
    return_kinds = {kind for kind in {row.kind for row in account.transactions} if _RETURN.search(kind)}
    for row in account.transactions:
        marked = row.kind in return_kinds or (row.detail and row.detail.returned) or _RETURN.match(row.purpose)
        if not marked or row.verdict or row.id in decided:
            continue
        earlier = [
            each
            for each in between(account.transactions, row.day - _RETURN_WINDOW, row.day)
            if _is_undone_by(each, row)
        ]
        if original := min(reversed(earlier), key=lambda each: abs(each.cents + row.cents), default=None):
            for each, other in ((row, original), (original, row)):
                reason = say("This and {other} cancel each other: the payment came back.", other=other.id)
                each.verdict = Verdict(Basis.PLAIN, reason, (("ignore", None),))


def _is_undone_by(original: Transaction, returned: Transaction) -> bool:
    # The bank adds its fee to what it takes back.
    if (
        original.verdict
        or original.cents * returned.cents >= 0
        or not 0 <= -(original.cents + returned.cents) <= _RETURN_FEE
    ):
        return False
    return original.iban == returned.iban != "" or same_party(original.counterparty, returned.counterparty)
