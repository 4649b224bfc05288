from datetime import date
from decimal import Decimal

import pytest

from tests.readers.exports import refusal, statement
from voran.readers.records import Rate

TITLES = "Umsatz (ohne Soll/Haben-Kz);Soll/Haben-Kennzeichen;WKZ Umsatz;Kurs;Basis-Umsatz;WKZ Basis-Umsatz;Konto\n"


def batch(*postings, category=21):
    header = (
        f'"EXTF";700;{category};"Stapel";13;;;;;;1001;456;20260701;4;20261201;20270131;"Winter";;;;;"EUR";;;;;"03"\n'
    )
    lines = (";".join(fields.get(position, "") for position in range(1, 121)) for fields in postings)
    return header + TITLES + "\n".join(lines)


def posting(day="0112", **fields):
    return {1: "119,00", 2: "H", 7: "8400", 8: "10001", 10: day} | {int(n[1:]): value for n, value in fields.items()}


def test_fields_are_read_by_position():
    found = statement(batch(posting(f9="3", f11="R-7", f13="2,38", f115="5112026", f118="1", f119="0,00")))
    (row,) = found.postings
    assert (found.client, found.chart, found.account_length) == ("1001/456", "03", 4)
    assert (row.cents, row.account, row.contra, row.key, row.number, row.skonto) == (
        -11900,
        8400,
        10001,
        "3",
        "R-7",
        238,
    )
    assert (row.supplied, row.reversal, row.rate) == (date(2026, 11, 5), True, None)


@pytest.mark.parametrize(
    ("written", "day"), [("3112", date(2026, 12, 31)), ("201", date(2027, 1, 2)), ("1508", date(2026, 8, 15))]
)
def test_the_year_comes_from_the_period_or_its_fiscal_year(written, day):
    assert statement(batch(posting(written))).postings[0].day == day


def test_a_foreign_posting_has_its_base_amount_or_its_rate():
    found = statement(batch(posting(f3="USD", f5="101,00", f6="EUR"), posting(f3="USD", f4="1,19")))
    assert [row.euro_cents for row in found.postings] == [-10100, -10000]


def test_what_is_no_valid_batch_is_refused():
    assert "field 2" in refusal(batch(posting(f2="X")))
    assert "no postings" in refusal(batch(category=16))
    assert "lacks its first line" in refusal(TITLES)
    assert "not where DATEV puts it" in refusal(batch(posting()).replace("Kurs;", ""))


def test_the_bmfs_table():
    text = (
        "Monatlich fortgeschriebene Übersicht der Umsatzsteuer-Umrechnungskurse 2026;;;;\n"
        "Land;Währung;Januar[1];Februar [2];März [3]\nIndonesien;1 Euro;19.757,02 IDR;19.896,39ID;\n"
        "Russland;1 Euro;;;\n[1] BMF-Schreiben vom 2. Februar 2026;;;;\n"
    )
    assert statement(text.encode("cp1252")).rates == [
        Rate("IDR", 2026, 1, Decimal("19757.02")),
        Rate("IDR", 2026, 2, Decimal("19896.39")),
    ]


@pytest.mark.parametrize("month", ["2026-07", "07/2026", "7.2026", "Juli 2026", "01.07.2026"])
def test_a_typed_table_of_rates(month):
    assert statement(f"Monat;Währung;Kurs\n{month};usd;1,1677\n").rates == [Rate("USD", 2026, 7, Decimal("1.1677"))]


def test_ambiguous_or_contradicting_rates_are_refused():
    assert "“24.278”" in refusal("Monat;Währung;Kurs\n2026-07;CZK;24.278\n")
    assert "two rates" in refusal("Monat;Währung;Kurs\n2026-07;USD;1,1\n2026-07;USD;1,2\n")
