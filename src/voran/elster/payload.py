"""A return as the exact bytes that are approved and sent, and back."""

import csv
import io
import re
from datetime import date
from decimal import Decimal
from typing import Literal
from xml.etree.ElementTree import Element

import msgspec
from msgspec import Struct

from voran.elster.markup import branch, leaf, plain, read_xml, text_at
from voran.errors import Refused, Unreadable
from voran.vat.countries import compact_vat_id
from voran.vat.forms import form_for
from voran.vat.kinds import Kind
from voran.vat.periods import Period

PRODUCT = "Voran"
TESTMERKER = "700000004"  # ELSTER deletes the return on receipt
NO_HERSTELLER = "00000"
REASON = "_Begruendung"
ADDRESS = {"Name": 45, "Strasse": 30, "PLZ": 12, "Ort": 30}  # with the greatest lengths
RETURN, EXTENSION_ONLY, PREPAYMENT = (
    "Umsatzsteuervoranmeldung",
    "Dauerfristverlaengerung",
    "Umsatzsteuersondervorauszahlung",
)
ZM_HEADER = ("#v3.0", "#ve3.2.1", "Umsatzsteuer-Identifikationsnummer (USt-IdNr.),Summe (Euro),Art der Leistung")
MAX_PORTAL_LINES = 1500
# ELSTER's codes for periods, by first month and length.
ZEITRAUM = {(m, 1): f"{m:02}" for m in range(1, 13)} | {(3 * q - 2, 3): f"4{q}" for q in range(1, 5)}
ZM_ZEITRAUM = (
    {(m, 1): str(20 + m) for m in range(1, 13)}
    | {(3 * q - 2, 2): f"1{q}" for q in range(1, 5)}
    | {(3 * q - 2, 3): str(q) for q in range(1, 5)}
    | {(1, 12): "5"}
)


class Filer(Struct, frozen=True):
    name: str
    street: str
    postcode: str
    city: str
    tax_number: str  # ELSTER's 13 digits
    vat_id: str = ""


class ZmLine(Struct, frozen=True, order=True):
    vat_id: str
    kind: Literal["L", "D", "S"]  # goods (Kz 41), triangular trade (Kz 42), services (Kz 21)
    euros: int


class Declaration(Struct, frozen=True):
    kind: Kind
    period: Period
    filer: Filer
    figures: dict[str, Decimal] = {}
    marks: dict[str, str] = {}  # "1" in Kz 22, 23, 26, 29; 1 to 4 in Kz 500; a Begründung; an ISO date in Kz 70
    lines: tuple[ZmLine, ...] = ()
    correction: bool = False
    monthly: bool = True  # for the extension: only monthly filers declare a Sondervorauszahlung


class Envelope(Struct, frozen=True):
    hersteller_id: str
    test: bool


class Stamp(Struct, frozen=True):
    created: date
    version: str


def render(declaration: Declaration, stamp: Stamp, envelope: Envelope | None) -> bytes:
    """What the gateway sends or, without an envelope, the file for Mein ELSTER."""
    if declaration.kind == Kind.ZM:
        if envelope is None:
            return _zm_csv(declaration)
        content = _zm(declaration)
    else:
        content = _anmeldung(declaration, stamp, envelope.hersteller_id if envelope else NO_HERSTELLER)
    if envelope is None:
        head = '<?xml version="1.0" encoding="ISO-8859-15" standalone="no"?>'
        return "\n".join([head, *content, ""]).encode("iso-8859-15")
    head = '<?xml version="1.0" encoding="UTF-8"?>'
    return "\n".join([head, *_enveloped(content, declaration, stamp, envelope), ""]).encode()


def parse(payload: bytes, like: Declaration | None = None) -> Declaration:
    """What the bytes declare. `like` supplies only what they have no place for, such as a CSV's filer and period."""
    if not payload.startswith(ZM_HEADER[0].encode()):
        return unpack(payload, like)[0]
    if like is None:
        raise Unreadable("The CSV of a Zusammenfassende Meldung names neither its filer nor its period.")
    try:
        rows = list(csv.reader(payload.decode().splitlines()[len(ZM_HEADER) :]))
        lines = tuple(_zm_line(vat_id, kind, euros) for vat_id, euros, kind in rows)
    except (ValueError, csv.Error) as error:
        raise Unreadable("The payload is damaged: {cause}.", cause=error) from None
    return msgspec.structs.replace(like, lines=lines)


def unpack(payload: bytes, like: Declaration | None = None) -> tuple[Declaration, Envelope | None]:
    """The one return in an XML payload, and its envelope if it has one."""
    content, envelope = read_xml(payload), None
    try:
        if content.tag == "Elster":
            header = _only(content, "TransferHeader")
            envelope = Envelope(text_at(header, "HerstellerID"), test=bool(text_at(header, "Testmerker")))
            content = _only(content, "DatenTeil/Nutzdatenblock/Nutzdaten/*")
        return (_read_zm if content.tag == "zm" else _read_anmeldung)(content, like), envelope
    except ValueError as error:
        raise Unreadable("The payload is damaged: {cause}.", cause=error) from None


def places(declaration: Declaration) -> list[str]:
    """The Kennzahlen and Begründungen that this return can hold, in the order of ELSTER's schema."""
    if declaration.kind == Kind.ZM:
        return []
    fields = form_for(declaration.period.year).fields
    if declaration.kind == Kind.USTVA:
        numbers = [kz for kz, field in fields.items() if field.kind is Kind.USTVA]
    else:
        numbers = [kz for kz, field in fields.items() if field.reason]
        numbers += ["10", "26", "29", "38"] if declaration.monthly else []
    numbers.sort(key=lambda kz: (93, 1) if kz == "90" else (int(kz), 0))  # the schema has Kz 90 after Kz 93
    return [name for kz in numbers for name in ([kz, kz + REASON] if fields[kz].reason else [kz])]


def _address(filer: Filer) -> dict[str, str]:
    parts = (filer.name, filer.street, filer.postcode, filer.city)
    return {name: plain(part, length) for (name, length), part in zip(ADDRESS.items(), parts, strict=True)}


def _zeitraum(period: Period, codes: dict[tuple[int, int], str]) -> str:
    if (period.first_month, period.months) not in codes:
        raise Refused("{period} is no period for this return. Name a month or a quarter.", period=period)
    return codes[period.first_month, period.months]


def _values(declaration: Declaration) -> dict[str, str]:
    """Every entry as ELSTER spells it. Nothing is dropped or rounded here: what does not fit is refused."""
    year, known = declaration.period.year, places(declaration)
    values = {kz: plain(mark) for kz, mark in declaration.marks.items() if plain(mark)}
    values |= {"10": "1"} if declaration.correction else {}
    if unknown := {*values, *declaration.figures}.difference(known):
        raise Refused("This return for {year} has no Kz {kz}.", year=year, kz=min(unknown))
    for kz, amount in declaration.figures.items():
        decimals = 0 if form_for(year).fields[kz].type == "base" else 2
        values[kz] = f"{amount or 0:.{decimals}f}"  # never -0
        if Decimal(values[kz]) != amount:
            raise Refused("Kz {kz} cannot hold {amount}: it has too many decimals.", kz=kz, amount=amount)
    if "70" in values:
        try:
            values["70"] = f"{date.fromisoformat(values['70']):%d.%m.%Y}"
        except ValueError:
            raise Refused("Kz 70 takes a date such as 2026-07-01, not “{text}”.", text=values["70"]) from None
    return {kz: values[kz] for kz in known if kz in values}


def _anmeldung(declaration: Declaration, stamp: Stamp, hersteller_id: str) -> list[str]:
    year, is_return = declaration.period.year, declaration.kind == Kind.USTVA
    case = branch(
        RETURN if is_return else PREPAYMENT if declaration.monthly else EXTENSION_ONLY,
        [
            leaf("Jahr", year),
            leaf("Zeitraum", _zeitraum(declaration.period, ZEITRAUM)) if is_return else [],
            leaf("Steuernummer", declaration.filer.tax_number),
            leaf("Kz09", hersteller_id),
            *(leaf(f"Kz{kz}", value) for kz, value in _values(declaration).items()),
        ],
    )
    return branch(
        "Anmeldungssteuern",
        [
            leaf("Erstellungsdatum", f"{stamp.created:%Y%m%d}"),
            branch("DatenLieferant", [leaf(*part) for part in _address(declaration.filer).items()]),
            branch("Steuerfall", [case]),
        ],
        f'xmlns="http://finkonsens.de/elster/elsteranmeldung/ustva/v{year}" version="{year}"',
    )


def _sorted_lines(declaration: Declaration) -> list[ZmLine]:
    return sorted(_zm_line(compact_vat_id(line.vat_id), line.kind, line.euros) for line in declaration.lines)


def _zm_csv(declaration: Declaration) -> bytes:
    if len(declaration.lines) > MAX_PORTAL_LINES:
        raise Refused(
            "The portal imports at most {most} lines, and this Zusammenfassende Meldung has {count}. Send it on the "
            "eric channel.",
            most=MAX_PORTAL_LINES,
            count=len(declaration.lines),
        )
    text = io.StringIO()
    rows = [(line.vat_id, line.euros, line.kind) for line in _sorted_lines(declaration)]
    csv.writer(text).writerows([*(line.split(",") for line in ZM_HEADER), *rows])
    return text.getvalue().encode()


def _zm(declaration: Declaration) -> list[str]:
    period = declaration.period
    address = [leaf(name.lower(), part) for name, part in _address(declaration.filer).items()]
    lines = [
        leaf("anzeige", "false"),
        leaf("widerruf", "false"),
        branch("mzr", [leaf("quart", _zeitraum(period, ZM_ZEITRAUM)), leaf("jahr", period.year)]),
        *(
            branch("zeile", [leaf("knre", line.vat_id), leaf("betrag", line.euros)], f'umsatzart="{line.kind}"')
            for line in _sorted_lines(declaration)
        ),
    ]
    business = [
        leaf("knri", compact_vat_id(declaration.filer.vat_id)),
        branch("zulassNr", [leaf("zulnr1", "N"), leaf("zulnr2", "1111111")]),  # the same for all who file by ELSTER
        branch("anschrift", [*address, leaf("staat", "DE")]),
        branch("zm-zeilen", lines, f'waehrung="1" meldeart="{11 if declaration.correction else 10}"'),
    ]
    return branch("zm", [branch("unternehmer", business)], 'version="000005"')


def _enveloped(content: list[str], declaration: Declaration, stamp: Stamp, envelope: Envelope) -> list[str]:
    is_zm = declaration.kind == Kind.ZM
    transfer = [
        leaf("Verfahren", "ElsterExtern" if is_zm else "ElsterAnmeldung"),
        leaf("DatenArt", "ZMDO" if is_zm else "UStVA"),
        leaf("Vorgang", "send-Auth"),
        leaf("Testmerker", TESTMERKER) if envelope.test else [],
        leaf("HerstellerID", envelope.hersteller_id),
        leaf("DatenLieferant", plain(declaration.filer.name, 256)),
        branch("Datei", [leaf("Verschluesselung", "CMSEncryptedData"), leaf("Kompression", "GZIP")]),
    ]
    header = [
        leaf("NutzdatenTicket", 1),
        leaf("Empfaenger", "BF", 'id="L"') if is_zm else leaf("Empfaenger", declaration.filer.tax_number[:4], 'id="F"'),
        branch("Hersteller", [leaf("ProduktName", PRODUCT), leaf("ProduktVersion", plain(stamp.version, 50))]),
    ]
    block = branch(
        "Nutzdatenblock", [branch("NutzdatenHeader", header, 'version="11"'), branch("Nutzdaten", [content])]
    )
    return branch(
        "Elster",
        [branch("TransferHeader", transfer, 'version="11"'), branch("DatenTeil", [block])],
        'xmlns="http://www.elster.de/elsterxml/schema/v11"',
    )


def _only(element: Element, path: str) -> Element:
    found = element.findall(path)
    if len(found) != 1:
        raise Unreadable("The payload must hold exactly one {path}.", path=path)
    return found[0]


def _period(year: str, code: str, codes: dict[tuple[int, int], str]) -> Period:
    for (first_month, months), known in codes.items():
        if code == known:
            return Period(Period.parse(year).year, first_month, months)
    raise Unreadable("The payload names the unknown period “{code}”.", code=code)


def _zm_line(vat_id: str, kind: str | None, euros: str | int) -> ZmLine:
    return msgspec.convert({"vat_id": vat_id, "kind": kind, "euros": int(euros)}, ZmLine)


def _read_zm(content: Element, like: Declaration | None) -> Declaration:
    business, report = _only(content, "unternehmer"), _only(content, "unternehmer/zm-zeilen")
    name, street, postcode, city = (text_at(business, f"anschrift/{part.lower()}") for part in ADDRESS)
    return Declaration(
        Kind.ZM,
        _period(text_at(report, "mzr/jahr"), text_at(report, "mzr/quart"), ZM_ZEITRAUM),
        Filer(name, street, postcode, city, like.filer.tax_number if like else "", text_at(business, "knri")),
        lines=tuple(
            _zm_line(text_at(line, "knre"), line.get("umsatzart"), text_at(line, "betrag"))
            for line in report.findall("zeile")
        ),
        correction=report.get("meldeart") == "11",
        monthly=like.monthly if like else True,
    )


def _read_anmeldung(content: Element, like: Declaration | None) -> Declaration:
    case = _only(content, "Steuerfall/*")
    if case.tag not in (RETURN, EXTENSION_ONLY, PREPAYMENT):
        raise Unreadable("The payload holds {name}, which Voran does not file.", name=case.tag)
    year, is_return = text_at(case, "Jahr"), case.tag == RETURN
    period = _period(year, text_at(case, "Zeitraum"), ZEITRAUM if is_return else {(1, 12): ""})
    fields = form_for(period.year).fields
    marks = {entry.tag[2:]: text_at(_only(case, entry.tag), ".") for entry in case if entry.tag.startswith("Kz")}
    figures = {kz: marks.pop(kz) for kz, field in fields.items() if field.is_amount and kz in marks}
    for kz, amount in figures.items():
        if not re.fullmatch(r"-?[0-9]{1,20}" + (r"\.[0-9]{2}" if fields[kz].type == "tax" else ""), amount):
            raise Unreadable("Kz {kz} holds “{text}”, which is no amount in ELSTER's spelling.", kz=kz, text=amount)
    if "70" in marks:
        marks["70"] = date.fromisoformat("-".join(reversed(marks["70"].split(".")))).isoformat()
    name, street, postcode, city = (text_at(content, f"DatenLieferant/{part}") for part in ADDRESS)
    return Declaration(
        Kind.USTVA if is_return else Kind.EXTENSION,
        period,
        Filer(name, street, postcode, city, text_at(case, "Steuernummer"), like.filer.vat_id if like else ""),
        {kz: Decimal(amount) for kz, amount in figures.items()},
        {kz: mark for kz, mark in marks.items() if kz not in ("09", "10")},
        correction="10" in marks,
        monthly=like.monthly if like and is_return else case.tag != EXTENSION_ONLY,
    )
