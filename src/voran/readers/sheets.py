"""The cells of a CSV file or a workbook, as text with line numbers."""

import csv
import io
import math
import re
import zipfile
from collections.abc import Callable, Iterator, Sequence
from datetime import date, time
from functools import partial
from itertools import islice, repeat
from operator import attrgetter

from charset_normalizer import from_bytes

from voran.errors import Unreadable
from voran.readers import limits

HEAD_ROWS = 100  # the titles must stand within these
Line = tuple[list[str], int]  # a row, with the number of its last line


_ENCODINGS = {"utf_16": "utf_16", "utf_8": "utf_8_sig", "cp1252": "cp1252"}
# From the first byte that is not ASCII up to one that is, and of even length, so that no character is cut.
_TELLING_PART = re.compile(rb"(?s)[\x80-\xff](?:..){0,100000}[\x00-\x7f]")
_FILLED_CELL = re.compile(rb'<(?:\w{1,9}:)?c [^<>]{0,99}?\br="([A-Z]{1,3})(\d{1,9})"[^<>/]{0,99}>')


class Sheet:
    """Can be read any number of times, so that a large file is never held as cells."""

    def __init__(self, format: str, rows: Callable[[], Iterator[Line]], separator: str = "") -> None:
        self.format, self.rows, self.separator = format, rows, separator
        self.head: list[Line] = []
        try:
            self.head.extend(islice(rows(), HEAD_ROWS))
        except csv.Error:
            return  # a wrong separator can do this; with the right one, reading on reports it


def encoding_of(data: bytes) -> str | None:
    if len(data) > limits.MEGABYTE:  # the library would hold several decoded copies
        data = found[0] if (found := _TELLING_PART.search(data)) else data[: limits.MEGABYTE]
    # Rows of figures look like a mess in any encoding, so the first that fits wins, and not the tidiest.
    fitting = from_bytes(data, cp_isolation=list(_ENCODINGS), threshold=math.inf, preemptive_behaviour=False)
    names = {name for match in fitting for name in match.could_be_from_charset}
    return next((codec for name, codec in _ENCODINGS.items() if name in names), None)


def csv_sheets(data: bytes, encoding: str) -> list[Sheet]:
    """The file under each separator, the likeliest first."""

    def rows(separator: str) -> Iterator[Line]:
        text = io.TextIOWrapper(io.BytesIO(data), encoding, newline="")
        reader = csv.reader(text, delimiter=separator, skipinitialspace=True)
        return zip(reader, map(attrgetter("line_num"), repeat(reader)), strict=False)

    sheets = [Sheet("csv", partial(rows, separator), separator) for separator in ";,\t|"]
    wrapped = [_unwrapped(sheets[0], ","), _unwrapped(sheets[1], ";")]
    return [*sorted(sheets, key=lambda sheet: -sum(len(cells) for cells, _ in sheet.head)), *wrapped]


def _unwrapped(sheet: Sheet, separator: str) -> Sheet:
    """A spreadsheet that expects another separator opens a file as one column, and saves it that way."""

    def rows() -> Iterator[Line]:
        for cells, line in sheet.rows():
            text = sheet.separator.join(cells).rstrip(sheet.separator)
            yield next(csv.reader([text], delimiter=separator)), line

    return Sheet(sheet.format, rows)


def workbook_sheets(data: bytes) -> list[Sheet]:
    from python_calamine import PasswordError, SheetTypeEnum, load_workbook

    try:
        if data.startswith(b"PK"):
            _check_extent(data)
        book = load_workbook(io.BytesIO(data))
        names = [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        grids = [book.get_sheet_by_name(name, load_merged_cells=False) for name in names]
        if sum((grid.total_height + 1) * (grid.total_width + 1) for grid in grids) > limits.WORKBOOK_CELLS:
            raise _too_large()
        return [_worksheet(grid.to_python(skip_empty_area=False)) for grid in grids]
    except PasswordError as error:
        raise Unreadable("The workbook has a password. Save it without one.") from error
    except (Unreadable, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # calamine's panics are no Exception
        raise Unreadable(
            "This Office file is damaged, or no workbook. Save a statement as CSV, a document as PDF or a mail as .eml."
        ) from error


def _too_large() -> Unreadable:
    return Unreadable("The workbook is too large, or has a stray cell far from the table. Save the table as CSV.")


def _check_extent(data: bytes) -> None:
    """calamine reserves memory for the whole rectangle around the filled cells, and aborts if there is none."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > limits.WORKBOOK_BYTES:
            raise _too_large()
        for member in archive.infolist():
            with archive.open(member) as file:
                content = file.read(member.file_size)
            letters, height = b"", 0
            for cell in _FILLED_CELL.finditer(content):
                letters, height = max(letters, cell[1].rjust(3, b"@")), max(height, int(cell[2]))
            width = sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(letters)))
            if width * height > limits.WORKBOOK_CELLS:
                raise _too_large()


def _worksheet(values: Sequence[Sequence[object]]) -> Sheet:
    whole = Sheet("xlsx", lambda: ((list(map(_text, row)), line) for line, row in enumerate(values, 1)))
    return _unwrapped(whole, ",") if values and len(values[0]) == 1 else whole


def _text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.9f}".rstrip("0").rstrip(".")
    return value.isoformat() if isinstance(value, date | time) else str(value)
