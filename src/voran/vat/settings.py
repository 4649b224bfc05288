"""How a business is taxed, which can change with each year."""

from datetime import date
from enum import StrEnum, auto

from msgspec import Struct, structs

from voran.vat.periods import Period


class Method(StrEnum):
    SOLL = auto()
    IST = auto()


class Rhythm(StrEnum):
    MONTH = auto()
    QUARTER = auto()


class YearSettings(Struct, frozen=True):
    year: int
    method: Method
    period: Rhythm
    extension: bool = False
    small_business: bool = False
    left_scheme: date | None = None  # the day on which a Kleinunternehmer's sales become taxed (Kz 70)


class TaxSettings(Struct, frozen=True):
    """Each year's settings hold until the next. The first also hold for the time before."""

    years: tuple[YearSettings, ...]

    def of(self, year: int) -> YearSettings:
        found = next((settings for settings in reversed(self.years) if settings.year <= year), self.years[0])
        if found.year == year:
            return found
        still_small = found.small_business and not (found.left_scheme and year > found.year)
        return structs.replace(found, year=year, small_business=still_small, left_scheme=None)

    def changed(self, settings: YearSettings) -> "TaxSettings":
        by_year = {each.year: each for each in (*self.years, settings)}
        return TaxSettings(tuple(by_year[year] for year in sorted(by_year)))

    def is_small_business(self, day: date) -> bool:
        settings = self.of(day.year)
        return settings.small_business and not (settings.left_scheme and day >= settings.left_scheme)

    def period_around(self, day: date) -> Period:
        return Period.around(day, 1 if self.of(day.year).period is Rhythm.MONTH else 3)
