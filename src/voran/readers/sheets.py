"""The cells of a CSV file or a workbook, as text with line numbers."""

import csv
import io
import zipfile
from collections.abc import Callable, Iterator
from datetime import date, time
from functools import partial
from itertools import islice, repeat
from operator import attrgetter

from charset_normalizer import from_bytes

from voran.errors import Unreadable
from voran.readers import limits

HEAD_ROWS = 100  # the titles must stand within these
Line = tuple[list[str], int]  # a row, with the number of its last line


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
    best = from_bytes(data, cp_isolation=["utf_8", "cp1252", "utf_16"], threshold=1, preemptive_behaviour=False).best()
    return None if best is None else best.encoding.replace("utf_8", "utf_8_sig")


def csv_sheets(data: bytes, encoding: str) -> list[Sheet]:
    """The file under each separator, the likeliest first."""

    def rows(separator: str) -> Iterator[Line]:
        text = io.TextIOWrapper(io.BytesIO(data), encoding, newline="")
        reader = csv.reader(text, delimiter=separator, skipinitialspace=True)
        return zip(reader, map(attrgetter("line_num"), repeat(reader)), strict=False)

    sheets = [Sheet("csv", partial(rows, separator), separator) for separator in ";,\t|"]
    wrapped = _unwrapped(sheets[0])
    return [*sorted(sheets, key=lambda sheet: -sum(len(cells) for cells, _ in sheet.head)), wrapped]


def _unwrapped(sheet: Sheet) -> Sheet:
    """A German spreadsheet opens a file with commas as one column, and saves it that way."""

    def rows() -> Iterator[Line]:
        return ((next(csv.reader([";".join(cells).rstrip(";")])), line) for cells, line in sheet.rows())

    return Sheet(sheet.format, rows)


def workbook_sheets(data: bytes) -> list[Sheet]:
    from python_calamine import CalamineError, PasswordError, SheetTypeEnum, load_workbook

    too_large = Unreadable("The workbook is too large. Save it as CSV, or export a shorter period.")
    if data.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > limits.WORKBOOK_BYTES:
                raise too_large
    try:
        book = load_workbook(io.BytesIO(data))
        names = [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        grids = [book.get_sheet_by_name(name) for name in names]
    except PasswordError as error:
        raise Unreadable("The workbook has a password. Save it without one.") from error
    except CalamineError as error:
        raise Unreadable(
            "This Office file is damaged, or no workbook. Save a statement as CSV, a document as PDF or a mail as .eml."
        ) from error
    if sum((grid.total_height + 1) * (grid.total_width + 1) for grid in grids) > limits.WORKBOOK_CELLS:
        raise too_large

    def sheet(values: list[list[object]]) -> Sheet:
        whole = Sheet("xlsx", lambda: ((list(map(_text, row)), line) for line, row in enumerate(values, 1)))
        return _unwrapped(whole) if values and len(values[0]) == 1 else whole

    return [sheet(grid.to_python(skip_empty_area=False)) for grid in grids]  # type: ignore[arg-type]


def _text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.9f}".rstrip("0").rstrip(".")
    return value.isoformat() if isinstance(value, date | time) else str(value)
