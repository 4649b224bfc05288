"""After filing: what to pay, by when and with which reference, and declared against paid."""

from datetime import date
from statistics import median_low
from typing import Any

from django.utils import timezone
from msgspec import Struct

from voran.books.store import books_of
from voran.core.access import Access
from voran.core.models import Company
from voran.elster.steuernummer import printed
from voran.filing import calendar, runs
from voran.filing.models import Run
from voran.filing.states import State
from voran.text import Money, Text, say
from voran.vat.kinds import Kind
from voran.vat.money import to_cents, to_decimal
from voran.vat.periods import Period

_MOST_IN_A_GIROCODE = 999_999_999_99


class Payment(Struct, frozen=True, kw_only=True):
    """In cents. What the tax office pays back is negative."""

    kind: Kind
    period: Period
    correction: bool
    declared: int
    amount: int | None  # what this filing adds: for a correction the difference, if the figure before is known
    paid: int | None  # for the period, as the statements show; None where a payment holds other taxes too
    to_pay: int | None  # the part of the amount that the statements do not show yet
    due: date
    reference: str
    iban: str
    girocode: str | None  # the text of an EPC QR code. Never in practice, where no money must move.

    @property
    def open(self) -> int | None:
        return None if self.paid is None else self.declared - self.paid

    @property
    def advice(self) -> Text:
        if self.to_pay is None:
            return say("Pay the difference to the return that this one corrects. Voran does not know its figures.")
        if self.to_pay > 0:
            return say(
                "Pay {amount} by {day}, unless the tax office collects it by direct debit.",
                amount=Money(self.to_pay),
                day=self.due,
            )
        if self.to_pay < 0 and self.correction:
            return say(
                "The tax falls by {amount}. The tax office settles what was overpaid.", amount=Money(-self.to_pay)
            )
        if self.to_pay < 0:
            return say("The tax office owes you {amount}, once it agrees.", amount=Money(-self.to_pay))
        return (
            say("The statements show it as settled.")
            if self.paid and not self.open
            else say("This filing adds nothing to pay.")
        )


def payment_of(run: Run) -> Payment | None:
    """None unless the run is filed, with a known result."""
    if _result(run) is None:
        return None
    company = Company.objects.get(pk=run.company_id)
    return _payment(company, run, calendar.paid(books_of(company)))


def payments(access: Access) -> list[Payment]:
    """For each period's newest filing, by due date."""
    company = access.company()
    filed = runs.runs_of(company).filter(state=State.FILED).defer("payload", "blockers_data")
    newest = [run for run in {(run.kind, run.period): run for run in filed}.values() if _result(run) is not None]
    paid = calendar.paid(books_of(company)) if newest else {}
    return [_payment(company, run, paid) for run in sorted(newest, key=lambda run: (run.due, run.period))]


def payment_data(payment: Payment | None) -> dict[str, Any] | None:
    if payment is None:
        return None
    cents = {name: getattr(payment, name) for name in ("declared", "amount", "paid", "open", "to_pay")}
    return {
        "kind": payment.kind,
        "period": str(payment.period),
        **{name: None if value is None else to_decimal(value) for name, value in cents.items()},
        "due": payment.due,
        "reference": payment.reference,
        "iban": payment.iban or None,
        "girocode": payment.girocode,
    }


def _result(run: Run | None) -> int | None:
    if run is None or run.state != State.FILED or run.kind is Kind.ZM or not (declared := run.declared):
        return None
    figure = declared.figures.get("38" if run.kind is Kind.EXTENSION else "83")
    return None if figure is None else to_cents(figure)


def _payment(company: Company, run: Run, paid_for: dict[Period, int | None]) -> Payment:
    declared, paid = _result(run) or 0, paid_for.get(run.period, 0)
    before = _result(runs.corrected_by(run)) if run.correction else 0
    amount = None if before is None else declared - before
    if amount is None:
        to_pay = declared - paid if paid else None
    else:
        # Between 0 and the amount: an earlier payment may just not be in the statements yet.
        to_pay = median_low((0, declared - paid, amount)) if paid else amount
    reference = f"StNr {printed(company.tax_number)} USt {_period_words(run.period)}"
    payable = to_pay and 0 < to_pay <= _MOST_IN_A_GIROCODE and company.office_iban and not run.practice
    return Payment(
        kind=run.kind,
        period=run.period,
        correction=run.correction,
        declared=declared,
        amount=amount,
        paid=paid,
        to_pay=to_pay,
        # What is declared late is due at once.
        due=run.due if run.elsewhere else max(run.due, timezone.localdate(run.filed_at)),
        reference=reference,
        iban=company.office_iban,
        girocode=_girocode(company.office_iban, to_pay or 0, reference) if payable else None,
    )


def _period_words(period: Period) -> str:
    if period.months == 12:
        return f"Sondervorauszahlung {period.year}"
    return f"{period.quarter}. Vj {period.year}" if period.months == 3 else f"{period.first_month:02}/{period.year}"


def _girocode(iban: str, cents: int, reference: str) -> str:
    """EPC069-12, version 002, in UTF-8. BIC, purpose code and structured reference stay empty."""
    return "\n".join(("BCD", "002", "1", "SCT", "", "Finanzamt", iban, f"EUR{to_decimal(cents)}", "", "", reference))
