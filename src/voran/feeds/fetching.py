"""Fetching from a company's feeds."""

from voran.core.access import Access


def fetch_due(access: Access) -> None:
    pass
