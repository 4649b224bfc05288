"""Words for people. They are kept as template and values, and put into a language when shown."""

import gettext
from contextvars import ContextVar
from datetime import date
from decimal import Decimal
from functools import cache
from pathlib import Path

from msgspec import Struct

LANGUAGES = ("en", "de")
CATALOGUES = Path(__file__).with_name("locale")
language: ContextVar[str] = ContextVar("language", default="en")


class Money(Struct, frozen=True, tag=True):
    cents: int
    currency: str = "EUR"

    def __str__(self) -> str:
        return f"{number(Decimal(self.cents).scaleb(-2))} {'€' if self.currency == 'EUR' else self.currency}"


class Day(Struct, frozen=True, tag=True):
    day: date

    def __str__(self) -> str:
        return f"{self.day:%d.%m.%Y}" if language.get() == "de" else self.day.isoformat()


class Text(Struct, frozen=True, tag=True, omit_defaults=True):
    template: str
    values: "tuple[tuple[str, str | int | Money | Day | Text], ...]" = ()
    plural: str = ""

    def __str__(self) -> str:
        values, words = dict(self.values), _catalogue(language.get())
        if self.plural:
            return words.ngettext(self.template, self.plural, int(str(values["count"]))).format_map(values)
        return words.gettext(self.template).format_map(values)


def say(template: str, /, **values: object) -> Text:
    """A sentence with {named} gaps. The template is an English literal; what users wrote goes into the values."""
    return Text(template, tuple((name, _storable(value)) for name, value in values.items()))


def say_count(singular: str, plural: str, count: int, /, **values: object) -> Text:
    """Like `say`, with the form chosen by {count}."""
    return Text(singular, say(singular, count=count, **values).values, plural)


def verbatim(words: str) -> Text:
    """Words from outside, such as a person's reason, which no catalogue holds."""
    return Text("{words}", (("words", words),))


def number(value: Decimal) -> str:
    grouped = f"{value:,f}"
    return grouped.translate(str.maketrans(",.", ".,")) if language.get() == "de" else grouped


def _storable(value: object) -> str | int | Money | Day | Text:
    if isinstance(value, date):
        return Day(value)
    return value if isinstance(value, int | Money | Text) else str(value)


@cache
def _catalogue(code: str) -> gettext.NullTranslations:
    # The domain is Django's, so that its templates read the same catalogue.
    return gettext.translation("django", CATALOGUES, [code], fallback=True)
