from itertools import permutations

import pytest

from tests.firm import Firm
from tests.refunds.shop import BUYER, Shop
from voran.vat.periods import Period

HEADER = "balance_transaction_id,created_utc,currency,gross,fee,net,reporting_category,source_id,charge_id,description"


def refunded(stripe, method="soll", description=None):
    """Half of an August order goes back half an hour into October, Berlin time."""
    shop = Shop(Firm(method), stripe)
    shop.charge = shop.sell("RE-1042", description)
    shop.fetch()
    stripe.fail_posts("cut")
    refund = shop.pay("Bitte die Hälfte der Rechnung RE-1042 erstatten")
    [shop.made] = stripe.refunds()
    stripe.backdate(shop.made, "2026-09-30T22:30Z")
    assert shop.sweep(refund) == "paid"
    return shop


def vat(shop):
    sums = {}
    for entry in shop.firm.books.entries:
        quarter = str(Period.around(entry.day, 3))
        sums[quarter] = sums.get(quarter, 0) + entry.tax
    return sums


def import_report(shop, note=""):
    made = shop.made
    row = f"{made['balance_transaction']},2026-09-30 22:30:00,eur,-59.50,0,-59.50,refund,{made['id']},{made['charge']}"
    shop.firm.take(f"{HEADER}\n{row},REFUND FOR CHARGE{note}\n".encode())


def import_credit_note(shop, issued="2026-10-02", **more):
    shop.firm.invoice("GS-77", issued, [("50.00", 19)], buyer=BUYER, type_code=381, **{"refers_to": "RE-1042"} | more)


@pytest.mark.parametrize("method", ["soll", "ist"])
@pytest.mark.parametrize("description", [None, "Webshop"])
def test_a_refund_lowers_the_vat_of_its_own_period(stripe, method, description):
    shop = refunded(stripe, method, description)
    assert vat(shop) == {"2026-Q3": 1900, "2026-Q4": -950}
    assert shop.firm.figures("2026-Q4") == {"81": "-50", "83": "-9.50"}


@pytest.mark.parametrize("method", ["soll", "ist"])
@pytest.mark.parametrize("steps", list(permutations([Shop.fetch, import_report, import_credit_note]))[::2])
def test_the_feed_a_report_and_a_credit_note_do_not_lower_it_again(stripe, method, steps):
    shop = refunded(stripe, method)
    for step in steps:
        step(shop)
        assert vat(shop) == {"2026-Q3": 1900, "2026-Q4": -950}


def test_whichever_export_of_the_row_is_shown_it_keeps_its_invoice(stripe):
    """Of two exports, the books show the one with the lower hash."""
    shop = refunded(stripe, description="Webshop")
    for blanks in range(12):
        import_report(shop, " " * blanks)
        assert vat(shop) == {"2026-Q3": 1900, "2026-Q4": -950}


def test_a_credit_note_that_names_no_invoice_does_not_lower_it_again(stripe):
    shop = refunded(stripe)
    import_credit_note(shop, refers_to=None)
    assert vat(shop)["2026-Q4"] == -950


def test_a_credit_note_of_a_later_period_leaves_the_reduction_with_the_payment(stripe):
    shop = refunded(stripe)
    import_credit_note(shop, "2027-01-02")
    assert vat(shop) == {"2026-Q3": 1900, "2026-Q4": -950}
