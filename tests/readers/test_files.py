import io
import json
import subprocess
import sys
import zipfile
from contextlib import suppress
from decimal import Decimal
from email.message import EmailMessage

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.readers.exports import payments, refusal
from tests.readers.test_bank_layouts import CARDS, LAYOUTS
from voran.errors import Unreadable
from voran.readers import limits
from voran.readers.files import is_slow, read, unpack
from voran.readers.mails import body
from voran.readers.summary import summary

CSV = b"Datum;Name;Betrag\n01.07.2026;A;-1,50\n"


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


def workbook(*rows):
    def cell(place, value):
        text = f'<c r="{place}" t="inlineStr"><is><t>{value}</t></is></c>'
        return text if isinstance(value, str) else f'<c r="{place}"><v>{value}</v></c>'

    relations = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    link = f'<Relationships><Relationship Id="r1" Type="{relations}/{{}}" Target="{{}}"/></Relationships>'
    cells = "".join(f"<row>{''.join(cell(*item) for item in row.items())}</row>" for row in rows)
    return zipped(
        {
            "[Content_Types].xml": "<Types/>",
            "_rels/.rels": link.format("officeDocument", "xl/workbook.xml"),
            "xl/workbook.xml": f'<workbook xmlns:r="{relations}"><sheets><sheet name="A" r:id="r1"/></sheets>'
            "</workbook>",
            "xl/_rels/workbook.xml.rels": link.format("worksheet", "worksheets/sheet1.xml"),
            "xl/worksheets/sheet1.xml": f"<worksheet><sheetData>{cells}</sheetData></worksheet>",
        }
    )


def test_nested_zips_are_unpacked_without_litter_and_a_workbook_stays_whole():
    inner = zipped({"in/x.csv": CSV, "in/": b"", "in/.DS_Store": b"x"})
    outer = zipped({"a.zip": inner, "__MACOSX/._a.zip": b"x", "Thumbs.db": b"x", "b.xlsx": workbook()})
    assert [name for name, _ in unpack("outer.zip", outer)] == ["outer.zip/a.zip/in/x.csv", "outer.zip/b.xlsx"]


def test_a_damaged_member_is_reported_after_the_sound_ones():
    files = unpack("outer.zip", zipped({"a.zip": zipped({"x": CSV})[:-30], "b.csv": CSV}))
    assert next(files) == ("outer.zip/b.csv", CSV)
    with pytest.raises(Unreadable, match=r"outer\.zip/a\.zip"):
        next(files)


def test_a_zip_with_a_password():
    data = bytearray(zipped({"x.csv": CSV}))
    data[data.index(b"PK\x01\x02") + 8] |= 1
    assert "password" in refusal(bytes(data))


@pytest.mark.parametrize(
    ("limit", "value"), [("ZIP_MEMBERS", 2), ("ZIP_BYTES", 5000), ("ZIP_DEPTH", 1), ("FILE_BYTES", 5000)]
)
def test_limits_count_across_nested_zips(monkeypatch, limit, value):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(Unreadable):
        list(unpack("outer.zip", zipped({"a.zip": zipped({"x": b"0" * 6000, "y": b"0"})})))


def test_a_mail_gives_its_attachments_and_those_of_a_forwarded_one_but_no_logo():
    inner, outer = mail(), mail()
    inner.add_attachment(b"%PDF-1.7", "application", "pdf", filename="Rechnung März.pdf")
    outer.add_attachment(b"\x89PNG", "image", "png", filename="logo.png", cid="<logo>")
    outer.add_attachment(b"\xff" * 60_000, "image", "jpeg", filename="foto.jpg", disposition="inline")
    outer.add_attachment(inner, filename="alt.eml")
    assert [name for name, _ in unpack("m.eml", outer.as_bytes())] == [
        "m.eml/foto.jpg",
        "m.eml/alt.eml/Rechnung März.pdf",
    ]


def test_a_mail_without_attachments_is_itself_and_its_body_is_text():
    data = mail("<style>p{}</style><table><tr><td>Summe</td><td>5,00&nbsp;&euro;</td></tr></table>", "html").as_bytes()
    assert list(unpack("m.eml", data)) == [("m.eml", data)]
    assert body(data).splitlines() == ["shop@example.com", "Beleg", "Summe  5,00 €"]


def test_a_workbooks_numbers_and_day_counts():
    data = workbook({"A1": "Datum", "B1": "Name", "C1": "Betrag"}, {"A2": 46204, "B2": "A", "C2": -(0.1 + 0.2)})
    assert payments(data) == [("2026-07-01", -30)]


def test_a_stray_cell_does_not_exhaust_the_memory():
    assert "stray cell" in refusal(workbook({"A1": "Datum"}, {"XFD1048576": 1}))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b" \n", "empty"),
        (bytes(range(256)), "kind of file"),
        (b"Rar!\x1a\x07", "other archives"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "Office file"),
        (b"<a><b></a>", "damaged"),
        (b"<note/>", "neither a CAMT statement nor an e-invoice"),
        (b'<!DOCTYPE a [<!ENTITY x "y">]><a>&x;</a>', "entities"),
        (b"<a>" * 100 + b"</a>" * 100, "nested"),
        (b"01.07.2026;A;-1,50\n02.07.2026;B;-2,50\n", "no titles"),
    ],
)
def test_what_cannot_be_read_names_its_cause(data, cause):
    assert cause in refusal(data)


def test_pdfs_and_images_are_slow():
    assert [is_slow(data) for data in (b"%PDF-1.7", b"\xff\xd8\xff\xe0", CSV, zipped({}))] == [True, True, False, False]


@given(
    st.sampled_from([*LAYOUTS.values(), *CARDS.values()]), st.integers(0, 400), st.integers(0, 9), st.binary(max_size=4)
)
def test_a_damaged_table_raises_nothing_but_unreadable(text, place, length, noise):
    data = text.encode()
    with suppress(Unreadable):
        assert read("x", data[:place] + noise + data[place + length :])


def test_reading_a_csv_imports_no_heavy_library():
    script = f"import sys; from voran.readers.files import read; read('x', {CSV!r}); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"lxml", "python_calamine", "pypdfium2", "PIL"} & set(modules)


def test_every_public_statement_has_its_expected_sum_and_count(shared):
    folder = shared / "samples" / "bank"
    for name, expected in json.loads((folder / "expected.json").read_text(encoding="utf-8")).items():
        rows = json.loads(json.dumps(summary(read(name, (folder / name).read_bytes()))))["transactions"]
        total = sum(Decimal(row["amount"]) for row in rows if row["currency"] == expected["currency"])
        assert total == Decimal(expected["sum"]), name
        assert len(rows) == expected["count"] or expected["format"] == "paypal", name
