"""Small invented exports, and short ways to read them."""

import pytest

from voran.errors import Unreadable
from voran.readers.files import read

OWN = "DE02120300000000202051"
OTHER = "DE89370400440532013000"


def statements(text, *columns, name="export.csv"):
    return read(name, text.encode() if isinstance(text, str) else text, columns=columns)


def statement(text, *columns, **options):
    (only,) = statements(text, *columns, **options)
    return only


def payments(text, *columns):
    return [(row.day.isoformat(), row.cents) for row in statement(text, *columns).rows]


def refusal(text, *columns):
    with pytest.raises(Unreadable) as caught:
        statements(text, *columns)
    return str(caught.value)
