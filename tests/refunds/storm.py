"""Refunds under faults, kills and repeats. The judge is Stripe's own list, beside what the customers asked for."""

import os
import random
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta

from django.db import connection
from django.db.models import F

from tests.refunds.shop import Shop
from voran.core.models import Operation
from voran.errors import Refused
from voran.refunds import deciding, sweeping, views
from voran.vat.money import tax_in

ORDER = 11900
FAULTS = ["drop", "cut", "late", "hang", 429, "500-after", "500-before", None, None]
MOST_ROUNDS = 30


def storm(firm, stripe, refunds, kill_every, seed=7):
    chance, shop, faults = random.Random(seed), Shop(firm, stripe), Counter()
    charges = {f"RE-{10_000 + n}": None for n in range((refunds + 1) // 2)}
    charges = {number: shop.sell(number)["id"] for number in charges}
    shop.fetch()
    # Two different parts of each order, which leave no room for the third that its customer also asks for.
    wishes = [(number, euros) for number in charges for euros in (chance.randint(20, 39), chance.randint(40, 59))][
        :refunds
    ]

    def fault(method, path):
        chosen = chance.choice(FAULTS) if method == "POST" else chance.choice(["drop", 500, *[None] * 18])
        faults[str(chosen)] += 1
        return chosen

    os.environ["VORAN_STRIPE_TIMEOUT"] = "2"
    stripe.fault = fault
    for count, (number, euros) in enumerate(wishes, 1):
        refund = _twice_at_once(lambda: _ask(shop, number, euros))  # noqa: B023
        if count % kill_every == 0:
            faults["killed"] += _approve_and_kill(shop, refund, before=count % (2 * kill_every) == 0)
            stripe.fault = fault
        _approve(shop, refund)
        if count % 2 == 0:
            with suppress(Refused):
                _approve(shop, _ask(shop, number, 60))
        if count % 5 == 0:
            _twice_at_once(lambda: sweeping.sweep(shop.access, now=True))
            stripe.deliver_late()
    by_person = _finish(shop, wishes)
    faults.pop("None", None)
    return {**_judge(shop, charges, wishes), "asked_a_person": by_person, "faults": dict(faults)}


def _twice_at_once(act):
    def run(_):
        try:
            with suppress(Refused):
                return act()
        finally:
            connection.close()

    with ThreadPoolExecutor(2) as pool:
        return next(filter(None, pool.map(run, range(2))), None)


def _ask(shop, number, euros):
    return shop.request(f"Bitte {euros} € für die Rechnung {number} erstatten, ein Glas war kaputt.")


def _approve(shop, refund):
    """With a double click, and again for as long as Stripe cannot be asked."""
    for _ in range(MOST_ROUNDS):
        if (seen := shop.show(refund))["state"] != "proposed":
            return
        _twice_at_once(lambda: shop.approve(seen))


def _approve_and_kill(shop, refund, before):
    """The real command dies while its request is on the way, or after Stripe has paid and before it hears so."""
    seen, patient = shop.show(refund), os.environ | {"VORAN_STRIPE_TIMEOUT": "60"}
    command = [sys.executable, "-m", "voran", "refund", "approve", str(seen["id"]), "--hash", seen["hash"]]

    def fault(method, path):
        if method == "POST":
            return (process.kill() or "late") if before else process.kill
        return None

    shop.stripe.fault = fault
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, env=patient)
    return process.wait() < 0


def _finish(shop, wishes):
    """The faults go on for a while. Then an hour passes, and a person does what Voran asks of them."""
    for _ in range(4):
        sweeping.sweep(shop.access, now=True)
    shop.stripe.fault = lambda method, path: None
    os.environ["VORAN_STRIPE_TIMEOUT"] = "60"
    sweeping.sweep(shop.access, now=True)
    Operation.objects.update(begun_at=F("begun_at") - timedelta(minutes=61))
    sweeping.sweep(shop.access, now=True)
    unknown = [each for each in views.list_refunds(shop.access, limit=10 * len(wishes)) if each["state"] == "unknown"]
    for each in unknown:
        deciding.confirm(shop.access, each["id"], paid=False)
        _approve(shop, shop.request(each["request"]))
    shop.stripe.deliver_late()
    shop.fetch()
    return len(unknown)


def _judge(shop, charges, wishes):
    paid = Counter((each["charge"], each["amount"]) for each in shop.stripe.refunds())
    wanted = {(charges[number], 100 * euros) for number, euros in wishes}
    totals = Counter()
    for (charge, cents), times in paid.items():
        totals[charge] += cents * times
    known = [each for each in views.list_refunds(shop.access, limit=10 * len(wishes)) if each["state"] == "paid"]
    unrecorded = {each["id"] for each in shop.stripe.refunds()} ^ {
        each["stripe_id"] for each in known if each["in_books"]
    }
    vat = len(charges) * tax_in(ORDER, 19) - sum(tax_in(cents, 19) for _, cents in wanted)
    return {
        "paid": paid.total(),
        "twice": paid.total() - len(paid),
        "above_the_order": sum(total > ORDER for total in totals.values()),
        "lost": len(wanted - paid.keys()) + len(unrecorded),
        "vat_off_by": sum(each.tax for each in shop.firm.books.entries) - vat,
    }
