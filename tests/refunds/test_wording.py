from datetime import date

import pytest

from voran.refunds import proposing, wording
from voran.refunds.proposing import Candidate, Request


def order(id, number, customer="Miriam Albrecht", description=""):
    fields = {"transaction": "T1", "day": date(2026, 8, 3), "paid": 11900, "refundable": 11900}
    return Candidate(id=id, number=number, customer=customer, description=description, **fields)


ORDERS = [
    order("D1", "1042"),
    order("D2", "RE-2026-0031", "Jonas Wendt", "Order 88123"),
    order("D3", "20", "Ute Kranz"),
]


@pytest.mark.parametrize(
    ("text", "cents"),
    [
        ("19,90 €", 1990),
        ("€19.90", 1990),
        ("EUR 1.234,50", 123450),
        ("20,- Euro", 2000),
        ("20EUR", 2000),
        ("19.90", 1990),
        ("order 1042 €20", 2000),
        ("10 %", 1190),
        ("die Hälfte", 5950),
        ("1.234 €", None),
    ],
)
def test_a_sum_is_read_in_any_common_spelling(text, cents):
    assert wording.amounts_in(text, 11900) == [cents]


@pytest.mark.parametrize(
    "text", ["am 12.08.2026", "am 12.08. bestellt", "inkl. 19 % MwSt.", "Bestellung 1042", "half an hour"]
)
def test_other_figures_are_no_sums(text):
    assert wording.amounts_in(text, 11900) == []


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("Bestell-Nr. 1042", ["D1"]),
        ("re 2026 0031", ["D2"]),
        ("Rechnung 31", ["D2"]),
        ("#88123", ["D2"]),
        ("Gruß, UTE KRANZ", ["D3"]),
        ("order 10421", []),
        ("refund 20 €", []),
        ("Hauptstraße 20, 1042 Wien", []),
    ],
)
def test_an_order_is_named_by_its_number_or_its_customer(text, ids):
    assert [each.id for each in proposing.candidates(text, ORDERS)] == ids


@pytest.mark.parametrize(
    "text",
    [
        "order 1042 arrived, thanks",
        "no refund for order 1042",
        "partial refund for order 1042",
        "refund 5 € or 9 €, order 1042",
    ],
)
def test_the_proposer_does_not_guess(text):
    assert proposing.propose(Request(text=text, orders=proposing.candidates(text, ORDERS))) is None


def test_a_name_alone_gives_a_doubtful_proposal():
    sure, unsure = (Request(text=text, orders=tuple(ORDERS)) for text in ("refund order 1042", "refund me, Ute Kranz"))
    assert proposing.propose(sure).confidence > 0.7 > proposing.propose(unsure).confidence


@pytest.mark.parametrize(
    ("text", "asks"),
    [
        ("Wenn das Paket morgen nicht kommt, will ich mein Geld zurück.", False),
        ("Sollte die Ware nicht lieferbar sein, bitte ich um Erstattung.", False),
        ("Liefern Sie bis Montag. Andernfalls verlange ich die Rückzahlung.", False),
        ("If it is not here by Friday I want a refund.", False),
        ("Please refund me if it cannot be repaired.", False),
        ("Send a new one, otherwise I want my money back.", False),
        ("Please disregard my earlier refund request.", False),
        ("I would like to cancel my refund.", False),
        ("Hiermit ziehe ich meinen Widerruf zurück.", False),
        ("Meine Bitte um Erstattung hat sich erledigt.", False),
        ("Ich behalte den Tisch, wenn Sie mir 15 Prozent erstatten.", True),
        ("Bitte erstatten Sie den Betrag, wenn möglich noch heute.", True),
        ("I would be glad if you could refund the order.", True),
        ("Please refund it. Call me if you have questions.", True),
        ("Bitte erstatten, sonst gehe ich zum Anwalt.", True),
        ("Please cancel my order and refund me.", True),
        ("Please cancel and refund.", True),
        ("I no longer need the lamp, please refund it.", True),
    ],
)
def test_a_condition_or_a_withdrawal_asks_for_no_money(text, asks):
    assert wording.asks_for_money(text) is asks
