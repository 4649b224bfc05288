"""The sweep as Huey jobs. A job only says what to look at, so a lost or doubled one is harmless."""

import logging
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from django.db import close_old_connections, connection
from django.utils import timezone
from huey import Huey, PostgresHuey, SqliteHuey

from voran import logs
from voran.core.home import database_file, home
from voran.core.locks import Busy, exclusive
from voran.jobs import notifying, sweeping

log = logging.getLogger(__name__)
THREADS = 4
BETWEEN_PASSES = timedelta(seconds=10)
MOST_IN_A_PASS = 500  # so that an approved return waits for no more looks than these
SECONDS_TO_FINISH = 10


def consume(threads: int = THREADS) -> None:
    """Runs until a signal ends it. It needs the main thread."""
    logs.start()
    with exclusive("queue"):  # workers that start together would each create its tables
        huey = _queue()
    look = huey.task(name="look_at")(_surviving()(_look_if_wanted))
    deliver = huey.task(name="deliver", priority=1)(_surviving()(notifying.deliver))

    def come_round() -> None:
        more_to_come = False
        while True:
            with _surviving():
                if not huey.pending_count() and (more_to_come or _is_time()):
                    companies = sweeping.begin_pass(most=MOST_IN_A_PASS)
                    more_to_come = len(companies) == MOST_IN_A_PASS
                    look.map(companies)
                    deliver.map(notifying.due_targets())
            time.sleep(1)

    connection.close()
    threading.Thread(target=come_round, daemon=True).start()
    huey.create_consumer(
        workers=threads, periodic=False, max_delay=1, graceful_signal="TERM", shutdown_timeout=SECONDS_TO_FINISH
    ).run()


def _queue() -> Huey:
    if database_file():
        return SqliteHuey("voran", filename=str(home() / "queue.sqlite3"), results=False, timeout=60)
    return PostgresHuey("voran", dsn=os.environ["VORAN_DATABASE_URL"], results=False)


def _is_time() -> bool:
    """Whichever worker sees it first begins the pass. A clock that was set back must not stop them all."""
    last = sweeping.last_sweep()
    return last is None or abs(timezone.now() - last) >= BETWEEN_PASSES


def _look_if_wanted(company_id: int) -> None:
    """A slow company is queued again by each pass, and must not take all threads or ask a model twice."""
    with suppress(Busy), exclusive(f"look-{company_id}", wait=0):
        if sweeping.wants_a_look(company_id):
            sweeping.look_at(company_id)


@contextmanager
def _surviving() -> Iterator[None]:
    try:
        close_old_connections()
        yield
    except Exception as error:
        if sweeping.is_outage(error):
            log.warning("The database is away. The work goes on when it is back.")
        else:
            log.exception("A job failed. The next pass tries it again.")
