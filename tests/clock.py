"""A clock that a test sets, for all of Voran in this process."""

from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from unittest.mock import patch

from voran.vat.periods import BERLIN


class Clock:
    def __init__(self):
        self.set("2027-01-02")

    def set(self, moment):
        self.now = datetime.fromisoformat(moment if "T" in moment else f"{moment}T09:00").replace(tzinfo=BERLIN)
        self.now = self.now.astimezone(UTC)

    def wait(self, **span):
        self.now += timedelta(**span)


@contextmanager
def stopped_clock():
    clock = Clock()

    class Set(datetime):
        @classmethod
        def now(cls, tz=None):
            clock.wait(milliseconds=1)  # no two moments are the same
            return clock.now.astimezone(tz)

    with patch("django.utils.timezone.datetime", Set), patch("voran.vat.periods.datetime", Set):
        yield clock
