"""The sweep: one pass that does whatever needs no person. It never approves, and any number may run at once."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime, timedelta

from django.db import InterfaceError, OperationalError, connection
from django.db.models import Case, Exists, F, OuterRef, Q, QuerySet, When
from django.utils import timezone
from msgspec import Struct

from voran.core import outbox
from voran.core.access import Access, locked
from voran.core.choices import Channel, Role
from voran.core.models import Company
from voran.core.outbox import Urgency
from voran.errors import Refused
from voran.feeds.fetching import fetch_due
from voran.feeds.kinds import INTERVALS
from voran.feeds.models import Feed
from voran.filing import scheduling, tending, waiting
from voran.filing.models import Run
from voran.filing.preparing import locked_with_books
from voran.filing.states import State
from voran.jobs import notifying
from voran.jobs.models import Look, Sweep
from voran.refunds.models import Refund
from voran.refunds.sweeping import sweep as sweep_refunds
from voran.text import Text, say
from voran.vat.periods import today

log = logging.getLogger(__name__)
AFTER_A_FAILURE = timedelta(minutes=5)
LONGEST_REST = timedelta(hours=26)  # a daily cron job stays within it


class Swept(Struct, frozen=True):
    companies: int  # that needed a look
    notices: int  # that a target took
    failures: dict[int, str]


def last_sweep() -> datetime | None:
    return Sweep.objects.values_list("at", flat=True).first()


def state() -> tuple[bool, Text]:
    """Whether the sweeper has run lately, and that in words."""
    last = last_sweep()
    advice = say("For reminders and retries, keep “voran serve” or “voran worker” running, or let cron sweep.")
    if last is None:
        return False, say("The sweeper has never run. {advice}", advice=advice)
    local = timezone.localtime(last)
    text = say("The sweeper last ran on {day} at {time}.", day=local.date(), time=f"{local:%H:%M}")
    if timezone.now() - last > LONGEST_REST:
        return False, say("{text} {advice}", text=text, advice=advice)
    return True, text


def failure_of(company_id: int) -> str:
    """What went wrong when the sweeper last looked at a company."""
    return Look.objects.filter(company_id=company_id).values_list("failure", flat=True).first() or ""


def sweep(*, now: bool = False) -> Swept:
    """With `now`, the waiting times before settling and retrying are skipped."""
    failures = {company_id: look_at(company_id, now=now) for company_id in begin_pass(now=now)}
    sent = sum(notifying.deliver(target_id, now=now) for target_id in notifying.due_targets(now=now))
    return Swept(len(failures), sent, {company_id: text for company_id, text in failures.items() if text})


def begin_pass(*, now: bool = False, most: int | None = None) -> list[int]:
    """The companies that need a look: first those with a return to send, then those that have waited longest."""
    Sweep.objects.bulk_create(
        [Sweep(pk=1, at=timezone.now())], update_conflicts=True, update_fields=["at"], unique_fields=["id"]
    )
    leaving = Run.objects.filter(state__in=(State.APPROVED, State.SUBMITTING), dropped=False)
    sends = Q(pk__in=leaving.exclude(channel=Channel.PORTAL).values("company_id"))
    ranked = wanting_a_look(now=now).alias(rank=Case(When(sends, then=0), default=1))
    return list(ranked.order_by("rank", F("look__at").asc(nulls_first=True), "pk").values_list("pk", flat=True)[:most])


def wanting_a_look(*, now: bool = False) -> QuerySet[Company]:
    """It reads no books. Whether a feed or a refund really is due, their own packages decide."""
    moment, may_be_due = timezone.now(), Q(tried_at=None)
    for kind, intervals in INTERVALS.items():
        may_be_due |= Q(kind=kind, tried_at__lte=moment - min(intervals))
    feeds = Feed.objects.filter(may_be_due, held=False)
    refunds = Refund.objects.filter(Q(check_at__isnull=False) if now else Q(check_at__lte=moment))
    resting = Q(again_at=None) if now else Q(again_at=None) | Q(again_at__gt=moment)
    unchanged = Look.objects.filter(
        company=OuterRef("pk"), audit_head=OuterRef("audit_head"), revised_at=OuterRef("revised_at"), day=today()
    )
    outside_work = Q(pk__in=feeds.values("company_id")) | Q(pk__in=refunds.values("company_id"))
    return Company.objects.filter(~Exists(unchanged.filter(resting)) | outside_work)


def look_at(company_id: int, *, now: bool = False) -> str:
    """Returns what went wrong. One step's failure stops neither the other steps nor other companies."""
    failures: list[str] = []
    with _noting(failures, company_id):
        _look_at(Access.of_voran(company_id), now, failures)
    return " ".join(dict.fromkeys(failures))


def _look_at(access: Access, now: bool, failures: list[str]) -> None:
    before, day = access.company(), today()
    for run in tending.open_runs(before):
        with _noting(failures, before.pk):
            tending.settle(access, run, now=now)
    with _noting(failures, before.pk):
        fetch_due(access)
    with _noting(failures, before.pk):
        sweep_refunds(access, now=now)
    with _noting(failures, before.pk):
        _schedule(access)
    for run in tending.runs_to_tend(access.company()):
        with _noting(failures, before.pk):
            tending.tend(access, run, now=now)
    with locked(access, Role.BOOKKEEPER) as company:
        _conclude(company, before, day, " ".join(dict.fromkeys(failures)))


def _conclude(company: Company, before: Company, day: date, failure: str) -> None:
    """Reminds of what waits, and notes what was seen: as it was before the look, where anything is left to do."""
    runs, pauses = tending.runs_to_tend(company), [AFTER_A_FAILURE] if failure else []
    for run in runs:
        if run.state != State.FILED:
            waiting.remind(company, run)
            pauses += filter(None, [tending.pause(run)])
    if failure:
        text = say("Voran could not do all of its work for this company. Run: voran doctor")
        outbox.tell(company, f"sweep failed {day}", text, Urgency.FAILURE)
    seen = before if any(tending.is_behind(company, run) for run in runs) else company
    fields = {"at": timezone.now(), "audit_head": seen.audit_head, "revised_at": before.revised_at, "day": day}
    fields |= {"again_at": timezone.now() + min(pauses) if pauses else None, "failure": failure}
    Look.objects.bulk_create(
        [Look(company=company, **fields)], update_conflicts=True, update_fields=fields, unique_fields=["company"]
    )


def _schedule(access: Access) -> None:
    seen = Look.objects.filter(company_id=access.company_id, revised_at=F("company__revised_at"), day=today())
    if not seen.filter(failure="").exists():
        with locked_with_books(access, Role.BOOKKEEPER) as company:
            scheduling.schedule(company, access, today())


def is_outage(error: Exception) -> bool:
    """The database server went away. That is no company's failure, and the next pass takes the work up again."""
    is_connected = connection.connection is not None and connection.is_usable()
    return isinstance(error, OperationalError | InterfaceError) and not is_connected


@contextmanager
def _noting(failures: list[str], company_id: int) -> Iterator[None]:
    try:
        yield
    except Refused as refusal:
        failures.append(str(refusal))
    except Exception as error:
        if is_outage(error):
            raise
        log.exception("The sweep of company %s met an error.", company_id)
        failures.append(str(say("An error of the type {type} is in the sweeper's log.", type=type(error).__name__)))
        connection.close_if_unusable_or_obsolete()
