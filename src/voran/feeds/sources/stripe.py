"""Stripe's balance transactions, written as the itemised report that the readers know."""

import csv
import io
import re
from collections.abc import Iterable
from datetime import UTC, datetime, time
from decimal import Decimal
from itertools import takewhile

import msgspec
from msgspec import Struct

from voran.core.spreadsheet import safe_text
from voran.feeds.kinds import Stripe
from voran.feeds.stripe_api import Contact, Movement, Source, StripeAccount
from voran.feeds.visit import Visit
from voran.vat.periods import BERLIN

OVERLAP = 24 * 3600  # seconds by which a balance transaction may appear late
_COLUMNS = (
    "balance_transaction_id created_utc currency gross fee net reporting_category source_id charge_id description "
    "customer_name shipping_address_country customer_address_country customer_facing_amount customer_facing_currency"
)
# Stripe counts these in whole units or in thousandths, and all others in hundredths.
_DECIMALS = dict.fromkeys("bif clp djf gnf jpy kmf krw mga pyg rwf vnd vuv xaf xof xpf".split(), 0)  # noqa: SIM905
_DECIMALS |= dict.fromkeys(("bhd", "jod", "kwd", "omr", "tnd"), 3)
_NAMES_AN_ORDER = re.compile("invoice|order|rechnung|bestell", re.IGNORECASE)


class _Cursor(Struct):
    recent: dict[str, int] = {}  # the newest that were delivered, and when each was created


def fetch(visit: Visit) -> None:
    account, known = StripeAccount(visit.feed), msgspec.convert(visit.feed.cursor, _Cursor).recent
    since = visit.since(msgspec.convert(visit.feed.stored_settings, Stripe).since)
    first = max(datetime.combine(since, time(), BERLIN).timestamp(), max(known.values(), default=0) - OVERLAP)
    listed = list(takewhile(lambda each: each.created >= first, account.movements()))
    if new := [each for each in listed if each.id not in known]:
        # The last known row joins this report to the one before, so that no days seem to be missing.
        link = [each for each in listed if each.id in known][:1]
        newest = max(each.created for each in listed)
        recent = {each.id: each.created for each in listed if each.created >= newest - OVERLAP}
        visit.deliver([report(account, [*new, *link])], _Cursor(recent))


def report(account: StripeAccount, movements: list[Movement]) -> tuple[str, bytes]:
    """A refund's sale is listed with it however old it is, since a reader relates the two only within one file."""
    rows = {each.id: each for each in movements}
    charges = {each.source.id: each.source for each in movements if each.source and each.source.object == "charge"}
    for movement in movements:
        source = movement.source
        if source and source.object in ("refund", "dispute") and (id := source.charge) and id not in charges:
            charges[id] = account.charge(id)
            if sale := charges[id].balance_transaction:
                rows[sale] = account.movement(sale)
    ordered = sorted(rows.values(), key=lambda each: (each.created, each.amount < 0, each.id))
    text = io.StringIO()
    csv.writer(text).writerows([_COLUMNS.split(), *(_row(each, charges) for each in ordered)])
    return f"stripe-{datetime.fromtimestamp(ordered[-1].created, BERLIN):%Y-%m-%d-%H%M%S}.csv", text.getvalue().encode()


def _row(movement: Movement, charges: dict[str, Source]) -> list[str]:
    source = movement.source or Source(id="")
    charge = charges.get(source.charge or source.id) or Source(id="")
    billing, shipping = charge.billing_details or Contact(), charge.shipping or Contact()
    foreign = source.currency if charge.id and source.currency != movement.currency else None
    return [
        movement.id,
        f"{datetime.fromtimestamp(movement.created, UTC):%Y-%m-%d %H:%M:%S}",
        movement.currency,
        *(_units(each, movement.currency) for each in (movement.amount, movement.fee, movement.net)),
        movement.reporting_category,
        source.id,
        charge.id,
        _cell([movement.description, *_orders(source), *_orders(charge)]),
        _cell([billing.name or shipping.name or billing.email]),
        *(_cell([each.address.country if each.address else ""]) for each in (shipping, billing)),
        _units(source.amount or 0, foreign) if foreign else "",
        foreign or "",
    ]


def _orders(source: Source) -> list[str]:
    """Shops keep the order's number in the metadata, and it finds the invoice."""
    named = sorted((source.metadata or {}).items())
    return [str(value) for name, value in named if _NAMES_AN_ORDER.search(name) and not name.endswith("key")]


def _units(amount: int, currency: str) -> str:
    return f"{Decimal(amount).scaleb(-_DECIMALS.get(currency, 2)):.2f}"


def _cell(pieces: Iterable[str | None]) -> str:
    """A customer's words stay text when the stored file is opened in a spreadsheet."""
    return safe_text(" ".join(" ".join(dict.fromkeys(filter(None, pieces))).split()))
