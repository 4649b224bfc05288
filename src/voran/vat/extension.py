"""The Sondervorauszahlung, which monthly filers pay for a Dauerfristverlängerung (§ 47 UStDV). Cents in, Kz 38 out."""

from datetime import date
from decimal import Decimal


def sondervorauszahlung(year: int, advance_payments: int, credited: int = 0, *, began: date | None = None) -> Decimal:
    """Kz 38 for `year`, in whole euros and never below 0.

    `advance_payments` is last year's Kz 83 in total and `credited` its Kz 39. If the business `began` last year, they
    are annualised. If it begins in `year`, `advance_payments` is what it expects to pay until December.
    """
    basis = max(advance_payments + credited, 0)
    months = 13 - began.month if began and began.year >= year - 1 else 12  # a started month counts in full
    if began and began.year >= year:
        return Decimal(basis // (months * 100))  # an average month, § 47(3)
    return Decimal(basis * 12 // (months * 11 * 100))
