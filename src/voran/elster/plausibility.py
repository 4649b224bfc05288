"""The rules by which ELSTER would refuse a return, checked here first and in plain words."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import date
from decimal import Decimal

from voran.elster import steuernummer
from voran.elster.markup import plain
from voran.elster.payload import REASON, ZEITRAUM, Declaration, places
from voran.errors import Refused
from voran.text import Money, Text, say
from voran.vat.countries import compact_vat_id
from voran.vat.forms import Field, form_for
from voran.vat.kennzahlen import RESULT, result
from voran.vat.kinds import Kind
from voran.vat.money import to_cents

MAX_REASON = 180
MAX_ZM_LINES = 5000
# The prefixes of other member states' VAT IDs, and Northern Ireland's.
ZM_COUNTRIES = "AT|BE|BG|CY|CZ|DK|EE|EL|ES|FI|FR|HR|HU|IE|IT|LT|LU|LV|MT|NL|PL|PT|RO|SE|SI|SK|XI"


def check(declaration: Declaration) -> list[Text]:
    """Every reason why this return cannot be filed."""
    errors = list(_address(declaration))
    if declaration.kind == Kind.ZM:
        return [*errors, *_zm(declaration)]
    number = declaration.filer.tax_number
    try:
        if steuernummer.to_elster(number, steuernummer.land_of(number)) != number:
            errors.append(say("The Steuernummer {number} must have ELSTER's 13 digits.", number=number))
    except Refused as refusal:
        errors.append(refusal.text)
    try:
        return [*errors, *_entries(declaration), *_whole(declaration)]
    except Refused as refusal:
        return [*errors, refusal.text]


def hints(declaration: Declaration) -> list[Text]:
    """What is allowed, but worth a second look."""
    if declaration.kind == Kind.ZM:
        return []
    form, figures = form_for(declaration.period.year), declaration.figures
    found = [
        say("Kz {tax} is an unusual tax for the base in Kz {base}. Check both.", tax=field.partner, base=kz)
        for kz, field in form.fields.items()
        if field.type == "base" and kz in figures and field.partner in figures
        if not _is_usual(figures[kz], figures[field.partner])
    ]
    if figures.get("61") and not any(figures.get(kz) for kz in ("89", "93", "94", "95")):
        found.append(say("Kz 61 deducts input VAT on goods from the EU, but Kz 89, 93 and 95 declare none."))
    if figures.get("39") and declaration.period.end.month != 12:
        found.append(say("Kz 39 belongs in December, unless the extension or the business ends earlier."))
    if declaration.marks.get("26"):
        found.append(say("With Kz 26 the tax office debits nothing for this return. Transfer the tax yourself."))
    if form.provisional:
        found.append(
            say("The form for {year} is provisional. Compare the figures with ELSTER's own form.", year=form.year)
        )
    return found


def _is_usual(base: Decimal, tax: Decimal) -> bool:
    low, high = sorted((base * 4 / 100, base * 20 / 100))  # around every rate that there has been since 2020
    return low - 1 <= tax <= high + 1


def _address(declaration: Declaration) -> Iterator[Text]:
    filer = declaration.filer
    if not all(map(plain, (filer.name, filer.street, filer.postcode, filer.city))):
        yield say("ELSTER needs the company's name, street, postcode and city. Add what is missing.")


def _entries(declaration: Declaration) -> Iterator[Text]:
    year, known = declaration.period.year, places(declaration)
    fields, marks = form_for(year).fields, {kz: mark for kz, mark in declaration.marks.items() if plain(mark)}
    for kz, amount in declaration.figures.items():
        if kz in known and kz in fields and fields[kz].is_amount:
            yield from _amount(fields[kz], amount, declaration)
        else:
            yield say("This return for {year} takes no amount in Kz {kz}.", year=year, kz=kz)
    for kz, mark in marks.items():
        field = fields.get(kz.removesuffix(REASON))
        if kz not in known or kz == "10" or field is None or field.is_amount:
            yield say("This return for {year} takes no mark in Kz {kz}.", year=year, kz=kz)
        elif field.reason and not (field.kz in marks and field.kz + REASON in marks):
            yield say("Kz {kz} and its reason go together. Give both or neither.", kz=field.kz)
        elif kz == field.kz:
            yield from _mark(field, mark, year)
        elif len(plain(mark)) > MAX_REASON:
            yield say("Shorten the reason for Kz {kz} to {most} characters.", kz=field.kz, most=MAX_REASON)


def _amount(field: Field, amount: Decimal, declaration: Declaration) -> Iterator[Text]:
    is_base = field.type == "base"
    if abs(amount) >= 10 ** (13 if is_base else 11):
        yield say("The amount in Kz {kz} is too large for ELSTER. Check the entries behind it.", kz=field.kz)
    elif amount != round(amount, 0 if is_base else 2):
        yield say("Kz {kz} cannot hold {amount}: it has too many decimals.", kz=field.kz, amount=amount)
    if amount < 0 and not field.signed:
        yield say("Kz {kz} cannot be negative. Check the entries behind it.", kz=field.kz)
    if field.partner and field.partner not in declaration.figures:
        yield say("Kz {kz} needs Kz {partner} too, even if that is 0.", kz=field.kz, partner=field.partner)


def _mark(field: Field, mark: str, year: int) -> Iterator[Text]:
    if field.type == "date":
        try:
            fits = date.fromisoformat(mark).year == year
        except ValueError:
            fits = False
        if not fits:
            yield say("Kz {kz} takes a day in {year}, not “{text}”.", kz=field.kz, year=year, text=mark)
    elif mark not in (choices := ("1", "2", "3", "4") if field.type == "choice" else ("1",)):
        yield say("Kz {kz} takes {choices}, not “{text}”.", kz=field.kz, choices=", ".join(choices), text=mark)


def _whole(declaration: Declaration) -> Iterator[Text]:
    period, figures = declaration.period, declaration.figures
    if declaration.kind == Kind.USTVA:
        if (period.first_month, period.months) not in ZEITRAUM:
            yield say("{period} is no period for this return. Name a month or a quarter.", period=period)
        # ELSTER takes Kz 83 as it is given, so nobody else would notice a wrong one.
        if figures.get(RESULT) != (expected := result(period.year, figures)):
            yield say("Kz 83 must be {amount}, the sum of the other lines.", amount=Money(to_cents(expected)))
    elif declaration.monthly and "38" not in figures:
        yield say("A monthly filer's extension needs the Sondervorauszahlung in Kz 38, even if it is 0.")
    elif not declaration.monthly and declaration.correction:
        yield say("A quarterly filer's request for the extension has no Kz 10 and cannot be corrected.")
    if declaration.marks.get("29") and not (declaration.correction or figures.get(RESULT, 0) < 0):
        yield say("Kz 29 needs a refund in Kz 83, or a corrected return. Remove the mark.")


def _zm(declaration: Declaration) -> Iterator[Text]:
    if not re.fullmatch("DE[0-9]{9}", compact_vat_id(declaration.filer.vat_id)):
        yield say("A Zusammenfassende Meldung needs the company's own VAT ID: DE and 9 digits.")
    if not declaration.lines:
        yield say("A Zusammenfassende Meldung without lines is not filed.")
    if len(declaration.lines) > MAX_ZM_LINES:
        yield say("A Zusammenfassende Meldung holds at most {most} lines.", most=MAX_ZM_LINES)
    for line in declaration.lines:
        vat_id = compact_vat_id(line.vat_id)
        if not re.fullmatch(f"({ZM_COUNTRIES})[0-9A-Z+*]{{2,12}}", vat_id):
            yield say("“{vat_id}” is no VAT ID of another EU country (Kz 21, 41, 42).", vat_id=line.vat_id)
        elif vat_id.startswith("XI") and line.kind == "S":
            yield say("Services to Northern Ireland ({vat_id}) belong in Kz 45, not in Kz 21.", vat_id=vat_id)
        if abs(line.euros) >= 10**11:
            yield say("The sum for {vat_id} is too large for ELSTER. Check the entries behind it.", vat_id=vat_id)
    for (vat_id, _), count in Counter((compact_vat_id(line.vat_id), line.kind) for line in declaration.lines).items():
        if count > 1:
            yield say("{vat_id} has several lines of one kind. Add them up.", vat_id=vat_id)
