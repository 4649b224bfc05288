from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from voran.readers.pages import parse_amount, parse_date


@pytest.mark.parametrize(
    ("printed", "cents"),
    [
        ("1.234,56 €", 123456),
        ("$1,234.56", 123456),
        ("1\u202f234,56 EUR", 123456),
        ("CHF 1'234.50", 123450),
        ("12,50-", -1250),
        ("−12,50", -1250),
        ("-€12.50", -1250),
        ("(12.50)", -1250),
        ("120,- €", 12000),
        ("120", 12000),
        ("9.5", 950),
        ("0,00", 0),
        ("1.234", None),
        ("1,234 €", None),
        ("19 %", None),
        ("01.02.2026", None),
        ("12,50 oder 13,50", None),
        ("", None),
    ],
)
def test_amounts(printed, cents):
    assert parse_amount(printed) == cents


@given(st.integers(-(10**11) + 1, 10**11 - 1), st.sampled_from([".,", ",.", " ,", "'."]))
def test_any_amount_in_any_style_comes_back(cents, marks):
    printed = f"{'-' * (cents < 0)}{abs(cents) // 100:,}.{abs(cents) % 100:02}"
    assert parse_amount(printed.translate(str.maketrans(",.", marks))) == cents


@pytest.mark.parametrize(
    "printed",
    ["14.03.2026", "14.3.26", "2026-03-14", "14. März 2026", "March 14th, 2026", "03/14/2026", "14/03/2026", "14MAR26"],
)
def test_dates(printed):
    assert parse_date(printed) == date(2026, 3, 14)


@pytest.mark.parametrize("printed", ["03/04/2026", "31.02.2026", "01.03.2026 - 31.03.2026", "März", ""])
def test_what_is_not_exactly_one_date_gives_none(printed):
    assert parse_date(printed) is None
