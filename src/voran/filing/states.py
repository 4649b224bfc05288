"""The nine states of a run, and the moves between them."""

from enum import StrEnum


class State(StrEnum):
    SCHEDULED = "SCHEDULED"
    COLLECTING = "COLLECTING"
    RECONCILING = "RECONCILING"
    NEEDS_INPUT = "NEEDS_INPUT"
    READY_FOR_APPROVAL = "READY_FOR_APPROVAL"
    APPROVED = "APPROVED"
    SUBMITTING = "SUBMITTING"
    FILED = "FILED"
    FAILED = "FAILED"


TRANSITIONS = {
    State.SCHEDULED: {State.COLLECTING},
    State.COLLECTING: {State.RECONCILING},
    State.RECONCILING: {State.NEEDS_INPUT, State.READY_FOR_APPROVAL},
    State.NEEDS_INPUT: {State.RECONCILING, State.FILED},
    State.READY_FOR_APPROVAL: {State.APPROVED, State.RECONCILING},
    State.APPROVED: {State.SUBMITTING, State.RECONCILING},
    State.SUBMITTING: {State.FILED, State.NEEDS_INPUT, State.FAILED, State.APPROVED},
    State.FAILED: {State.APPROVED, State.RECONCILING},
    State.FILED: set(),
}
