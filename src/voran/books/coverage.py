"""Whether an account's statements cover a span of days."""

from collections.abc import Iterator
from datetime import date, timedelta
from itertools import pairwise

from msgspec import Struct

from voran.books.ledger import Account, Export
from voran.readers.records import Discrepancy
from voran.vat.periods import between

_DAY = timedelta(1)
_ALWAYS_QUIET = 6  # days; a weekend with holidays
_USUALLY_QUIET = 35  # for an account with too few rows to show its rhythm
_YEAR = 366
_ROWS_FOR_A_RHYTHM = 5


class Gap(Struct, frozen=True):
    start: date
    end: date
    visible: bool  # else it is only unproven: the account may just have been quiet


class _Span(Struct, frozen=True):
    start: date
    end: date
    export: Export


def _spans(account: Account) -> list[_Span]:
    spans = []
    for export in account.exports:
        statement = export.statement
        balances = (balance and balance.day for balance in (statement.opening, statement.closing))
        rows = (export.rows[0].day, export.rows[-1].day) if export.rows else ()
        if days := [day for day in (statement.start, statement.end, *balances, *rows) if day]:
            spans.append(_Span(min(days), max(days), export))
    return sorted(spans, key=lambda span: (span.start, span.end))


def _neighbours(account: Account) -> Iterator[tuple[_Span | None, _Span | None]]:
    """Each span with the one that reaches furthest before it, and the two open ends."""
    before = None
    for span in _spans(account):
        yield before, span
        before = span if before is None or span.end >= before.end else before
    yield before, None


def _jump(before: _Span | None, after: _Span | None) -> int | None:
    """By how much the balance differs between two statements, if both state it."""
    closing, opening = before and before.export.statement.closing, after and after.export.statement.opening
    if before is None and opening and not opening.cents:
        return 0
    return opening.cents - closing.cents if opening and closing and opening.currency == closing.currency else None


def gaps(account: Account, first: date, last: date) -> Iterator[Gap]:
    first, last = max(first, account.opened or first), min(last, account.closed or last)
    for before, after in _neighbours(account):
        start, end = before.end + _DAY if before else date.min + _DAY, after.start - _DAY if after else date.max - _DAY
        jump = _jump(before, after)
        if jump == 0 or max(start, first) > min(end, last):
            continue
        gap = Gap(max(start, first), min(end, last), visible=True)
        # At an open end, all the silence up to the period's edge counts.
        silent = ((end if after else last) - (start if before else first)).days + 1
        cut_off = before is not None and after is None and _states_its_end(before) and silent > _ALWAYS_QUIET
        if jump or cut_off or silent > _longest_usual_silence(account):
            yield gap
        elif (gap.end - gap.start).days >= _ALWAYS_QUIET:
            yield Gap(gap.start, gap.end, visible=False)


def _states_its_end(span: _Span) -> bool:
    """A daily statement comes only on days with a movement, so its end says nothing."""
    statement = span.export.statement
    return statement.start is not None and statement.end is not None and statement.end > statement.start


def _longest_usual_silence(account: Account) -> int:
    days = [sorted({row.day for row in export.rows}) for export in account.exports]
    pauses = [(later - earlier).days for each in days for earlier, later in pairwise(each)]
    if len(pauses) < _ROWS_FOR_A_RHYTHM - 1:
        # Many use a card or PayPal only now and then.
        return _YEAR if account.provider or account.card else max([_USUALLY_QUIET, *(2 * each for each in pauses)])
    return max(_ALWAYS_QUIET, 2 * max(pauses))


def discrepancies(account: Account) -> Iterator[Discrepancy]:
    """Within each statement, and between two that follow each other without a day between."""
    for export in account.exports:
        for found in export.statement.discrepancies:
            # Another export may have brought the rows that this one lacks.
            own = sum(row.cents for row in between(export.rows, found.start, found.end))
            known = sum(row.cents for row in between(account.transactions, found.start, found.end))
            if abs(known - own) != abs(found.cents):
                yield found
    for before, after in _neighbours(account):
        if before and after and after.start - before.end == _DAY and (jump := _jump(before, after)):
            yield Discrepancy(before.end, after.start, jump)
