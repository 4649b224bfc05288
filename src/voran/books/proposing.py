"""Asks the proposers about what is still open."""

from voran.core.access import Access
from voran.vat.periods import Period


def propose(access: Access, period: Period) -> None:
    pass
