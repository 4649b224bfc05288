"""An invented till receipt as a PDF, so that the demo has a page to look at."""

import ctypes
import io
from datetime import date


def receipt_pdf(day: date) -> bytes:
    """Its rate is missing, as on a badly torn receipt, so Voran asks."""
    import pypdfium2 as pdfium
    import pypdfium2.raw as raw

    lines = [
        (16, "Papeterie Beispiel"),
        (9, "Musterplatz 5, 80333 München"),
        (9, ""),
        (11, f"Quittung Nr. 4711 vom {day:%d.%m.%Y}"),
        (9, ""),
        (10, "2 Skizzenbücher A4        29,80"),
        (10, "1 Satz Fineliner          17,80"),
        (9, ""),
        (10, "Summe EUR                 47,60"),
        (10, "Bar                       47,60"),
        (9, ""),
        (9, "Vielen Dank für Ihren Einkauf!"),
    ]
    document, written = pdfium.PdfDocument.new(), io.BytesIO()
    page, height = document.new_page(250, 270), 250.0
    for size, line in lines:
        height -= size * 1.8
        if line:
            text = raw.FPDFPageObj_NewTextObj(document, b"Courier-Bold" if size > 10 else b"Courier", size)
            letters = ctypes.create_string_buffer(f"{line}\0".encode("utf-16-le"))
            raw.FPDFText_SetText(text, ctypes.cast(letters, raw.FPDF_WIDESTRING))
            raw.FPDFPageObj_Transform(text, 1, 0, 0, 1, 22, height)
            raw.FPDFPage_InsertObject(page, text)
    page.gen_content()
    document.save(written)
    document.close()
    return written.getvalue()
