"""The GiroCode as Chromium shows it, scanned by ZXing, which shares no code with the library that draws it."""

import io
from urllib.parse import urljoin

import pytest
import zxingcpp
from PIL import Image

from tests.gateways import trader
from tests.web.running import browsing, running
from tests.web.visitor import PASSWORD, member_of

IBAN = "DE89370400440532013000"


@pytest.mark.parametrize(("width", "scheme"), [("desktop", "dark"), ("phone", "light")])
def test_a_scanner_reads_payee_amount_and_reference_from_the_page(home, width, scheme):
    firm = trader(profile={"office_iban": IBAN})
    firm.file()
    path = member_of(firm).root + "returns/ustva/2026-Q3/"
    with running("serve", "--port", "0") as server, browsing(width, scheme) as page:
        page.goto(urljoin(server["url"], path))
        page.get_by_label("E-mail address").fill("owner@example.com")
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Log in").click()
        shown = page.get_by_role("img", name="GiroCode")
        shown.evaluate("code => code.scrollIntoView({block: 'center', behavior: 'instant'})")
        picture = Image.open(io.BytesIO(page.screenshot()))
    (code,) = zxingcpp.read_barcodes(picture)
    reference = "StNr 143/123/04563 USt 3. Vj 2026"
    assert code.text.split("\n") == ["BCD", "002", "1", "SCT", "", "Finanzamt", IBAN, "EUR190.00", "", "", reference]
    assert code.ec_level == "M"  # as EPC069-12 demands


@pytest.fixture(autouse=True)
def quick_passwords():
    """Not here: the server, a process of its own, knows only the real hasher."""
