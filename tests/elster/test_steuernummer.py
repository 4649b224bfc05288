import csv

import pytest

from voran.elster.steuernummer import is_test_office, land_of, printed, to_elster
from voran.errors import Refused


def rows(shared, name):
    return list(csv.reader((shared / "samples/elster/steuernummer" / name).read_text().splitlines()))


def is_valid(number, land):
    try:
        return to_elster(number, land)
    except Refused:
        return False


@pytest.mark.parametrize(
    "spelling",
    ["198/113/10010", " 198 113 10010\n", "19811310010", "198-113-10010", "9198011310010", "9198/113/10010"],
)
def test_every_spelling_gives_the_same_digits(spelling):
    assert to_elster(spelling, "by") == "9198011310010"


def test_a_leading_zero_may_be_dropped():
    assert to_elster("46/220/81984", "BB") == to_elster("046/220/81984", "BB") == "3046022081984"


@pytest.mark.parametrize(
    ("number", "land", "cause"),
    [
        ("198/113/1001", "BY", "11 digits in the form xxx/xxx/xxxxx"),
        ("DE136695976", "BY", "other numbers"),
        ("", "NW", "xxx/xxxx/xxxx"),
        ("198/113/10010", "SN", "2xx/xxx/xxxxx"),
        ("١٩٨/113/10010", "BY", "no Steuernummer"),
        ("198/113/10011", "BY", "check digit"),
        ("9198011310010", "NW", "belongs to Bayern, not to Nordrhein-Westfalen"),
        ("7198011310010", "NW", "no Land"),
        ("198/013/10017", "BY", "No tax office issues"),
        ("198/113/10010", "XX", "no Land"),
    ],
)
def test_a_wrong_number_is_refused_with_its_cause(number, land, cause):
    with pytest.raises(Refused, match=cause):
        to_elster(number, land)


def test_public_examples_of_all_laender(shared):
    for land, spelling, number, valid in rows(shared, "examples.csv")[1:]:
        assert is_valid(spelling, land) == (valid == "1" and number)
        assert printed(number) == spelling.replace(" ", "/")


def test_public_verdicts(shared):
    for number, verdict, _ in rows(shared, "result-test.csv"):
        assert bool(is_valid(number, land_of(number))) == (verdict == "valid"), number


def test_exactly_the_published_test_offices_count_as_such(shared):
    published = {office for office, _, kind in rows(shared, "finanzaemter.csv") if kind == "test"}
    assert {str(office) for office in range(1000, 10000) if is_test_office(f"{office}011310010")} == published
