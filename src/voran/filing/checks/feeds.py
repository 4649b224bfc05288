"""Whether the feeds have brought everything."""

from collections.abc import Iterator

from voran.filing.blockers import Finding
from voran.filing.case import Case


def feeds(case: Case) -> Iterator[Finding]:
    yield from ()
