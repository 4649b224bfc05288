"""The sweep as Huey jobs. A job only says what to look at, so a lost or doubled one is harmless."""

import logging
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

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
    from huey import PostgresHuey, SqliteHuey, crontab

    from voran.jobs import notifying, sweeping

    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(message)s")
    if database_file():
        huey = SqliteHuey("voran", filename=str(home() / "queue.sqlite3"), results=False, timeout=60)
    else:
        huey = PostgresHuey("voran", dsn=os.environ["VORAN_DATABASE_URL"], results=False)
    deliver = huey.task(name="deliver")(_job(notifying.deliver))
    look_at = huey.task(name="look_at")(_job(sweeping.look_at))

    def deliver_due(_: int) -> None:
        deliver.map(notifying.due_targets())

    def come_round(_: int) -> None:
        if not huey.pending_count():  # else the last pass is still being worked off
            look_at.map(sweeping.begin_pass())
            send_news(0)

    send_news = huey.task(name="send_news")(_job(deliver_due))
    begin = _job(come_round)
    huey.periodic_task(crontab(), name="come_round")(lambda: begin(0))
    connection.close()
    huey.create_consumer(workers=threads, max_delay=2, graceful_signal="TERM", shutdown_timeout=SECONDS_TO_FINISH).run()


def _job(work: Callable[[int], Any]) -> Callable[[int], None]:
    """One slow company or target must not take all threads, so a job that is running here is not begun again."""
    from django.db import close_old_connections

    busy: dict[int, object] = {}

    def job(number: int) -> None:
        if busy.setdefault(number, mine := object()) is mine:
            try:
                close_old_connections()
                work(number)
            finally:
                del busy[number]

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
