"""Small invented exports, and short ways to read them."""

import io
import zipfile
from datetime import date
from email.message import EmailMessage

import pytest

from voran.errors import Unreadable
from voran.readers.files import read

OWN = "DE02120300000000202051"
OTHER = "DE89370400440532013000"
CSV = b"Datum;Name;Betrag\n01.07.2026;A;-1,50\n"


def statements(text, *columns, name="export.csv"):
    return read(name, text.encode() if isinstance(text, str) else text, columns=columns)


def statement(text, *columns, **options):
    (only,) = statements(text, *columns, **options)
    return only


def payments(text, *columns):
    return [(row.day.isoformat(), row.cents) for row in statement(text, *columns).rows]


def refusal(text, *columns):
    with pytest.raises(Unreadable) as caught:
        statements(text, *columns)
    return str(caught.value)


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def mail(text="Anbei die Rechnung.", subtype="plain"):
    message = EmailMessage()
    message["From"], message["Subject"] = "shop@example.com", "Beleg"
    message.set_content(text, subtype=subtype)
    return message


def workbook(*rows, merged=(), names="A"):
    def cell(place, value):
        if isinstance(value, date):
            return f'<c r="{place}" t="d"><v>{value}</v></c>'
        text = f'<c r="{place}" t="inlineStr"><is><t>{value}</t></is></c>'
        return text if isinstance(value, str) else f'<c r="{place}"><v>{value}</v></c>'

    relations = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    link = f'<Relationships><Relationship Id="r1" Type="{relations}/{{}}" Target="{{}}"/></Relationships>'
    cells = "".join(f"<row>{''.join(cell(*item) for item in row.items())}</row>" for row in rows)
    sheets = "".join(f'<sheet name="{name}" r:id="r1"/>' for name in names)
    merges = "".join(f'<mergeCell ref="{area}"/>' for area in merged)
    return zipped(
        {
            "[Content_Types].xml": "<Types/>",
            "_rels/.rels": link.format("officeDocument", "xl/workbook.xml"),
            "xl/workbook.xml": f'<workbook xmlns:r="{relations}"><sheets>{sheets}</sheets></workbook>',
            "xl/_rels/workbook.xml.rels": link.format("worksheet", "worksheets/sheet1.xml"),
            "xl/worksheets/sheet1.xml": f"<worksheet><sheetData>{cells}</sheetData>"
            f"<mergeCells>{merges}</mergeCells></worksheet>",
        }
    )
