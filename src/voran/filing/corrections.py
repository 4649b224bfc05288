"""Returns that were filed before: by someone else, or with figures that have changed since."""

from collections.abc import Mapping
from decimal import Decimal

import msgspec
from django.utils import timezone
from msgspec import Struct

from voran.core import audit
from voran.core.access import Access, raise_revision
from voran.core.choices import Role
from voran.errors import Refused
from voran.filing import runs
from voran.filing.case import Case
from voran.filing.declared import ZM_KINDS, Declared
from voran.filing.models import Run
from voran.filing.preparing import advance, locked_with_books
from voran.filing.reconciling import reconcile
from voran.filing.sending import checked_ticket
from voran.filing.states import State
from voran.vat.forms import form_for
from voran.vat.kinds import Kind
from voran.vat.periods import Period

_ZERO = Decimal(0)


class Change(Struct, frozen=True):
    kennzahl: str
    before: Decimal
    after: Decimal


def changes(before: Mapping[str, Decimal], after: Mapping[str, Decimal]) -> list[Change]:
    pairs = (Change(kz, before.get(kz, _ZERO), after.get(kz, _ZERO)) for kz in dict.fromkeys([*after, *before]))
    return [pair for pair in pairs if pair.before != pair.after]


def changes_of(run: Run) -> list[Change] | None:
    """A correction's figures beside the filed ones, where those are known."""
    filed = runs.corrected_by(run)
    before, after = filed and filed.declared, run.declared
    return changes(before.figures, after.figures) if before and after else None


def filed_elsewhere(
    access: Access,
    period: Period,
    kind: Kind = Kind.USTVA,
    *,
    ticket: str = "",
    figures: Mapping[str, Decimal] | None = None,
) -> Run:
    """Records a filing that did not go through Voran. With its figures, Voran sees whether the books agree."""
    fields = form_for(period.year).fields
    if figures and not (all(kz in fields and fields[kz].is_amount for kz in figures) and figures.keys() & {"83", "38"}):
        raise Refused("Give the filed amounts by their Kennzahl, the result among them, as in 81=1000 83=190.00.")
    figures = {kz: Decimal(int(value)) if fields[kz].type == "base" else value for kz, value in (figures or {}).items()}
    with locked_with_books(access, Role.OWNER, person=True) as company:
        if period.end >= company.start:
            runs.check_period(company, kind, period)
        for run in runs.history(company, kind, period).exclude(state=State.FILED):
            runs.drop(company, access, run, "filed elsewhere")
        run = runs.open_run(company, access, kind, period, state=State.FILED, elsewhere=True, filed_at=timezone.now())
        run.ticket = ticket and checked_ticket(run, ticket)
        run.declared_data = msgspec.to_builtins(Declared(figures)) if figures else None
        # Known figures are held against the books, unless only the result is known and agrees.
        now = Case(company, run).declared
        if not figures or all(now.figures.get(kz, _ZERO) == value for kz, value in figures.items()):
            run.tolerated_data = msgspec.to_builtins(now)
        run.save()
        audit.record(
            company,
            access,
            "run.filed_elsewhere",
            run=run.pk,
            period=run.period_name,
            ticket=run.ticket,
            figures=figures,
        )
        raise_revision(company)
    return run


def correct(access: Access, period: Period, kind: Kind = Kind.USTVA) -> Run:
    """Opens a correction whether or not Voran sees a difference."""
    with locked_with_books(access, Role.BOOKKEEPER, person=True) as company:
        run = runs.newest(company, kind, period)
        if run.state == State.FILED:
            runs.check_period(company, kind, period)
            runs.open_run(company, access, kind, period, asked_for=True)
        elif not run.correction:
            raise Refused("{period} has not been filed, so there is nothing to correct.", period=period)
    return advance(access, period, kind)


def leave(access: Access, period: Period, kind: Kind = Kind.USTVA) -> Run:
    """Drops a correction that the law does not demand: the annual return will hold the difference."""
    with locked_with_books(access, Role.OWNER, person=True) as company:
        run = runs.newest(company, kind, period)
        filed = runs.corrected_by(run)
        if filed is None or run.state == State.FILED:
            raise Refused("{period} has no open correction.", period=period)
        reconcile(company, access, run)
        moved = {change.kennzahl: change for change in changes_of(run) or ()}
        owes_more = any(moved[kz].after > moved[kz].before for kz in moved.keys() & {"83", "38"})
        if not filed.elsewhere and (
            owes_more or moved.keys() & ZM_KINDS.keys() or (run.declared != filed.declared and kind is Kind.ZM)
        ):
            raise Refused(
                "This correction is a duty: it raises the tax, or changes Kz 21, 41 or 42 (§ 153 AO, § 18b UStG)."
            )
        runs.drop(company, access, run, "left to the annual return")
        filed.tolerated_data = run.declared_data
        filed.save()
    return advance(access, period, kind)
