"""What every worker shares, at 100,000 companies: the pass, the metrics and the gateway.

Run as `python -m benchmarks.crowd`; it needs PostgreSQL's programs. The companies have runs, but no books.
"""

import argparse
import statistics
import tempfile
import time
import timeit
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from pathlib import Path

from benchmarks import night
from tests import servers

PERIODS = [f"2026-{month:02}" for month in range(1, 13)]


def add_companies(count):
    """Each has been looked at today, and has a year of returns, of which the last is open."""
    from django.db import connection
    from django.utils import timezone

    from voran.core.models import Company
    from voran.filing.models import Run
    from voran.jobs.models import Look
    from voran.vat.periods import today

    now, day = timezone.now(), date(2026, 1, 1)
    first = Company.objects.create(name="Firma", start=day, channel="sandbox", revised_at=now)
    Look.objects.create(company=first, at=now, revised_at=now, day=today())
    alike = {"company": first, "kind_name": "ustva", "practice": True, "channel": "sandbox", "payload": b" " * 1500}
    for name in PERIODS:
        Run.objects.create(period_name=name, state="NEEDS_INPUT" if name == PERIODS[-1] else "FILED", due=day, **alike)
    with connection.cursor() as cursor:
        for model, key in ((Company, "id"), (Look, "company_id"), (Run, "company_id")):
            table, fields = model._meta.db_table, model._meta.concrete_fields
            rest = ", ".join(field.column for field in fields if field.column not in ("id", key))
            copies = f"SELECT number, {rest} FROM generate_series(2, {count}) AS number, {table}"
            cursor.execute(f"INSERT INTO {table} ({key}, {rest}) {copies}")
        cursor.execute("VACUUM ANALYZE")


def milliseconds(work):
    return round(1000 * statistics.median(timeit.repeat(work, number=1, repeat=5)))


def sends_a_second(count):
    from msgspec import structs

    from tests.elster.returns import FILER, payload
    from voran.elster.client import Gateway

    gateway = Gateway.connect(practice=True)
    bodies = [payload(filer=structs.replace(FILER, tax_number=night.tax_number(each))) for each in range(count)]
    journal, began = gateway.check(bodies[0]).journal, time.perf_counter()
    with ThreadPoolExecutor(8) as pool:
        sent = pool.map(lambda each: gateway.send(str(each), bodies[each], journal=journal, follows=None), range(count))
        assert {outcome.outcome for outcome in sent} == {"accepted"}
    return round(count / (time.perf_counter() - began))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--companies", type=int, default=100_000)
    count = parser.parse_args().companies
    with tempfile.TemporaryDirectory() as scratch, servers.postgres() as database:
        night.use(Path(scratch), database)
        night.open_voran()
        from voran.jobs import metrics, sweeping
        from voran.jobs.consumer import MOST_IN_A_PASS
        from voran.jobs.models import Look

        add_companies(count)
        print("a pass that finds nothing:", milliseconds(lambda: sweeping.begin_pass(most=MOST_IN_A_PASS)), "ms")
        Look.objects.update(day=None)
        print("a pass on a new day:", milliseconds(lambda: sweeping.begin_pass(most=MOST_IN_A_PASS)), "ms")
        print("a job's own check:", milliseconds(lambda: sweeping.wants_a_look(count // 2)), "ms")
        print("the metrics:", milliseconds(metrics.exposition), "ms")
        with night.gateway(Path(scratch)):
            print("the gateway and its sandbox:", sends_a_second(1000), "sends a second")


if __name__ == "__main__":
    main()
