"""Proposers, their gates, and the account of what they did. Knows no VAT: a package above hands it a workflow."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from voran.core.access import Access


def describe(access: "Access", run_id: int) -> dict[str, Any]:
    """One run as plain data: who proposed what with which prompt, and what Voran did with it."""
    # Django imports this package before its tables can be imported.
    from voran.agents.monitoring import run_data, run_of

    return run_data(run_of(access, run_id), full=True)
