"""The form's arithmetic: from exact sums to the figures that are declared."""

from collections.abc import Mapping
from decimal import Decimal

from voran.errors import Refused
from voran.vat.forms import Field, form_for
from voran.vat.kinds import Kind
from voran.vat.money import tax_on, to_cents, to_decimal

RESULT = "83"


def compute(year: int, sums: Mapping[str, int]) -> dict[str, Decimal]:
    """A period's exact cents for each Kennzahl become its return, in the order of the form.

    Zeros are left out, except Kz 83 and the other half of a pair.
    """
    fields = {kz: field for kz, field in form_for(year).fields.items() if field.is_amount and field.kind is Kind.USTVA}
    for kz in sums:
        if kz not in fields or kz == RESULT:
            raise Refused("The advance return for {year} takes no amount in Kz {kz}.", year=year, kz=kz)
    figures = {kz: _declared(field, sums.get(kz, 0)) for kz, field in fields.items()}
    figures[RESULT] = result(year, figures)
    return {kz: value for kz, value in figures.items() if value or kz == RESULT or figures.get(fields[kz].partner)}


def result(year: int, figures: Mapping[str, Decimal]) -> Decimal:
    """What Kz 83 must be."""
    return _total(year, figures, before_line=form_for(year).fields[RESULT].line)


def subtotals(year: int, figures: Mapping[str, Decimal]) -> dict[int, Decimal]:
    """The sums that the form shows without a Kennzahl, by line. `Form.subtotals` has their captions."""
    return {line: _total(year, figures, before_line=line) for line in form_for(year).subtotals}


def tax_for(field: Field, base: Decimal) -> Decimal | None:
    """The tax that the form works out beside a base, or None where it works out none."""
    return to_decimal(tax_on(to_cents(base), field.rate)) if field.rate else None


def _declared(field: Field, cents: int) -> Decimal:
    if not field.signed and not field.effect:
        # A bad debt that is paid after all raises the tax again, but has no place in the memo lines.
        cents = max(cents, 0)
    return Decimal(int(to_decimal(cents))) if field.type == "base" else to_decimal(cents)


def _total(year: int, figures: Mapping[str, Decimal], before_line: int) -> Decimal:
    cents = 0
    for kz, field in form_for(year).fields.items():
        if field.effect and field.line < before_line and kz in figures:
            tax = tax_for(field, figures[kz])
            cents += field.effect * to_cents(figures[kz] if tax is None else tax)
    return to_decimal(cents)
