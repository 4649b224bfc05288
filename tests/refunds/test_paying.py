import os
from datetime import timedelta

import pytest
from django.db import DatabaseError, connection, connections
from django.db.models import F
from django.utils import timezone

from tests import databases
from tests.firm import voran
from tests.refunds.storm import storm
from voran.core.models import Notice, Operation
from voran.errors import Refused
from voran.feeds import managing
from voran.refunds import deciding, sweeping
from voran.refunds.models import Refund

PART = "refund 20 € for order 1042"


def let_pass(**span):
    Operation.objects.update(begun_at=F("begun_at") - timedelta(**span))
    Refund.objects.filter(check_at__isnull=False).update(check_at=timezone.now())


def unknown(shop, fault="500-before"):
    shop.stripe.fail_posts(fault)
    refund = shop.pay(PART)
    let_pass(minutes=61)
    assert shop.sweep(refund) == "unknown"
    return refund


@pytest.mark.parametrize(
    ("faults", "requests"),
    [(["cut"], 1), (["hang"], 1), (["500-after"], 1), (["drop"], 2), ([429], 2), (["late", "drop", "cut"], 3)],
)
def test_a_refund_without_an_answer_is_looked_up_and_repeated_only_under_its_key(shop, faults, requests):
    os.environ["VORAN_STRIPE_TIMEOUT"] = "1" if "hang" in faults else "30"
    shop.stripe.fail_posts(*faults)
    refund = shop.pay(PART)
    os.environ["VORAN_STRIPE_TIMEOUT"] = "30"
    assert refund["state"] == "sending"
    assert [shop.sweep(refund) for _ in range(4)][-1] == "paid"
    shop.stripe.deliver_late()
    assert (shop.paid_out(), shop.stripe.posted_keys()) == ([2000], [refund["operation"]] * requests)


def test_the_sweeper_waits_before_it_asks(shop):
    shop.stripe.fail_posts("drop")
    shop.pay()
    sweeping.sweep(shop.access)
    assert shop.paid_out() == []
    let_pass(minutes=1)
    sweeping.sweep(shop.access)
    assert shop.paid_out() == [11900]


def test_a_500_proves_nothing_and_after_an_hour_a_person_is_asked(shop):
    shop.stripe.fail_posts("500-before")
    refund = shop.pay(PART)
    assert shop.sweep(refund) == "sending"
    with pytest.raises(Refused, match="not answered yet"):
        deciding.confirm(shop.access, refund["id"], paid=False)
    let_pass(minutes=61)
    assert (shop.sweep(refund), shop.sweep(refund), len(shop.stripe.posted_keys())) == ("unknown", "unknown", 2)
    assert Notice.objects.filter(key__endswith=":unknown").count() == 1
    with pytest.raises(Refused, match=r"99\.00 € can still"):
        shop.request(order="1042", cents=11900)
    with pytest.raises(Refused, match="still open"):
        managing.remove_feed(shop.access, shop.feed)
    assert voran("refund", "confirm", refund["id"], "--not-paid", "--json")["state"] == "failed"
    assert (shop.pay(PART)["state"], shop.paid_out()) == ("paid", [2000])


def test_an_hour_without_stripe_also_ends_with_a_person(shop):
    shop.stripe.fail_posts("cut")
    refund = shop.pay(PART)
    shop.stripe.fault = lambda method, path: "drop"
    let_pass(minutes=61)
    assert shop.sweep(refund) == "unknown"
    assert deciding.confirm(shop.access, refund["id"], paid=True)["in_books"] is False
    shop.stripe.fault = lambda method, path: None
    assert (shop.sweep(refund), shop.show(refund)["in_books"]) == ("paid", True)


def test_stripes_word_outranks_the_persons(shop):
    refund = unknown(shop, "late")
    shop.stripe.deliver_late()
    assert deciding.confirm(shop.access, refund["id"], paid=False)["state"] == "paid"


def test_a_late_arrival_ends_the_doubt_by_itself(shop):
    refund = unknown(shop, "late")
    shop.stripe.deliver_late()
    assert (shop.sweep(refund), shop.paid_out()) == ("paid", [2000])


def test_a_refusal_is_final_only_for_the_first_request(shop):
    shop.stripe.fail_posts(403, "late", 403)
    assert shop.pay(PART)["state"] == "failed"
    assert shop.sweep(shop.pay(PART)) == "unknown"


def test_a_rejection_while_stripe_is_being_asked_stops_the_approval(shop):
    refund = shop.request()

    def reject(method, path):
        deciding.reject(shop.access, refund["id"])
        connection.close()

    shop.stripe.fault = reject
    with pytest.raises(Refused, match="Rejected"):
        shop.approve(refund)
    assert (shop.show(refund)["state"], shop.paid_out()) == ("rejected", [])


if databases.SERVER:  # a lock on a file cannot be lost

    def test_a_sender_that_has_lost_its_lock_cannot_call_a_refund_unpaid_that_another_has_repeated(shop):
        refund, session = shop.request(PART), connection.connection.info.backend_pid

        def as_in_a_restart(method, path):
            if method == "GET":
                return None
            connection.cursor().execute("SELECT pg_terminate_backend(%s, 30000)", [session])
            shop.stripe.fail_posts("cut")
            sweeping.sweep(shop.access, now=True)
            connection.close()
            return 403

        shop.stripe.fault = as_in_a_restart
        with pytest.raises(DatabaseError):
            shop.approve(refund)
        connection.close()
        assert (shop.sweep(refund), shop.paid_out()) == ("paid", [2000])
        assert shop.stripe.posted_keys() == [shop.show(refund)["operation"]] * 2


def test_it_is_not_repeated_once_someone_has_refunded_by_hand(shop):
    shop.stripe.fail_posts("drop")
    refund = shop.pay(PART)
    shop.stripe.call("POST", "/v1/refunds", charge=shop.charge["id"], amount=2000)
    assert (shop.sweep(refund), shop.paid_out()) == ("unknown", [2000])


def restore(backup):
    connections.close_all()
    voran("restore", backup)


def test_it_is_never_repeated_after_a_restore(shop, tmp_path):
    shop.stripe.fail_posts("drop")
    refund = shop.pay(PART)
    voran("backup", tmp_path / "backup.zip")
    restore(tmp_path / "backup.zip")
    assert (shop.sweep(refund), len(shop.stripe.posted_keys())) == ("unknown", 1)


def test_a_restore_that_forgets_the_payment_does_not_pay_again(shop, tmp_path):
    refund = shop.request(PART)
    voran("backup", tmp_path / "backup.zip")
    shop.approve(refund)
    restore(tmp_path / "backup.zip")
    assert shop.show(refund)["state"] == "proposed"
    assert (shop.approve(refund)["state"], shop.paid_out()) == ("paid", [2000])


def test_a_refund_that_stripe_fails_later_restores_the_vat_and_frees_its_amount(shop):
    refund = shop.pay()
    back = shop.stripe.charge(11900, "REFUND FAILURE", timezone.now().isoformat())["balance_transaction"]
    shop.stripe.change(back, reporting_category="refund_failure", source=refund["stripe_id"])
    shop.stripe.change(refund["stripe_id"], status="failed", failure_balance_transaction=back)
    let_pass(days=3)
    assert shop.sweep(refund) == "failed"
    assert Notice.objects.filter(key__endswith=":failed").exists()
    assert sum(each.tax for each in shop.firm.books.entries) == 1900
    assert shop.request()["id"] != refund["id"]


def test_a_pending_refund_is_followed_until_it_is_paid(shop):
    shop.stripe.fail_posts("cut")
    refund = shop.pay()
    [made] = shop.stripe.refunds()
    shop.stripe.change(made["id"], status="pending")
    assert (shop.sweep(refund), shop.show(refund)["in_books"]) == ("pending", False)
    shop.stripe.change(made["id"], status="succeeded")
    assert (shop.sweep(refund), shop.show(refund)["in_books"]) == ("paid", True)
    let_pass(days=31)
    shop.sweep(refund)
    assert Refund.objects.get().check_at is None


def test_a_short_storm_pays_each_refund_once(firm, stripe):
    found = storm(firm, stripe, refunds=12, kill_every=4)
    assert (found["twice"], found["above_the_order"], found["lost"], found["vat_off_by"]) == (0, 0, 0, 0)
    assert (found["paid"], found["faults"]["killed"]) == (12, 3)
