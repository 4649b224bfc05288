"""Invented DATEV batches."""

from voran.vat.periods import Period

_FIELDS = {
    "currency": 3,
    "base": 5,
    "base_currency": 6,
    "key": 9,
    "number": 11,
    "skonto": 13,
    "text": 14,
    "vat_id": 40,
    "eu_rate": 41,
    "method": 42,
    "case": 43,
    "supplied": 115,
    "tax_day": 116,
    "reversal": 118,
    "rate": 119,
}


def posting(day, amount, debit, credit, key="", number="", *, turned=False, **more):
    """`day` is DDMM. `turned` writes the same posting from the other account's side."""
    fields = {1: amount, 2: "H", 7: credit, 8: debit} if turned else {1: amount, 2: "S", 7: debit, 8: credit}
    fields |= {10: day} | {_FIELDS[name]: value for name, value in {"key": key, "number": number, **more}.items()}
    return ";".join(str(fields.get(position, "")) for position in range(1, 126))


def batch(*postings, period="2026-Q3", chart="03", length=4, client=1, title=""):
    span = Period.parse(period)
    header = (
        f'"EXTF";700;21;"Buchungsstapel";13;;;;;;1001;{client};{span.year}0101;{length};{span.start:%Y%m%d};'
        f'{span.end:%Y%m%d};"{title}";;1;0;0;"EUR";;;;;"{chart}";;;;'
    )
    # A bank charge near the end shows that the batch is whole.
    bank, charges = (1800, 6855) if chart == "04" else (1200, 1360)
    scale = 10 ** (length - 4)
    last = [posting(f"{span.end:%d%m}", "1,00", charges * scale, bank * scale)]
    return "\r\n".join([header, "Umsatz;Soll/Haben", *postings, *last]).encode("cp1252")
