"""What a package hands to the agent layer.

A *case* (C) is all that a proposer is shown. A *proposal* (P) is its answer. Both are msgspec Structs.
An app lists its workflows as WORKFLOWS in a module `workflows`, where evals and monitoring find them.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any, Generic, TypeVar

import msgspec
from django.apps import apps
from django.utils.module_loading import module_has_submodule
from msgspec import Meta, Struct

from voran.agents.models import AgentRun
from voran.core.access import Access
from voran.core.choices import Role
from voran.core.models import Company
from voran.errors import NotFound
from voran.text import Text

C = TypeVar("C")
P = TypeVar("P")
Confidence = Annotated[float, Meta(ge=0, le=1)]


class Schema(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The base of a proposal. A `confidence` field, from 0 to 1, can send it to a person and do nothing else."""


class Origin(StrEnum):
    BUILT_IN = "built-in"
    MODEL = auto()
    OUTSIDE = auto()


class Effect(StrEnum):
    """What Voran did with a proposal."""

    ACCEPTED = auto()  # used without a question, which the runner allows only for a built-in proposer
    WAITS = auto()  # for a person, or for independent evidence
    SHOWN = auto()
    UNCHANGED = auto()
    REFUSED = auto()


class Context(Struct, frozen=True):
    """What the gates may trust. `company` is locked."""

    company: Company
    access: Access
    origin: Origin


class Plan(Struct, frozen=True):
    """What is to be done with a proposal that has passed. `write` gets the run's ID, under the same lock."""

    effect: Effect
    note: Text
    write: Callable[[int], object] | None = None
    risk: int = 0  # where only the proposal shows how much hangs on it


class Tool(Struct, frozen=True):
    """Something that a model may look up. It takes one string, reads only, and may raise Refused."""

    name: str
    description: str
    look_up: Callable[[str], object]


class Example(Struct, Generic[C], frozen=True):
    name: str
    case: C
    expected: dict[str, Any]


class Answer(Struct, frozen=True):
    """What a person later decided about a run's subject."""

    agrees: bool  # with what was proposed, whether or not a gate refused it
    expected: dict[str, Any]
    case: object = None  # where the run does not keep its own


@dataclass(frozen=True, kw_only=True)
class Task(Generic[C]):
    case: C
    subjects: tuple[str, ...]  # IDs from the caller, never from a proposer
    risk: int = 0  # the most cents that can hang on it
    tools: Sequence[Tool] = ()


@dataclass(frozen=True, kw_only=True)
class Workflow(Generic[C, P]):
    name: str
    case: type[C]
    schema: type[P]
    # The business gate has two halves, and both raise Refusal. `check` needs only the case, so evals run it too.
    check: Callable[[C, P], object]
    # `plan` reloads the facts under the lock and writes nothing.
    plan: Callable[[Context, Task[C], P], Plan]
    role: Role = Role.BOOKKEEPER
    built_in: Callable[[C], P | None] | None = None  # None is "I have nothing", upon which a model is asked
    prompt: str = ""  # the first version; without one, no model is ever asked
    images: Callable[[C], list[bytes]] | None = None  # JPEGs, for a model that sees
    score: Callable[[C, P, dict[str, Any]], bool] | None = None  # against an example's `expected`
    examples: Callable[[], Sequence[Example[C]]] = tuple
    answers: Callable[[Company, Sequence[AgentRun]], Mapping[int, Answer]] | None = None  # by the runs' IDs


def known() -> dict[str, Workflow[Any, Any]]:
    owners = (app.name for app in apps.get_app_configs() if module_has_submodule(app.module, "workflows"))
    return {each.name: each for owner in owners for each in import_module(f"{owner}.workflows").WORKFLOWS}


def named(name: str) -> Workflow[Any, Any]:
    workflows = known()
    if name not in workflows:
        raise NotFound("There is no workflow {name}. Choose from: {names}.", name=name, names=", ".join(workflows))
    return workflows[name]


def json_schema(schema: type) -> dict[str, Any]:
    """Servers want an object at the root, and msgspec puts a reference there."""
    parts = msgspec.json.schema(schema)["$defs"]
    root: dict[str, Any] = parts.pop(schema.__name__)
    return root | {"$defs": parts} if parts else root


def load_examples(module_file: str, case: type[C]) -> list[Example[C]]:
    """From the TOML file beside a module. Each table is one example: `expected`, and the fields of its case."""
    tables = msgspec.toml.decode(Path(module_file).with_suffix(".toml").read_bytes())
    return [Example(name, msgspec.convert(table, case), table["expected"]) for name, table in tables.items()]
