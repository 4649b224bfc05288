"""Amounts and dates as a person types them into a command or a form."""

import re
from datetime import date, datetime
from decimal import Decimal

from voran.errors import Refused
from voran.vat.money import to_cents

_AMOUNTS = (
    re.compile(r"(?P<whole>[0-9]{1,11})(?:[.,](?P<cents>[0-9]{1,2}))?"),
    re.compile(r"(?P<whole>[0-9]{1,3}(?:\.[0-9]{3}){1,3}),(?P<cents>[0-9]{1,2})"),
    re.compile(r"(?P<whole>[0-9]{1,3}(?:,[0-9]{3}){1,3})\.(?P<cents>[0-9]{1,2})"),
)


def typed_amount(text: str) -> int:
    """Cents. 1.234 is refused, since it can mean two amounts."""
    bare = text.replace("€", "").replace("−", "-").strip()
    for pattern in _AMOUNTS:
        if found := pattern.fullmatch(bare.removeprefix("-").removeprefix("+")):
            cents = to_cents(Decimal(f"{re.sub('[.,]', '', found['whole'])}.{found['cents'] or 0}"))
            return -cents if bare.startswith("-") else cents
    raise Refused("“{text}” is no clear amount. Write it as 1234.50 or 1234,50.", text=text)


def typed_date(text: str) -> date:
    for spelling in ("%Y-%m-%d", "%d.%m.%Y", "%d.%m.%y"):
        try:
            day = datetime.strptime(text.strip(), spelling).date()  # noqa: DTZ007
        except ValueError:
            continue
        if 2000 <= day.year <= 2099:
            return day
    raise Refused("“{text}” is no date. Write it as 2026-07-31 or 31.07.2026.", text=text)
