"""Rows that are two sides of one movement: payouts, a card's settlement, and debits that came back."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, timedelta
from functools import lru_cache

from voran.books.concerns import BlockerType, Concern
from voran.books.ledger import PROVIDERS, Account, Basis, Books, Transaction, Verdict
from voran.books.parties import fold, party_key
from voran.books.plain import is_card_payment
from voran.readers.records import Role
from voran.text import Text, say
from voran.vat.periods import BY_DAY, between

_IN_TRANSIT = timedelta(7)
_CARD_TERM = timedelta(45)
_RETURN_WINDOW = timedelta(56)  # a SEPA debit can be called back for eight weeks
_RETURN_FEE = 15_00
_PROVIDER = re.compile(
    r"\b(?:stripe|paypal|sumup|mollie|adyen|klarna|shopify|i?zettle|unzer|payone|gocardless|amazon payments|etsy"
    r"|ebay|digistore24|copecart|paddle)\b"
)
_RETURN_KIND = re.compile(
    r"r(?:ü|ue)ck(?:lastschr|belast|buch|(?:ü|ue)berw)|retoure|ls r(?:ü|ue)ck|returned|reversal", re.IGNORECASE
)
# In a purpose, "Retoure" and "Rücküberweisung" are as often a refund.
_RETURN = re.compile(
    r"r(?:ü|ue)ck(?:lastschr|belast)|ls r(?:ü|ue)ck|retoure sepa|returned (?:direct|pay)", re.IGNORECASE
)
_PURCHASE_REFUND = re.compile(r"erstattung|refund|ihr einkauf bei", re.IGNORECASE)
_SETTLEMENT = re.compile(
    r"ausgleich|abrechnung|lastschrift|einzug|(?:ue|u)berweisung|zahlung erhalten|payment received"
)
_CARD_ISSUER = re.compile(r"kreditkarte|karten ?abr|\bkk ?abr|american express|\bamex\b|(?:visa|mastercard) ?abr")
_CARD_BILL = re.compile(r"kreditkarten?.?abr|eigene kreditkarte|\bkk.?abr|(?:visa|mastercard).?abrechnung")

_HIDES_SALES = say("This payout hides sales and fees. Import the provider's report for these weeks.")
_REPORT_MISSING = Verdict(
    Basis.OPEN,
    _HIDES_SALES,
    concern=Concern(BlockerType.UNRECONCILED_PAYOUTS, _HIDES_SALES, command="voran import REPORT.csv"),
)


@lru_cache(maxsize=65536)
def provider_named(name: str) -> str:
    found = _PROVIDER.search(fold(name))
    return found[0] if found else ""


def provider_of(transaction: Transaction) -> str:
    """Where the counterparty is missing or the shop's own name, the purpose opens with the provider."""
    opening = transaction.purpose[:20].lower()
    return provider_named(transaction.counterparty) or next(filter(opening.startswith, PROVIDERS), "")


def pair_transfers(books: Books) -> None:
    at_banks = [account for account in books.accounts.values() if not account.provider]
    for account in books.accounts.values():
        if account.provider:
            _reconcile_provider(account, at_banks)
        elif account.card:
            _settle_card(account, [each for each in at_banks if not each.card])
    for account in at_banks:
        _cancel_returns(books, account)


def refunded_sales(books: Books) -> Iterator[tuple[Transaction, Transaction]]:
    """Each refund in a provider's report with the sale that it names, which may stand in another report."""
    for account in (each for each in books.accounts.values() if each.provider):
        sales = {
            name: row
            for row in account.transactions
            if row.detail and row.role is Role.SALE
            for name in (row.detail.related, row.reference)
            if name
        }
        for row in account.transactions:
            if row.detail and row.role is Role.REFUND and (sale := sales.get(row.detail.related)):
                yield row, sale


def unexplained(transaction: Transaction) -> Verdict | None:
    """A sum that stands for many payments, which only another file can show."""
    if transaction.cents > 0 and not transaction.role and (provider := provider_of(transaction)):
        if _PURCHASE_REFUND.search(transaction.purpose):
            return None
        if provider in PROVIDERS:
            return _REPORT_MISSING
        reason = say(
            "This payout hides sales and fees. Import their invoices or enter them, then book it as a transfer."
        )
        command = f"voran book {transaction.id} transfer"
        return Verdict(Basis.OPEN, reason, concern=Concern(BlockerType.UNRECONCILED_PAYOUTS, reason, command=command))
    if transaction.cents < 0 and _is_card_bill(transaction):
        reason = say("This settles a credit card. Import the card's statement, which shows what was bought.")
        concern = Concern(BlockerType.UNCATEGORIZED_TRANSACTIONS, reason, command="voran import CARD_STATEMENT.csv")
        return Verdict(Basis.OPEN, reason, concern=concern)
    return None


def _is_card_bill(transaction: Transaction) -> bool:
    return bool(_CARD_BILL.search(f"{transaction.kind} {transaction.counterparty} {transaction.purpose}".lower()))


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
    # Stripe's list of payouts comes apart from its sales, and so proves nothing about them.
    proving = (
        export
        for export in account.exports
        if provider != "stripe" or any(row.role is not Role.TRANSFER for row in export.rows)
    )
    listed = {(row.day, row.cents) for export in proving for row in export.rows if row.role is Role.TRANSFER}
    transfers: dict[int, list[Transaction]] = defaultdict(list)
    for row in account.transactions:
        if row.role is Role.TRANSFER and (row.day, row.cents) in listed:
            transfers[-row.gross].append(row)
    at_bank = [row for bank in banks for row in bank.transactions if provider_of(row) == provider]
    earned = [row for row in account.transactions if row.role is not Role.TRANSFER and row.currency == "EUR"]
    available, counted = 0, 0
    for row in sorted(at_bank, key=BY_DAY):
        while counted < len(earned) and earned[counted].day <= row.day:
            available, counted = available + earned[counted].cents, counted + 1
        if other := _nearest(transfers.get(row.cents, []), row):
            _pair(row, other)
            available = max(0, available - row.cents)
        elif 0 < row.cents <= available and (provider == "stripe" or not listed):
            # Stripe's balance report lists no payouts, so it must have earned what was paid out.
            available -= row.cents
            row.verdict = _transfer(say("The report of {account} covers this payout.", account=account.key))


def _settle_card(card: Account, banks: list[Account]) -> None:
    credits: dict[int, list[Transaction]] = defaultdict(list)
    for row in card.transactions:
        if row.cents > 0:
            credits[row.cents].append(row)
    # Some card statements leave out the settlement, which is then their sum. One that came twice is settled once.
    unsettled: dict[int, set[date]] = defaultdict(set)
    for export in (each for each in card.exports if each.rows):
        unsettled[sum(row.cents for row in export.rows)].add(export.rows[-1].day)
    for row in (row for bank in banks for row in bank.transactions if row.cents < 0 and row.verdict is None):
        other = _nearest(credits.get(-row.cents, []), row)
        if other and (
            _SETTLEMENT.search(_words(other)) or _CARD_ISSUER.search(_words(other)) or _CARD_ISSUER.search(_words(row))
        ):
            _pair(row, other)
        elif ends := [day for day in unsettled.get(row.cents, ()) if day <= row.day <= day + _CARD_TERM]:
            unsettled[row.cents].remove(min(ends))
            row.verdict = _transfer(say("It settles the statement of the card {account}.", account=card.key))


def _words(row: Transaction) -> str:
    return fold(f"{row.kind} {row.counterparty} {row.purpose}")


def _cancel_returns(books: Books, account: Account) -> None:
    """A debit that came back was never a payment, whatever it was booked as, so its invoice is open again."""
    kinds = {kind for kind in {row.kind for row in account.transactions} if _RETURN_KIND.search(kind)}
    returns = [
        row
        for row in account.transactions
        if row.kind in kinds or (row.detail and row.detail.returned) or _RETURN.match(row.purpose)
    ]
    by_party = _rows_of(account, {key for row in returns for key in _party_keys(row)}) if returns else {}
    for row in returns:
        refund = row.cents > 0 and is_card_payment(row, books) and not (row.detail and row.detail.returned)
        if row.verdict or row.number in books.bookings or row.number in books.matches or refund:
            continue
        earlier = (
            each for key in _party_keys(row) for each in between(by_party[key], row.day - _RETURN_WINDOW, row.day)
        )
        undone = (each for each in earlier if _is_undone_by(each, row))
        if original := min(undone, key=lambda each: (abs(each.cents + row.cents), row.day - each.day), default=None):
            for each, other in ((row, original), (original, row)):
                reason = say("This and {other} cancel each other: the payment came back.", other=other.id)
                each.verdict = Verdict(Basis.PLAIN, reason, (("ignore", None),), returned=True)


def _rows_of(account: Account, keys: set[str]) -> dict[str, list[Transaction]]:
    names = {name for name in {row.counterparty for row in account.transactions} if _name_key(name) in keys}
    found: dict[str, list[Transaction]] = defaultdict(list)
    for row in account.transactions:
        if row.counterparty in names or row.iban in keys:
            for key in _party_keys(row):
                found[key].append(row)
    return found


def _party_keys(row: Transaction) -> list[str]:
    return [key for key in (row.iban if row.iban != row.account else "", _name_key(row.counterparty)) if key]


def _name_key(name: str) -> str:
    return party_key(name)[:20]


def _is_undone_by(original: Transaction, returned: Transaction) -> bool:
    # The bank adds its fee to what it takes back.
    fee = -(original.cents + returned.cents)
    return not original.verdict and original.cents * returned.cents < 0 and 0 <= fee <= _RETURN_FEE
