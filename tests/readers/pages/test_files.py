"""Containers: broken and odd PDFs, pictures, embedded e-invoices, previews."""

import io
import socket
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import pypdfium2
import pytest
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from tests.readers.pages.typeset import OWN, faults, make, photograph, saved, typeset
from voran.errors import Unreadable
from voran.readers import limits
from voran.readers.limits import SCANNED_PAGES
from voran.readers.pages import limit_threads, page_images, read_pages
from voran.readers.records import TaxLine

LETTER, RECEIPT = make("office-suite", 1), make("car-park", 1)
MINIMUM = """<CrossIndustryInvoice xmlns="urn:un:unece:uncefact:data:standard:CrossIndustryInvoice:100">
<ExchangedDocument><ID>R-17</ID><TypeCode>380</TypeCode>
<IssueDateTime><DateTimeString format="102">20260414</DateTimeString></IssueDateTime></ExchangedDocument>
<SupplyChainTradeTransaction><ApplicableHeaderTradeSettlement><InvoiceCurrencyCode>EUR</InvoiceCurrencyCode>
<SpecifiedTradeSettlementHeaderMonetarySummation><TaxBasisTotalAmount>200.00</TaxBasisTotalAmount>
<TaxTotalAmount currencyID="EUR">{tax}.00</TaxTotalAmount><GrandTotalAmount>2{tax}.00</GrandTotalAmount>
</SpecifiedTradeSettlementHeaderMonetarySummation></ApplicableHeaderTradeSettlement></SupplyChainTradeTransaction>
</CrossIndustryInvoice>"""
TWO_RATES = [
    "@ 20 190r",
    "Rechnung R-17 vom 14.04.2026 über die vereinbarten Lieferungen",
    "19 % USt auf 100,00 | 19,00",
    "7 % USt auf 100,00 | 7,00",
    "Gesamtbetrag | 226,00 €",
]


def changed(pdf, change):
    document, out = pypdfium2.PdfDocument(pdf), io.BytesIO()
    change(document)
    document.save(out)
    return out.getvalue()


def hybrid(lines, tax):
    xml = MINIMUM.format(tax=tax).encode()
    return changed(typeset(lines), lambda document: document.new_attachment("factur-x.xml").set_data(xml))


def drawn(draw, size=(595, 842), **options):
    out = io.BytesIO()
    canvas = Canvas(out, pagesize=size, **options)
    draw(canvas)
    canvas.showPage()
    canvas.save()
    return out.getvalue()


def test_importing_the_package_loads_no_heavy_library():
    code = "import sys, voran.readers.pages; print({'PIL', 'numpy', 'pypdfium2', 'rapidocr'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (LETTER.pdf[: len(LETTER.pdf) // 2], "cut off"),
        (b"%PDF-1.7 nothing else", "damaged"),
        (drawn(lambda canvas: canvas.drawString(50, 50, "Rechnung"), encrypt="secret"), "password"),
        (drawn(lambda canvas: None), "No text"),
        (saved(Image.effect_noise((300, 300), 60))[:4000], "cut off"),
        (b"GIF89a", "JPEG"),
        (b"", "JPEG"),
    ],
    ids=["half a PDF", "no PDF inside", "encrypted", "blank", "half a JPEG", "GIF", "empty"],
)
def test_a_file_that_cannot_be_read_names_the_cause(data, cause):
    with pytest.raises(Unreadable, match=cause):
        read_pages(data)


def test_too_many_pages_are_refused():
    with pytest.raises(Unreadable, match=f"limit is {limits.PDF_PAGES}"):
        read_pages(typeset(["Seite", "---"] * (limits.PDF_PAGES + 1)))
    dot = Image.new("1", (8, 8))
    with pytest.raises(Unreadable, match=f"limit is {SCANNED_PAGES}"):
        read_pages(saved(dot, "TIFF", save_all=True, append_images=[dot] * SCANNED_PAGES))


def test_too_many_pixels_are_refused():
    with pytest.raises(Unreadable, match="megapixels"):
        read_pages(saved(Image.new("1", (12_000, limits.PIXELS // 12_000 + 1)), "PNG"))


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_text_that_runs_sideways_in_the_file_is_read(degrees):
    def turn(document):
        page = document[0]
        for part in page.get_objects():
            part.transform(pypdfium2.PdfMatrix().translate(-421, -421).rotate(degrees).translate(421, 421))
        page.set_mediabox(0, 0, 842, 842)
        page.gen_content()

    invoice = read_pages(changed(LETTER.pdf, turn), OWN)
    assert (invoice.source, faults(invoice, LETTER.expected), invoice.doubts) == ("pdf", {}, ())


def test_the_page_gives_the_breakdown_that_a_minimum_e_invoice_lacks():
    invoice = read_pages(hybrid(TWO_RATES, 26))
    assert (invoice.source, invoice.doubts, invoice.remarks) == ("hybrid", (), ())
    assert [(line.rate, line.net, line.tax) for line in invoice.rates] == [(19, 10000, 1900), (7, 10000, 700)]


def test_the_xml_leads_and_a_page_that_differs_is_remarked_on():
    invoice = read_pages(hybrid([line.replace("R-17", "R-99") for line in TWO_RATES], 38))
    assert (invoice.number, invoice.gross) == ("R-17", 23800)
    assert invoice.rates == (TaxLine(rate=Decimal(19), net=20000, tax=3800),)
    assert [("R-17" in str(remark), "238.00" in str(remark)) for remark in invoice.remarks] == [
        (True, False),
        (False, True),
    ]


def test_a_tax_that_neither_page_nor_arithmetic_explains_is_doubted():
    assert [doubt.field for doubt in read_pages(hybrid(TWO_RATES, 30)).doubts] == ["rates"]


@pytest.fixture
def offline(monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("OCR must not use the network"))
    limit_threads(1)


@pytest.mark.usefixtures("offline")
@pytest.mark.parametrize(("kind", "degrees"), [("JPEG", 0), ("PNG", 90), ("WEBP", 180), ("TIFF", 270)])
def test_a_skewed_photo_is_read_whichever_way_it_lies(kind, degrees):
    invoice = read_pages(saved(photograph(RECEIPT.pdf).rotate(degrees, expand=True), kind), OWN)
    assert (invoice.source, faults(invoice, RECEIPT.expected), invoice.doubts) == ("scan", {}, ())


@pytest.mark.usefixtures("offline")
def test_an_iphones_heic_is_read():
    invoice = read_pages(Path(__file__).with_name("car-park.heic").read_bytes(), OWN)
    assert (invoice.seller.country, invoice.rates[0].rate, invoice.doubts) == ("DE", 19, ())


@pytest.mark.usefixtures("offline")
def test_a_scanners_hidden_text_is_not_trusted():
    picture = photograph(RECEIPT.pdf)

    def scan(canvas):
        canvas.drawImage(ImageReader(picture), 0, 0)
        text = canvas.beginText(10, 300)
        text.setTextRenderMode(3)
        text.textLines("Rechnung Nr. 1 vom 01.01.2020 Gesamtbetrag 999,00 EUR\n" * 8)
        canvas.drawText(text)

    invoice = read_pages(drawn(scan, picture.size), OWN)
    assert (invoice.source, invoice.gross) == ("scan", RECEIPT.expected["gross"])


@pytest.mark.usefixtures("offline")
def test_amounts_typed_into_a_form_are_read():
    def form(canvas):
        canvas.drawString(20, 170, "Rechnung Nr. 17 vom 14.04.2026")
        for y, label, value in ((120, "Netto", "100,00"), (90, "19 % MwSt.", "19,00"), (60, "Gesamt EUR", "119,00")):
            canvas.drawString(20, y + 5, label)
            canvas.acroForm.textfield(value=value, x=150, y=y, height=19, borderWidth=0)

    invoice = read_pages(drawn(form, (300, 200)))
    assert (invoice.gross, invoice.tax) == (11900, 1900)


@pytest.mark.usefixtures("offline")
def test_a_seller_who_is_named_only_in_a_picture_is_found():
    words = ["Nordlicht Systeme GmbH, Am Hafen 104, 20457 Hamburg", "USt-IdNr. DE129273398"]
    letterhead = pypdfium2.PdfDocument(typeset(words))[0].render(scale=3, crop=(0, 760, 0, 20)).to_pil()

    def letter(canvas):
        canvas.drawImage(ImageReader(letterhead), 0, 330, 595, 62)
        text = canvas.beginText(57, 300)
        text.textLines(f"{OWN.name}\nUferstraße 12\n50667 Köln\n\nRechnung Nr. 17 vom 14.04.2026")
        text.textLines("Netto 1.000,00 €\n19 % USt 190,00 €\nGesamtbetrag 1.190,00 €")
        canvas.drawText(text)

    invoice = read_pages(drawn(letter, (595, 400)), OWN)
    assert (invoice.source, invoice.seller.name, invoice.seller.vat_id) == (
        "pdf",
        "Nordlicht Systeme GmbH",
        "DE129273398",
    )
    assert (invoice.buyer.name, invoice.doubts) == (OWN.name, ())


def test_previews_of_a_pdf_are_limited_in_number_and_width():
    previews = page_images(typeset(["eins", "---", "zwei", "---", "drei"]), limit=2, width=300)
    assert [(image.format, image.width) for image in map(Image.open, map(io.BytesIO, previews))] == [("JPEG", 300)] * 2


def test_the_preview_of_a_photo_follows_its_exif_orientation():
    exif = Image.Exif()
    exif[0x0112] = 6
    (preview,) = page_images(saved(Image.new("RGB", (800, 400)), exif=exif), limit=5, width=200)
    assert Image.open(io.BytesIO(preview)).size == (200, 400)
