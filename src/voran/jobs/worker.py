"""The sweep as Huey jobs. A job only says what to look at, so a lost or doubled one is harmless."""

import logging
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from voran.core.home import database_file, home

THREADS = 4
RESTART_AFTER = 5  # seconds
SECONDS_TO_FINISH = 10


@contextmanager
def running() -> Iterator[None]:
    """Keeps a consumer running as a child process, which ends when its parent does, however that ends."""
    leaving, turn = threading.Event(), threading.Lock()
    child = _start()

    def keep_alive() -> None:
        nonlocal child
        while True:
            child.wait()
            leaving.wait(RESTART_AFTER)
            with turn:
                if leaving.is_set():
                    return
                child.communicate()
                child = _start()

    threading.Thread(target=keep_alive, daemon=True).start()
    try:
        yield
    finally:
        with turn:
            leaving.set()
        child.communicate()  # closes its input, and waits


def _start() -> "subprocess.Popen[bytes]":
    # In a session of its own, Ctrl-C reaches only the parent, which then ends it.
    command = [sys.executable, "-P", "-m", "voran.jobs.worker"]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, start_new_session=True)


def consume(threads: int = THREADS) -> None:
    """Runs until a signal ends it. It needs the main thread, and an open database."""
    from django.db import connection
    from huey import PostgresHuey, SqliteHuey, crontab  # type: ignore[import-untyped]

    from voran.core.models import Notice
    from voran.jobs import notifying, sweeping

    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(message)s")
    if database_file():
        huey = SqliteHuey("voran", filename=str(home() / "queue.sqlite3"), results=False, timeout=60)
    else:
        huey = PostgresHuey("voran", dsn=os.environ["VORAN_DATABASE_URL"], results=False)

    def send_news() -> None:
        deliver.map(notifying.due_targets())

    def look_at(company_id: int) -> None:
        sweeping.look_at(company_id)
        if Notice.objects.filter(company_id=company_id, sent_at=None).exists():
            news()

    def come_round() -> None:
        if not huey.pending_count():  # else the last pass is still being worked off
            look.map(sweeping.begin_pass())
            news()

    deliver = huey.task(name="deliver")(_job(notifying.deliver))
    news = huey.task(name="send_news", priority=-1)(_job(send_news))  # after the looks that are queued
    look = huey.task(name="look_at")(_job(look_at))
    huey.periodic_task(crontab(), name="come_round")(_job(come_round))
    connection.close()
    huey.create_consumer(workers=threads, max_delay=2, graceful_signal="TERM", shutdown_timeout=SECONDS_TO_FINISH).run()


def _job(work: Callable[..., object]) -> Callable[..., None]:
    """One slow company or target must not take all threads, so a job that is running here is not begun again."""
    from django.db import close_old_connections

    busy: dict[tuple[int, ...], object] = {}

    def job(*numbers: int) -> None:
        if busy.setdefault(numbers, mine := object()) is mine:
            try:
                close_old_connections()
                work(*numbers)
            finally:
                del busy[numbers]

    return job


def _as_a_child() -> None:
    from voran.core.database import open_database

    def leave_with_the_parent() -> None:
        while os.read(0, 1024):
            pass
        os._exit(0)  # at any instruction, which the send is built to survive

    threading.Thread(target=leave_with_the_parent, daemon=True).start()
    open_database()
    consume()


if __name__ == "__main__":
    _as_a_child()
