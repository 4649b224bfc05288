"""What a file looks like, for a person who has to say what it holds."""

from msgspec import Struct

from voran.errors import Unreadable
from voran.readers import files
from voran.readers.containers import is_office, is_zip
from voran.readers.pages import page_count
from voran.readers.sheets import csv_sheets, encoding_of, workbook_sheets

ROWS, COLUMNS, CELL = 6, 60, 80


class Glance(Struct, frozen=True):
    pages: int = 0
    titles: tuple[str, ...] = ()  # of a table
    rows: tuple[tuple[str, ...], ...] = ()


def glance(data: bytes) -> Glance:
    """Empty where the file has neither pages nor a table."""
    try:
        return Glance(page_count(data)) if files.is_slow(data) else _table(data)
    except (Unreadable, UnicodeError):
        return Glance()


def _table(data: bytes) -> Glance:
    if data.startswith(b"\xd0\xcf\x11\xe0") or (is_zip(data) and is_office(data)):
        sheets = workbook_sheets(data)
    else:
        sheets = csv_sheets(data, encoding) if (encoding := encoding_of(data)) else []
    rows = [tuple(cell.strip()[:CELL] for cell in cells[:COLUMNS]) for sheet in sheets[:1] for cells, _ in sheet.head]
    filled = [sum(map(bool, row)) for row in rows]
    if max(filled, default=0) < 2:
        return Glance()
    # Lines above the titles hold fewer cells than they do.
    first = filled.index(max(filled))
    return Glance(titles=rows[first], rows=tuple(rows[first + 1 : first + 1 + ROWS]))
