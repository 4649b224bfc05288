"""The official forms. Each year has a file in form_data/, which may state only what changed."""

from functools import cache
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct

from voran.errors import Refused
from voran.text import language
from voran.vat.kinds import Kind

FORM_DATA = Path(__file__).with_name("form_data")


class Caption(Struct, frozen=True, forbid_unknown_fields=True):
    de: str
    en: str

    @property
    def caption(self) -> str:
        return self.de if language.get() == "de" else self.en


class Field(Caption, frozen=True):
    kz: str
    line: int  # 0 where it is not on form USt 1 A
    section: Caption
    type: Literal["base", "tax", "flag", "choice", "date"]  # a base is whole euros, a tax has cents
    paragraph: str
    effect: Literal[-1, 0, 1] = 0  # on Kz 83
    rate: int = 0  # where the form works the tax out from the base
    partner: str = ""  # the other half of a base and tax pair
    signed: bool = True  # may be negative
    reason: bool = False  # goes with a Begründung
    kind: Kind = Kind.USTVA

    @property
    def heading(self) -> str:
        return self.section.caption

    @property
    def is_amount(self) -> bool:
        return self.type in ("base", "tax")


class Form(Struct, frozen=True, forbid_unknown_fields=True):
    year: int
    fields: dict[str, Field]  # in the order of the lines, then Kz 38
    subtotals: dict[int, Caption]  # by line
    provisional: bool = False


@cache
def form_for(year: int) -> Form:
    data = _read(year)
    sections = data.pop("sections")
    rows = sorted(data["fields"].items(), key=lambda row: ("kind" in row[1], row[1]["line"]))
    data["fields"] = {kz: {**row, "kz": kz, "section": sections[row["section"]]} for kz, row in rows}
    return msgspec.convert(data, Form, str_keys=True)


def _read(year: int) -> dict[str, Any]:
    import tomllib

    path = FORM_DATA / f"{year}.toml"
    if not path.is_file():
        raise Refused(
            "Voran has no form for {year}, only for {years}. Update Voran, or file this return in Mein ELSTER.",
            year=year,
            years=", ".join(sorted(path.stem for path in FORM_DATA.glob("*.toml"))),
        )
    data = tomllib.loads(path.read_text(encoding="utf-8"))
    if "based_on" not in data:
        return data
    earlier, removed = _read(data.pop("based_on")), data.pop("removed", ())
    kept = {kz: row for kz, row in earlier["fields"].items() if kz not in removed}
    return {**earlier, "provisional": False, **data, "fields": kept | data.get("fields", {})}
