"""Named locks for work that takes too long for a transaction. A killed process leaves none behind."""

import hashlib
import math
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import Any

from django.db import OperationalError, connection

from voran.core.home import home
from voran.errors import Refused
from voran.text import Text, verbatim

_POLL = 0.05  # seconds


class Busy(Refused):
    """Another process or thread is at it."""


def exclusive(name: str, wait: float = math.inf, otherwise: Text | None = None) -> AbstractContextManager[None]:
    """Among all who share the database. Raises `Busy(otherwise)` after `wait` seconds. Never nest one name."""
    lock = _on_a_file if connection.vendor == "sqlite" else _on_the_server
    return lock(name, wait, Busy(otherwise or verbatim(name)))


@contextmanager
def _on_a_file(name: str, wait: float, busy: Busy) -> Iterator[None]:
    from filelock import FileLock, Timeout

    try:
        held = FileLock(home() / "locks" / f"{name}.lock").acquire(wait, _POLL)
    except Timeout:
        raise busy from None
    with held:
        yield


@contextmanager
def _on_the_server(name: str, wait: float, busy: Busy) -> Iterator[None]:
    """PostgreSQL frees the lock with its session, also in a restart. From then on, the holder's statements fail."""
    import psycopg

    key, deadline = int.from_bytes(hashlib.sha256(name.encode()).digest()[:8], signed=True), time.monotonic() + wait
    with connection.cursor() as cursor:
        while not cursor.execute("SELECT pg_try_advisory_lock(%s)", [key]).fetchone()[0]:
            if time.monotonic() >= deadline:
                raise busy
            time.sleep(_POLL)
    session = connection.connection

    def in_this_session(execute: Callable[..., Any], *statement: Any) -> Any:
        if connection.connection is not session:  # Django has connected anew
            raise OperationalError(f"the lock {name} was lost with its connection")
        return execute(*statement)

    try:
        with connection.execute_wrapper(in_this_session):
            yield
    finally:
        with suppress(psycopg.OperationalError):
            session.execute("SELECT pg_advisory_unlock(%s)", [key])
