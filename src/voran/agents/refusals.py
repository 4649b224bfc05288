"""Why a proposal was not used, and where the work goes from there."""

from enum import StrEnum, auto

from voran.errors import Refused
from voran.text import Text


class Gate(StrEnum):
    CALL = auto()  # before any gate: there was no answer to judge
    SCHEMA = auto()
    BUSINESS = auto()
    PERMISSION = auto()


class Route(StrEnum):
    FALL_BACK = auto()  # to the next proposer, and after the last to a person
    ASK_PERSON = auto()
    DROP = auto()


class Code(StrEnum):
    NO_PROPOSAL = auto()
    UNAVAILABLE = auto()
    TOO_SLOW = auto()
    TOO_LONG = auto()
    TOO_MANY_STEPS = auto()
    REJECTED = auto()  # the server will not take this request
    TOO_COSTLY = auto()  # for one task
    OVER_BUDGET = auto()  # for the month
    MALFORMED = auto()
    NOT_IN_SOURCE = auto()
    DOES_NOT_ADD_UP = auto()
    UNKNOWN_RECORD = auto()  # also another company's
    IMPLAUSIBLE = auto()
    LOW_CONFIDENCE = auto()
    OVER_LIMIT = auto()  # more than the records allow
    ALREADY_DECIDED = auto()
    UNDONE_BEFORE = auto()
    NOT_PERMITTED = auto()
    OVER_RISK = auto()

    @property
    def gate(self) -> Gate:
        return _WAYS[self][0]

    @property
    def route(self) -> Route:
        return _WAYS[self][1]


_WAYS = {
    Code.NO_PROPOSAL: (Gate.CALL, Route.FALL_BACK),
    Code.UNAVAILABLE: (Gate.CALL, Route.FALL_BACK),
    Code.TOO_SLOW: (Gate.CALL, Route.FALL_BACK),
    Code.TOO_LONG: (Gate.CALL, Route.FALL_BACK),
    Code.TOO_MANY_STEPS: (Gate.CALL, Route.FALL_BACK),
    Code.REJECTED: (Gate.CALL, Route.FALL_BACK),
    Code.TOO_COSTLY: (Gate.CALL, Route.FALL_BACK),
    Code.OVER_BUDGET: (Gate.CALL, Route.FALL_BACK),
    Code.MALFORMED: (Gate.SCHEMA, Route.FALL_BACK),
    Code.NOT_IN_SOURCE: (Gate.BUSINESS, Route.FALL_BACK),
    Code.DOES_NOT_ADD_UP: (Gate.BUSINESS, Route.FALL_BACK),
    Code.UNKNOWN_RECORD: (Gate.BUSINESS, Route.FALL_BACK),
    Code.IMPLAUSIBLE: (Gate.BUSINESS, Route.FALL_BACK),
    Code.LOW_CONFIDENCE: (Gate.BUSINESS, Route.FALL_BACK),
    Code.OVER_LIMIT: (Gate.BUSINESS, Route.ASK_PERSON),
    Code.ALREADY_DECIDED: (Gate.BUSINESS, Route.DROP),
    Code.UNDONE_BEFORE: (Gate.BUSINESS, Route.ASK_PERSON),
    Code.NOT_PERMITTED: (Gate.PERMISSION, Route.DROP),
    Code.OVER_RISK: (Gate.PERMISSION, Route.ASK_PERSON),
}
# These say nothing about the task, so it is worth asking again later.
PASSING = (Code.UNAVAILABLE, Code.TOO_SLOW, Code.OVER_BUDGET)


class Refusal(Refused):
    """Raised by a gate. The runner records it, so it never reaches a door."""

    def __init__(self, code: Code, template: str | Text, /, **values: object) -> None:
        super().__init__(template, **values)
        self.code = code
