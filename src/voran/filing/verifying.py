"""Proves that what is stored is what was written: the audit log vouches for everything else."""

from collections.abc import Iterator

import msgspec
from msgspec import Struct

from voran.books.models import Reading, Source, StoredDecision
from voran.core import audit, files
from voran.core.access import Access, locked
from voran.core.audit import Event
from voran.core.choices import Role
from voran.core.models import Company, Operation
from voran.errors import Refused
from voran.filing.models import Run
from voran.filing.states import State
from voran.text import Text, say


class Verified(Struct, frozen=True):
    events: int
    files: int
    filings: int
    head: str  # noted elsewhere, it proves later that the log up to here was not rewritten
    faults: list[Text]


def verify(access: Access) -> Verified:
    # The lock gives one consistent view of the tables. Files never change, and are read after it.
    with locked(access, Role.READ_ONLY) as company:
        if fault := audit.chain_fault(company):
            return Verified(company.audit_length, 0, 0, company.audit_head, [fault])
        events = list(audit.events(company.pk))
        faults = [*_books(company, events), *_operations(company, events), *_filings(company, events)]
        filings = Run.objects.filter(company=company, state=State.FILED).count()
    digests = stored_files(events)
    for digest in sorted(digests):
        try:
            files.get(digest)
        except Refused as refusal:
            faults.append(refusal.text)
    return Verified(len(events), len(digests), filings, company.audit_head, faults)


def stored_files(events: list[Event]) -> set[str]:
    """Every file that the log names."""
    digests = {digest for event in events for digest, _ in event.data.get("files", ())}
    named = (
        data.get(key)
        for event in events
        for data in (event.data, event.data.get("decision", {}))
        for key in ("snapshot", "answer", "protocol", "proof")
    )
    return digests | {digest for digest in named if digest}


def _books(company: Company, events: list[Event]) -> Iterator[Text]:
    imports = [event.data for event in events if event.action == "files.imported"]
    sources = Source.objects.filter(company=company).values_list("sha256", "name")
    if set(sources) != {tuple(each) for data in imports for each in data["files"]}:
        yield say("The list of imported files was changed.")
    readings = Reading.objects.filter(company=company).order_by("pk").values_list("sha256", "body")
    logged = [tuple(each) for data in imports for each in data["readings"]]
    if [(sha256, audit.sha256(bytes(body))) for sha256, body in readings.iterator()] != logged:
        yield say("What was read from the imported files was changed.")
    stored = StoredDecision.objects.filter(company=company).order_by("number").values_list("number", "actor", "body")
    made = [
        (each.data["number"], each.actor, each.data["decision"]) for each in events if each.action == "decision.made"
    ]
    if [(number, actor, msgspec.json.decode(body)) for number, actor, body in stored] != made:
        yield say("A decision was changed, added or deleted.")


def _operations(company: Company, events: list[Event]) -> Iterator[Text]:
    logged = {each.data["operation"]: each.data["hash"] for each in events if each.action == "operation.begun"}
    stored = {str(each.key): audit.sha256(bytes(each.payload)) for each in Operation.objects.filter(company=company)}
    for key in sorted(logged.keys() | stored.keys()):
        if logged.get(key) != stored.get(key):
            yield say("The payload of operation {key} was changed, added or deleted.", key=key)


def _filings(company: Company, events: list[Event]) -> Iterator[Text]:
    last = {each.data["run"]: each.data for each in events if each.action in ("run.opened", "run.moved")}
    stored = {run.pk: run for run in Run.objects.filter(company=company)}
    for number in sorted(last.keys() | stored.keys()):
        data, run = last.get(number), stored.get(number)
        if data is None or run is None or (run.state, run.period_name) != (data["state"], data["period"]):
            yield say("Run {number} is not in the state that the audit log gives it.", number=number)
        elif "hash" in data:
            intact = audit.sha256(bytes(run.payload or b"")) == run.approved_hash == data["hash"]
            content = audit.sha256(msgspec.json.encode(run.declared, order="sorted"))
            if not intact or (run.state == State.FILED and (run.ticket, content) != (data["ticket"], data["content"])):
                yield say("The payload, figures or ticket of {period} were changed.", period=run.period)
