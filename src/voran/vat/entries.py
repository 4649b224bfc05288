"""A tax entry: one amount, on the day that puts it into a return."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date
from enum import StrEnum, auto

from msgspec import Struct, structs

from voran.vat.treatments import TREATMENTS, Side, Timing


class Cause(StrEnum):
    SUPPLY = auto()
    PAYMENT = auto()
    PREPAYMENT = auto()
    REDUCTION = auto()  # Skonto, or a rebate that was agreed later
    BAD_DEBT = auto()  # also its reversal by a later payment
    FEE = auto()
    FIGURE = auto()  # straight into one Kennzahl


class Entry(Struct, array_like=True, gc=False):
    """Amounts are euro cents, positive for a sale and for a purchase alike."""

    day: date
    treatment: str  # for a FIGURE, the Kennzahl; its amount is `net`
    net: int
    tax: int
    source: str  # the ID of the record or decision
    cause: Cause
    deductible: bool = True
    vat_id: str = ""  # the customer's, for the ZM

    def amounts(self) -> Iterator[tuple[str, int]]:
        """What it adds to each Kennzahl."""
        if self.cause is Cause.FIGURE:
            yield self.treatment, self.net
            return
        treatment = TREATMENTS[self.treatment]
        if treatment.base_kz:
            yield treatment.base_kz, self.net
        if treatment.tax_kz:
            yield treatment.tax_kz, self.tax
        if treatment.input_kz and self.deductible:
            yield treatment.input_kz, self.tax
        if self.cause is Cause.BAD_DEBT:
            if treatment.side is Side.SALE and treatment.rate:
                yield "50", -self.net
            elif treatment.timing is Timing.DEDUCTION and self.deductible:
                yield "37", -self.tax


def sums(entries: Iterable[Entry]) -> dict[str, int]:
    """Exact cents for each Kennzahl."""
    alike: dict[tuple[str, Cause, bool], Entry] = {}
    for entry in entries:
        if total := alike.get(key := (entry.treatment, entry.cause, entry.deductible)):
            total.net += entry.net
            total.tax += entry.tax
        else:
            alike[key] = structs.replace(entry)
    cents: dict[str, int] = defaultdict(int)
    for total in alike.values():
        for kennzahl, amount in total.amounts():
            cents[kennzahl] += amount
    return dict(cents)
