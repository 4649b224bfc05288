"""CSV files for spreadsheets, in which what users wrote stays text."""

import csv
import io
from collections.abc import Iterable
from datetime import date
from decimal import Decimal

_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def safe_text(text: str) -> str:
    """Puts an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) or text.startswith(("\t", "\r")) else text


def to_csv(rows: Iterable[Iterable[object]]) -> bytes:
    """As a German spreadsheet opens it: UTF-8 with a mark, semicolons, decimal commas. Pass amounts as `Decimal`."""
    out = io.StringIO()
    csv.writer(out, delimiter=";").writerows([_cell(value) for value in row] for row in rows)
    return out.getvalue().encode("utf-8-sig", "replace")


def _cell(value: object) -> str:
    if isinstance(value, Decimal):
        return f"{value:f}".replace(".", ",")
    if isinstance(value, int | date):
        return str(value)
    return "" if value is None else safe_text(str(value))
