"""Locks for work that takes too long for a transaction. They are on files, so a killed process leaves none behind."""

from collections.abc import Iterator
from contextlib import contextmanager

from voran.core.home import home
from voran.errors import Refused
from voran.text import Text


class Busy(Refused):
    """Another process or thread is at it."""


@contextmanager
def exclusive(name: str, wait: float, otherwise: Text) -> Iterator[None]:
    from filelock import FileLock, Timeout

    lock = FileLock(home() / "locks" / f"{name}.lock")
    try:
        lock.acquire(timeout=wait)
    except Timeout:
        raise Busy(otherwise) from None
    try:
        yield
    finally:
        lock.release()
