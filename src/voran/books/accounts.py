"""From overlapping exports to accounts in which each payment stands once."""

import re
import zlib
from collections import Counter, defaultdict
from datetime import date

from msgspec import structs

from voran.books.decisions import AccountUse, AssignFile, Booking, Match
from voran.books.ledger import PROVIDERS, Account, Books, Export, Transaction
from voran.books.parties import party_key
from voran.readers.records import Statement
from voran.vat.periods import BY_DAY

# Of two exports that show one payment, the richer gives the text.
_RICHNESS = {"camt": 0, "csv": 1, "xlsx": 1}
_UNNAMED = "~"
_ROWS_TO_RECOGNISE_AN_ACCOUNT = 3


def is_iban(account: str) -> bool:
    return bool(re.fullmatch(r"[A-Z]{2}[0-9]{2}[0-9A-Z]{11,30}", account))


def gather(books: Books) -> None:
    assigned = {each.sha256: each.account for each in books.decisions.bodies(AssignFile)}
    exports: dict[str, list[Export]] = defaultdict(list)
    for export in books.exports:
        export.rows.sort(key=BY_DAY)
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
    books.transactions.sort(key=BY_DAY)


def _key(statement: Statement) -> str:
    """Many banks call an account "Hauptkonto" or nothing at all, so such a key also tells the layout."""
    if statement.format in PROVIDERS or re.search("[0-9]{4}", statement.account):
        return statement.account
    return f"{statement.account or 'bank'}{_UNNAMED}{zlib.crc32(statement.layout.encode()) % 0x10000:04x}"


def _join_unnamed(exports: dict[str, list[Export]]) -> None:
    """An export that names no IBAN belongs to the account that shows the same payments on the same days."""
    for key in sorted(exports):
        if is_iban(key):
            continue
        twin = next((other for other in sorted(exports) if other != key and _same(exports[key], exports[other])), None)
        if twin:
            exports[twin] += exports.pop(key)


def _same(ours: list[Export], theirs: list[Export]) -> bool:
    first, second = ({(row.day, row.cents) for export in side for row in export.rows} for side in (ours, theirs))
    if len(shared := first & second) < _ROWS_TO_RECOGNISE_AN_ACCOUNT:
        return False
    start, end = max(min(first)[0], min(second)[0]), min(max(first)[0], max(second)[0])
    # The first and last day may be cut anywhere.
    return len({cents for _, cents in shared}) > 1 and not any(start < day < end for day, _ in first ^ second)


def _distinct(account: Account, repeats: dict[int, Transaction], decided: set[str]) -> list[Transaction]:
    exports = account.exports
    seen = Counter(day for export in exports for day in {row.day for row in export.rows})
    shared = {day for day, count in seen.items() if count > 1}
    rows = [row for export in exports for row in export.rows if row.day not in shared]
    alike: dict[tuple[date, int, str], dict[int, list[Transaction]]] = defaultdict(lambda: defaultdict(list))
    for index, export in enumerate(exports if shared else ()):
        for row in export.rows:
            if row.day in shared:
                alike[row.day, row.cents, row.currency][index].append(row)
    first_item = _first_item_numbers(exports)
    for sightings in alike.values():
        for group in _payments(exports, sightings, named=_UNNAMED not in account.key):
            best = group[0]
            repeats.update({row.number: best for row in group})
            was_decided = any(row.id in decided for row in group)
            best.number = min(row.number for row in group)
            if was_decided:
                decided.add(best.id)
            if id(best) in first_item:
                # The first export's numbers are those that a person's answers name.
                first_item[id(best)] = min(first_item[id(row)] for row in group if id(row) in first_item)
            rows.append(best)
    if first_item:
        rows = [each for row in rows for each in _split(row, first_item.get(id(row)), decided)]
    return sorted(rows, key=BY_DAY)


def _payments(
    exports: list[Export], sightings: dict[int, list[Transaction]], *, named: bool
) -> list[list[Transaction]]:
    """Groups the rows of one day and amount by payment. Two rows of one file are always two payments."""
    groups: list[dict[int, Transaction]] = []
    for index, rows in sightings.items():
        for signature in (_reference, _text, _party):
            waiting: dict[str, list[dict[int, Transaction]]] = defaultdict(list)
            for group in groups:
                if index not in group:
                    waiting[signature(next(iter(group.values())))].append(group)
            for row in rows:
                candidates = waiting[signature(row)] if signature(row) else []
                exact = signature is _reference
                if candidates and _may_join(exports, candidates[-1], index, row, exact, signature is _text, named):
                    candidates.pop()[index] = row
            placed = {id(group[index]) for group in groups if index in group}
            rows = [row for row in rows if id(row) not in placed]
        free = [group for group in groups if index not in group]
        for row in rows:
            if free and _may_join(exports, free[-1], index, row, False, False, named):
                free.pop()[index] = row
            else:
                groups.append({index: row})
    return [list(group.values()) for group in groups]


def _may_join(
    exports: list[Export],
    group: dict[int, Transaction],
    index: int,
    row: Transaction,
    same_reference: bool,
    same_text: bool,
    named: bool,
) -> bool:
    """Formats word a payment differently. Within one layout, other words mean another payment."""
    for other_index, other in group.items():
        ours, theirs = exports[index], exports[other_index]
        if same_reference or ours.statement.layout != theirs.statement.layout:
            continue
        if row.reference and other.reference:
            return False
        whole_day = all(each.rows[0].day < row.day < each.rows[-1].day for each in (ours, theirs))
        if not same_text and not (named and whole_day):
            return False
    return True


def _reference(row: Transaction) -> str:
    return row.reference


def _text(row: Transaction) -> str:
    # ASCII only, since a spreadsheet may have mangled the umlauts.
    return "=" + re.sub("[^0-9a-z]", "", f"{row.iban}{row.counterparty}{row.purpose}".lower())


def _party(row: Transaction) -> str:
    return party_key(row.counterparty)[:12]


def _first_item_numbers(exports: list[Export]) -> dict[int, int]:
    """A batch's single payments are numbered after the statement's rows."""
    found = {}
    for export in exports:
        batches = sorted((row for row in export.rows if row.detail and row.detail.items), key=lambda row: row.number)
        number = max(row.number for row in export.rows) + 1 if batches else 0
        for row in batches:
            found[id(row)] = number
            number += len(row.detail.items) if row.detail else 0
    return found


def _split(row: Transaction, first: int | None, decided: set[str]) -> list[Transaction]:
    """A batch stays whole where a person has decided on it as a whole."""
    if first is None or row.detail is None or row.id in decided:
        return [row]
    return [
        Transaction(**structs.asdict(item), number=number, sha256=row.sha256)
        for number, item in enumerate(row.detail.items, first)
    ]
