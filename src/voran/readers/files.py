"""Any file to its records. The content decides what a file is, never its name."""

import re
from collections.abc import Mapping, Sequence

from voran.errors import Unreadable
from voran.readers import limits
from voran.readers.columns import check_columns
from voran.readers.containers import check_size, is_litter, is_mail, is_office, is_zip, unpack
from voran.readers.records import Party, Record
from voran.readers.sheets import csv_sheets, encoding_of, workbook_sheets
from voran.readers.swift import is_mt940, read_mt940
from voran.readers.tables import read_sheet, refuse_unknown_table

__all__ = ["check_columns", "is_litter", "is_slow", "may_crash", "read", "unpack"]

_IMAGE = re.compile(
    rb"\xff\xd8\xff|\x89PNG|II\*\0|MM\0\*|RIFF....WEBP|....ftyp(?:hei[cxms]|hev[cx]|m[is]f1)", re.DOTALL
)
_MARKUP = re.compile(rb"(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)?[\s\0]*<\0?[?!A-Za-z\0]")
_HTML = re.compile(rb"<(?:!doctype html|html|body|table)\b", re.IGNORECASE)
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_OTHER_ARCHIVES = (b"Rar!", b"7z\xbc\xaf", b"\x1f\x8b")
_HEAD = 4096


def is_slow(data: bytes) -> bool:
    """Whether the file is a PDF or an image, which may need text recognition."""
    return _IMAGE.match(data) is not None or (b"%PDF-" in data[:1024] and not is_zip(data) and not is_mail(data))


def may_crash(data: bytes) -> bool:
    """Whether native libraries read it, which end the whole process when they fail."""
    return is_slow(data) or is_zip(data) or data.startswith(_OLD_OFFICE)


def read(
    name: str, data: bytes, *, columns: Sequence[Mapping[str, str]] = (), own: Party | None = None
) -> list[Record]:
    """All records of a file, or `Unreadable`. `columns` are the mappings for tables, and `own` is the company."""
    check_size(len(data))
    if not data or data.isspace():
        raise Unreadable("The file is empty. Export it again.")
    if is_slow(data):
        from voran.readers.pages import read_pages

        return [read_pages(data, own)]
    if data.startswith(_OLD_OFFICE) or (is_zip(data) and is_office(data)):
        return _read_workbook(name, data, columns)
    if is_zip(data) or is_mail(data):
        return _read_container(name, data, columns, own)
    if data.startswith(_OTHER_ARCHIVES):
        raise Unreadable("Voran opens no other archives than ZIP. Unpack this one, and import its files.")
    if _MARKUP.match(data) and not _is_html(data):
        return _read_xml(data)
    try:
        return _read_text(name, data, columns, own)
    except UnicodeError as error:  # of a very large file, only parts were looked at beforehand
        raise _unknown_kind() from error


def _unknown_kind() -> Unreadable:
    return Unreadable(
        "Voran cannot read this kind of file. Save a statement as CSV (UTF-8), and a document as PDF or JPEG."
    )


def _is_html(data: bytes) -> bool:
    return _HTML.search(data[:512]) is not None


def _read_container(name: str, data: bytes, columns: Sequence[Mapping[str, str]], own: Party | None) -> list[Record]:
    records: list[Record] = []
    for inner, content in unpack(name, data):
        if inner == name:
            from voran.readers.mails import body

            return _read_prose(body(data), own)
        try:
            records += read(inner, content, columns=columns, own=own)
        except Unreadable as failure:
            raise Unreadable("{name}: {problem}", name=inner, problem=failure.text) from failure
    return records


def _read_workbook(name: str, data: bytes, columns: Sequence[Mapping[str, str]]) -> list[Record]:
    records: list[Record] = []
    for sheet in workbook_sheets(data):
        found = read_sheet(name, sheet, columns)
        if not found:
            refuse_unknown_table([sheet], columns)
        records += found
    if not records:
        raise Unreadable("The workbook holds no table of payments. If it is an invoice, save it as a PDF.")
    return records


def _read_xml(data: bytes) -> list[Record]:
    from voran.readers.camt import is_camt, read_camt
    from voran.readers.xml import parse_xml

    root = parse_xml(data)
    if is_camt(root):
        return [*read_camt(root)]
    from voran.readers.einvoice import is_einvoice, read_einvoice

    if is_einvoice(root):
        return [read_einvoice(root)]
    raise Unreadable("This XML is neither a CAMT statement nor an e-invoice. Fetch one of those, or a CSV or PDF file.")


def _read_text(name: str, data: bytes, columns: Sequence[Mapping[str, str]], own: Party | None) -> list[Record]:
    encoding = encoding_of(data)
    head = data[:_HEAD].decode(encoding, "ignore") if encoding else ""
    if not encoding or len(re.findall(r"[\x00-\x08\x0e-\x1a]", head)) > len(head) / 20:
        raise _unknown_kind()
    if is_mt940(head):
        return [*read_mt940(data.decode(encoding))]
    if _MARKUP.match(data):
        from voran.readers.mails import html_text

        return _read_prose(html_text(data.decode(encoding)), own)
    sheets = csv_sheets(data, encoding)
    for sheet in sheets:
        if records := read_sheet(name, sheet, columns):
            return records
    refuse_unknown_table(sheets, columns)
    return _read_prose(data.decode(encoding), own)


def _read_prose(text: str, own: Party | None) -> list[Record]:
    if len(text) > limits.TEXT_CHARACTERS:
        raise Unreadable("This text is no table of payments, and too long for a receipt. Export a CSV or CAMT file.")
    from voran.readers.pages import read_text

    return [read_text(text, own)]
