"""An irreversible effect in three steps: commit the intent, send outside any transaction, commit the outcome.

No answer is no proof. An operation that got none stays open until `settle` learns or decides its fate.
"""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

from django.db import connection
from msgspec import Struct

from voran.core import audit
from voran.core.access import Access, locked
from voran.core.choices import Role
from voran.core.models import Company, Operation
from voran.errors import Refused

State = Operation.State


class Result(Struct, frozen=True):
    state: Operation.State
    details: dict[str, Any] = {}


class Effect(ABC):
    name: ClassVar[str]

    @abstractmethod
    def send(self, operation: Operation) -> Result | None:
        """Called at most once for an operation. None means no answer, or one that is not final."""

    @abstractmethod
    def settle(self, operation: Operation) -> Result | None:
        """May answer NOT_SENT only on proof that the operation can never arrive."""

    @abstractmethod
    def conclude(self, company: Company, access: Access, operation: Operation) -> None:
        """Moves the effect's own row, in the transaction that stores the outcome."""


def begin(
    company: Company, access: Access, effect: Effect, subject: int, payload: bytes, **context: object
) -> Operation:
    """Step 1, under the lock in which the caller checked the approval."""
    operation = Operation.objects.create(
        company=company, effect=effect.name, subject=subject, payload=payload, context=context
    )
    digest = audit.sha256(payload)
    audit.record(company, access, "operation.begun", operation=operation.key, effect=effect.name, hash=digest)
    return operation


def carry_out(access: Access, effect: Effect, operation: Operation) -> None:
    """Steps 2 and 3. Only the caller that began the operation may call this."""
    if connection.in_atomic_block:
        raise RuntimeError("an operation must be committed before it is sent")
    if result := effect.send(operation):
        record(access, effect, operation, result)


def settle(access: Access, effect: Effect, operation: Operation) -> None:
    if result := effect.settle(operation):
        record(access, effect, operation, result)


def record(access: Access, effect: Effect, operation: Operation, result: Result) -> None:
    """The first outcome stands. Only an acceptance, or a person, ends an unknown one."""
    with locked(access, Role.BOOKKEEPER) as company:
        # A restore can take the operation away while it is being sent, and give its number to another.
        if not Operation.objects.filter(pk=operation.pk, key=operation.key).exists():
            raise Refused("A backup was restored during this send. Its outcome was: {state}", state=result.state)
        operation.refresh_from_db()
        ends_doubt = operation.state == State.UNKNOWN and result.state in (State.ACCEPTED, State.DENIED)
        if operation.state != State.OPEN and not ends_doubt:
            return
        operation.state, operation.result = result.state, {**operation.result, **result.details}
        operation.save(update_fields=["state", "result"])
        audit.record(company, access, f"operation.{result.state}", operation=operation.key, **result.details)
        effect.conclude(company, access, operation)
