"""Between the books' tables and the books in memory."""

from collections.abc import Sequence
from datetime import date
from threading import Lock

import msgspec
from django.db.models import Max
from django.utils import timezone

from voran.books.decisions import Body, Decision, Decisions, ExchangeRate, Hold, RemoveFile
from voran.books.held import stand_in
from voran.books.ledger import Books, Document, Export, NumberedBatch
from voran.books.models import Reading, Source, StoredDecision
from voran.books.rates import ExchangeRates
from voran.books.readings import PackedStatement, Stored, Unread, decode
from voran.core import audit
from voran.core.access import Access, raise_revision
from voran.core.models import Company
from voran.readers.records import Batch, Invoice, Rate, Rates
from voran.vat.periods import BY_DAY, today

CACHED_RECORDS = 300_000  # about 150 MB
_DECISIONS = msgspec.json.Decoder(Body)
_cache: dict[int, tuple[object, Books]] = {}
_cache_lock = Lock()


def books_of(company: Company) -> Books:
    """The evaluated books at the company's revision, or a later one."""
    day = today()
    version = (company.revision, company.revised_at, day)
    with _cache_lock:
        known, books = _cache.pop(company.pk, (None, None))
        if books is not None and known == version:
            _cache[company.pk] = (version, books)  # the last is the latest used
            return books
    del books  # stale books would double the memory
    books = _evaluated(company, decisions_of(company), day)
    with _cache_lock:
        _cache[company.pk] = (version, books)
        _make_room(keep=company.pk)
    return books


def _make_room(keep: int) -> None:
    size = 0
    for key, (_, books) in reversed(list(_cache.items())):
        size += 1000 + len(books.transactions) + 10 * len(books.documents)
        if size > CACHED_RECORDS and key != keep:
            del _cache[key]


def books_if(company: Company, access: Access, *bodies: Body) -> Books:
    """The books as they would be after these decisions. Stores nothing."""
    made = decisions_of(company).made
    step, now = len(made) + 1, timezone.now()
    tried = [Decision(number, step, body, access.actor, True, now) for number, body in enumerate(bodies, step)]
    return _evaluated(company, Decisions([*made, *tried]), today())


def decisions_of(company: Company) -> Decisions:
    rows = StoredDecision.objects.filter(company=company).order_by("number")
    columns = rows.values_list("number", "step", "body", "actor", "by_person", "made_at", "agent_run")
    return Decisions([Decision(row[0], row[1], _DECISIONS.decode(row[2]), *row[3:]) for row in columns])


def decide(company: Company, access: Access, bodies: Sequence[Body], *, agent_run: int | None = None) -> list[int]:
    """Appends one command's decisions under the company's lock, and returns their numbers."""
    step = (StoredDecision.objects.filter(company=company).aggregate(last=Max("number"))["last"] or 0) + 1
    for number, body in enumerate(bodies, step):
        StoredDecision.objects.create(
            company=company,
            number=number,
            step=step,
            body=msgspec.json.encode(body).decode(),
            actor=access.actor,
            by_person=access.is_person and agent_run is None,
            agent_run=agent_run,
        )
        audit.record(company, access, "decision.made", number=number, decision=body, agent_run=agent_run)
    raise_revision(company)
    return list(range(step, step + len(bodies)))


def _evaluated(company: Company, decisions: Decisions, day: date) -> Books:
    from voran.books.evaluation import evaluate  # importing a file needs none of it

    return evaluate(_load(company, decisions, day))


def _load(company: Company, decisions: Decisions, day: date) -> Books:
    removed = {removal.sha256 for removal in decisions.bodies(RemoveFile)}
    holds = {hold.body.sha256: hold.number for hold in decisions.of(Hold)}
    stored = _readings(company, removed)
    names: dict[str, list[str]] = {}
    for sha256, name in Source.objects.filter(company=company).order_by("pk").values_list("sha256", "name"):
        names.setdefault(sha256, []).append(name)
    exports, batches, tables = [], [], []
    documents: dict[str, Document] = {}
    for _, sha256, first, agent_run, record in stored:
        # A file that was read after all is no longer an unreadable document.
        documents.pop(sha256, None)
        if sha256 in holds and isinstance(record, PackedStatement | Batch | Rates):
            documents[sha256] = stand_in(sha256, holds[sha256], names[sha256])
        elif isinstance(record, PackedStatement):
            exports.append(Export(sha256, record.head, sorted(record.transactions(first, sha256), key=BY_DAY)))
        elif isinstance(record, Batch):
            batches.append(NumberedBatch(sha256, first, record))
        elif isinstance(record, Rates):
            tables.append((sha256, record.rates))
        else:
            documents[sha256] = Document(
                id=f"D{first}",
                sha256=sha256,
                names=tuple(names[sha256]),
                invoice=record if isinstance(record, Invoice) else Invoice(source=""),
                problem=record.problem if isinstance(record, Unread) else None,
                agent_run=agent_run,
            )
    return Books(
        own=company.party,
        settings=company.tax_settings,
        start=company.start,
        today=day,
        decisions=decisions,
        names=names,
        rates=_rates(tables, decisions),
        exports=exports,
        batches=batches,
        documents=list(documents.values()),
    )


def _readings(company: Company, removed: set[str]) -> list[tuple[int, str, int, int | None, Stored]]:
    """Oldest first. They are sorted here, since the database would copy every body to do it."""
    rows = Reading.objects.filter(company=company).values_list("pk", "sha256", "first", "agent_run", "body")
    return sorted(
        (pk, sha256, first, agent_run, decode(body))
        for pk, sha256, first, agent_run, body in rows.iterator()
        if sha256 not in removed
    )


def _rates(tables: list[tuple[str, list[Rate]]], decisions: Decisions) -> ExchangeRates:
    """The BMF extends its table each month, so the longer one is the newer. A typed rate outranks both."""
    tables.sort(key=lambda table: (len(table[1]), table[0]))
    typed = [decided.rate for decided in decisions.bodies(ExchangeRate)]
    return ExchangeRates([*(rate for _, rates in tables for rate in rates), *typed])
