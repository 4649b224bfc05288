"""Figures for Prometheus. They come from the database, so every web process gives the same and none is lost."""

from collections.abc import Iterator
from typing import Any

from django.db.models import Count, Min, Q, QuerySet
from django.utils import timezone
from prometheus_client import generate_latest
from prometheus_client.core import GaugeMetricFamily as Gauge
from prometheus_client.registry import Collector

from voran.core.choices import Channel
from voran.core.models import Company, Operation
from voran.feeds.models import Feed
from voran.filing.models import Run
from voran.filing.states import State
from voran.jobs import sweeping
from voran.jobs.models import Delivery, Look, Target
from voran.refunds.models import Refund
from voran.vat.periods import today


def exposition() -> bytes:
    return generate_latest(_Database())


class _Database(Collector):
    def collect(self) -> Iterator[Gauge]:
        yield from _of_runs()
        last = sweeping.last_sweep()
        yield Gauge("voran_last_sweep_timestamp_seconds", "When a pass last began.", last.timestamp() if last else 0)
        unresolved = Operation.objects.filter(state__in=Operation.UNRESOLVED)
        yield _counted("voran_unresolved_operations", "Sends without a known outcome.", unresolved, "effect", "state")
        yield _counted("voran_refunds", "Refunds.", Refund.objects.all(), "state")
        for name, meaning, rows in (
            ("companies", "Companies.", Company.objects.all()),
            ("companies_waiting", "Companies that the sweeper has yet to look at.", sweeping.wanting_a_look()),
            ("companies_failing", "Companies whose last look failed.", Look.objects.exclude(failure="")),
            ("feeds_failing", "Feeds whose last fetch failed.", Feed.objects.filter(stored_problem__isnull=False)),
            ("targets_failing", "Targets that refused their last notice.", Target.objects.filter(failures__gt=0)),
            ("notices_waiting", "Notices that a target has yet to take.", Delivery.objects.all()),
        ):
            yield Gauge(f"voran_{name}", meaning, rows.count())


def _of_runs() -> Iterator[Gauge]:
    runs = Run.objects.filter(dropped=False)
    yield _counted("voran_runs", "Returns.", runs, "kind_name", "channel", "state")
    practising = Q(company__channel=Channel.SANDBOX)  # a change of channel leaves the other kind of run behind
    unfiled = runs.filter(Q(practice=True) & practising | Q(practice=False) & ~practising).exclude(state=State.FILED)
    due = unfiled.filter(correction=False, due__lte=today())
    yield _counted(
        "voran_runs_due", "Unfiled returns that are due today or overdue.", due, "kind_name", "channel", "state"
    )
    waits = Gauge("voran_longest_wait_seconds", "The longest time in a state.", labels=["channel", "state"])
    begun = unfiled.exclude(state=State.SCHEDULED)
    for channel, state, since in begun.values_list("channel", "state").annotate(since=Min("state_since")):
        waits.add_metric([channel, state], (timezone.now() - since).total_seconds())
    yield waits


def _counted(name: str, meaning: str, rows: QuerySet[Any], *fields: str) -> Gauge:
    gauge = Gauge(name, meaning, labels=[field.removesuffix("_name") for field in fields])
    for *values, count in rows.values_list(*fields).annotate(count=Count("pk")).order_by(*fields):
        gauge.add_metric(values, count)
    return gauge
