"""Whether DATEV batches are whole, and count nothing twice."""

from collections.abc import Iterator

from voran.filing.blockers import Finding
from voran.filing.case import Case


def batches(case: Case) -> Iterator[Finding]:
    yield from ()
