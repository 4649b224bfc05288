"""From overlapping exports to accounts in which each payment stands once."""

import re
import zlib
from collections import defaultdict
from collections.abc import Sequence
from datetime import date

from msgspec import structs

from voran.books.decisions import AccountUse, AssignFile, Booking, Match
from voran.books.ledger import PROVIDERS, Account, Books, Export, Transaction, is_iban
from voran.books.repeats import payments, sightings
from voran.readers.records import Statement
from voran.vat.periods import BY_DAY

# Of two exports that show one payment, the richer gives the text.
_RICHNESS = {"camt": 0, "csv": 1, "xlsx": 1}
_UNNAMED = "~"
_ROWS_TO_RECOGNISE_AN_ACCOUNT = 3


def gather(books: Books) -> None:
    assigned = {each.sha256: each.account for each in books.decisions.bodies(AssignFile)}
    exports: dict[str, list[Export]] = defaultdict(list)
    for export in books.exports:
        exports[assigned.get(export.sha256) or _key(export.statement)].append(export)
    _join_unnamed(exports)
    uses = {use.account: use for use in books.decisions.bodies(AccountUse)}
    decided = {booking.subject for booking in books.decisions.bodies(Booking)}
    decided |= {match.transaction for match in books.decisions.bodies(Match)}
    for key in sorted(exports):
        exports[key].sort(key=lambda export: (_RICHNESS.get(export.statement.format, 2), export.sha256))
        use = uses.get(key, AccountUse(account=key))
        account = Account(key=key, exports=exports[key], private=use.private, opened=use.opened, closed=use.closed)
        account.transactions = _distinct(account, books.repeats, decided)
        for transaction in account.transactions:
            transaction.account = key
        books.accounts[key] = account
        books.transactions += account.transactions
    if len(books.accounts) > 1:
        books.transactions.sort(key=BY_DAY)


def _key(statement: Statement) -> str:
    """Many banks call an account "Hauptkonto" or nothing at all, so such a key also tells the layout."""
    if statement.format in PROVIDERS or re.search("[0-9]{4}", statement.account):
        return statement.account
    return f"{statement.account or 'bank'}{_UNNAMED}{zlib.crc32(statement.layout.encode()) % 0x10000:04x}"


def _join_unnamed(exports: dict[str, list[Export]]) -> None:
    """An export that names no IBAN belongs to the account that shows the same payments on the same days."""
    if len(exports) < 2 or all(map(is_iban, exports)):
        return
    shown = {key: {(row.day, row.cents) for each in exports[key] for row in each.rows} for key in sorted(exports)}
    for key in [key for key in shown if not is_iban(key)]:
        if twin := next((other for other in shown if other != key and _same(shown[key], shown[other])), None):
            exports[twin] += exports.pop(key)
            shown[twin] |= shown.pop(key)


def _same(first: set[tuple[date, int]], second: set[tuple[date, int]]) -> bool:
    if len(shared := first & second) < _ROWS_TO_RECOGNISE_AN_ACCOUNT:
        return False
    start, end = max(min(first)[0], min(second)[0]), min(max(first)[0], max(second)[0])
    # The first and last day may be cut anywhere.
    return len({cents for _, cents in shared}) > 1 and not any(start < day < end for day, _ in first ^ second)


def _distinct(account: Account, repeats: dict[int, Transaction], decided: set[str]) -> list[Transaction]:
    """Each payment once and by day, under the number that it had first, which is the one that answers name."""
    first_items = _first_item_numbers(account.exports)
    rows: list[Transaction] = []
    for seen in sightings(account.exports).values():
        if len(seen) == 1:
            rows += seen[0].rows
            continue
        for group in payments(seen, named=_UNNAMED not in account.key):
            best = group[0]
            if best.number in first_items:
                _merge_batch(group, first_items, decided)
            for row in group:
                repeats[row.number] = best
                best.number = min(best.number, row.number)
            rows.append(best)
    return [each for row in rows for each in _split(row, first_items, decided)] if first_items else rows


def _merge_batch(group: Sequence[Transaction], first_items: dict[int, int], decided: set[str]) -> None:
    """Files what is known of a repeated batch under the number that it will keep."""
    oldest = min(group, key=lambda row: row.number)
    first_items[oldest.number] = min(first_items[row.number] for row in group if row.number in first_items)
    if any(row.id in decided for row in group):
        decided.add(oldest.id)


def _first_item_numbers(exports: list[Export]) -> dict[int, int]:
    """For each batch's number, that of its first single payment. Those are numbered after the statement's rows."""
    found = {}
    for export in exports:
        sizes = {row.number: len(row.detail.items) for row in export.rows if row.detail and row.detail.items}
        first = max(row.number for row in export.rows) + 1 if sizes else 0
        for number in sorted(sizes):
            found[number] = first
            first += sizes[number]
    return found


def _split(row: Transaction, first_items: dict[int, int], decided: set[str]) -> list[Transaction]:
    """A batch stays whole where a person has decided on it as a whole."""
    if not (row.detail and row.detail.items) or row.id in decided:
        return [row]
    return [
        Transaction(**structs.asdict(item), number=number, sha256=row.sha256)
        for number, item in enumerate(row.detail.items, first_items[row.number])
    ]
