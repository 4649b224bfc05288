"""Makes up invoices with known answers, sets them in the layouts of layouts/*.txt, and photographs them.

A layout starts with `=== name option=value ...`. In its lines, `|` separates cells, `@ 20 120 190r` sets their
positions in mm (r: right-aligned, c: centred), `#` makes a title, `~` small print, and `---` a new page.
`*items` and `*rates` repeat a line, `{name}` is a value, and `[[this;that]]` a choice of wording.
"""

import calendar
import io
import random
import re
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from functools import cache
from pathlib import Path

import pypdfium2
from PIL import Image, ImageChops, ImageFilter
from reportlab.lib.units import mm
from reportlab.pdfgen.canvas import Canvas

from voran.readers.records import Party
from voran.vat.money import tax_in, tax_on

OWN = Party(
    name="Tannfeld Mediendesign GmbH",
    address="Uferstraße 12, 50667 Köln",
    country="DE",
    vat_id="DE136695976",
    tax_number="215/5812/0347",
    ibans=("DE89370400440532013000",),
)
# name, street, town, country as printed, VAT ID, IBAN
OTHERS = {
    "DE": [
        (
            "Brückner & Söhne KG",
            "Hauptstr. 5a",
            "80331 München",
            "Deutschland",
            "DE811907980",
            "DE02120300000000202051",
        ),
        ("Nordlicht Systeme GmbH", "Am Hafen 104", "20457 Hamburg", "Germany", "DE129273398", "DE02500105170137075030"),
        (
            "Jule Wendelin",
            "Kirchgasse 3",
            "06108 Halle (Saale)",
            "Deutschland",
            "DE114103379",
            "DE02100500000054540402",
        ),
    ],
    "IE": [
        ("Cloudmere Ireland Limited", "4 Barrow Street", "Dublin 4", "Ireland", "IE6388047V", "IE29AIBK93115212345678")
    ],
    "LU": [("Hostara EMEA SARL", "38 Avenue du Parc", "L-1855 Luxembourg", "Luxembourg", "LU26888617", "")],
    "US": [("Pixelbarn, Inc.", "2261 Market Street #4382", "San Francisco, California 94114", "United States", "", "")],
    "GB": [("Wrenfield Ltd", "12 Old Mill Road", "London EC1V 9BD", "United Kingdom", "GB980780684", "")],
    "FR": [("Atelier Roux SAS", "8 rue des Lilas", "75011 Paris", "France", "FR40303265045", "")],
    "NL": [
        ("De Molen B.V.", "Keizersgracht 120", "1015 CW Amsterdam", "Nederland", "NL004495445B01", "NL91ABNA0417164300")
    ],
    "AT": [("Almblick Handels GmbH", "Ringweg 7", "8010 Graz", "Österreich", "ATU13585627", "AT611904300234573201")],
    "CH": [("Rigi Treuhand AG", "Seestrasse 21", "8002 Zürich", "Schweiz", "CHE-100.155.212", "CH9300762011623852957")],
    "PL": [("Wisla Druk Sp. z o.o.", "ul. Dluga 5", "00-238 Warszawa", "Polska", "PL8567346215", "")],
    "ES": [("Olivar Digital S.L.", "Calle Mayor 3", "28013 Madrid", "España", "ESB58378431", "")],
    "IT": [("Ferrante S.r.l.", "Via Roma 14", "20121 Milano (MI)", "Italia", "IT00743110157", "")],
}
THINGS = [
    "Beratung",
    "Druckerpapier A4",
    "Wartung Server",
    "Kaffee 500g",
    "Lizenz Pro",
    "Kabel 2,5 m",
    "Montage",
    "Toner",
]
MONTHS = {
    "de": "Januar Februar März April Mai Juni Juli August September Oktober November Dezember",
    "en": "January February March April May June July August September October November December",
    "fr": "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "nl": "januari februari maart april mei juni juli augustus september oktober november december",
}
NUMBERS = ["RE-2026-{:04}", "2026{:05}", "R{}", "{}/2026", "INV-{:06}", "26-{:04}", "{}"]


@dataclass
class Case:
    layout: str
    pdf: bytes
    expected: dict


@cache
def layouts():
    found = {}
    for path in sorted(Path(__file__).with_name("layouts").glob("*.txt")):
        for entry in path.read_text(encoding="utf-8").split("=== ")[1:]:
            head, _, body = entry.partition("\n")
            name, *options = head.split()
            found[name] = (dict(option.split("=") for option in options), body.rstrip())
    return found


def make(name, seed):
    options, body = layouts()[name]
    chance = random.Random(f"{name} {seed}")
    body = re.sub(r"\[\[(.*?)\]\]", lambda match: chance.choice(match[1].split(";")), body)
    money, items, rates, expected = _amounts(options, chance)
    days, expected_days = _days(options, chance)
    number = chance.choice(NUMBERS).format(chance.randint(101, 1899))
    sells = options.get("sale", "0") == "1" or (options.get("sale") == "either" and chance.random() < 0.5)
    values = money | days | _parties(options, chance, sells) | {"number": number}
    expected |= expected_days | {"sells": sells, "currency": options.get("currency", "EUR")}
    expected |= {"kind": options.get("kind", "invoice"), "number": number if "{number}" in body else ""}
    if not sells and "{s_vat}" in body:
        expected["vat_id"] = re.sub(r"\W", "", values["s_vat"])
    expected["country"] = options.get("other", "DE")
    lines = []
    for line in body.split("\n"):
        word, _, rest = line.partition(" ")
        repeats = {"*items": items, "*rates": rates}.get(word)
        lines += [line.format(**values)] if repeats is None else [rest.format(**values | each) for each in repeats]
    font = options.get("font") or chance.choice(["Helvetica", "Times-Roman"])
    return Case(name, typeset(lines, font=font, width=int(options.get("width", 210))), expected)


def _amounts(options, chance):
    def show(cents):
        group, point = {"de": ".,", "en": ",.", "fr": " ,", "ch": "'.", "bare": ("", ",")}[options.get("style", "de")]
        return f"{cents / 100:,.2f}".translate({44: group, 46: point})

    rates = [Decimal(rate) for rate in chance.choice(options.get("rates", "19").split("/")).split(",")]
    sign, gross_priced = int(options.get("sign", 1)), options.get("priced") == "gross"
    items, sums = [], dict.fromkeys(rates, 0)
    for at in range(int(options.get("items", 0)) or chance.randint(len(rates), 4)):
        rate, price = rates[at % len(rates)], chance.randint(90, int(options.get("most", 600)) * 100)
        count = 1 if "items" in options else chance.randint(1, 3)
        sums[rate] += sign * count * price
        item = {"pos": at + 1, "thing": chance.choice(THINGS), "count": count, "price": show(price), "rate": rate}
        items.append(item | {"amount": show(sign * count * price), "letter": "AB"[at % len(rates) % 2]})
    subtotal = sum(sums.values())
    discount = subtotal // 10 if "discount" in options else 0
    sums[rates[0]] -= discount
    lines = []
    for rate, cents in sums.items():
        tax = tax_in(cents, rate) if gross_priced else tax_on(cents, rate)
        lines.append((rate, cents - tax * gross_priced, tax))
    net, tax = sum(line[1] for line in lines), sum(line[2] for line in lines)
    gross, early = net + tax, net // 300 * 100
    prepaid = early + tax_on(early, rates[0])
    cents = {"net": net, "tax": tax, "gross": gross, "subtotal": subtotal, "discount": discount, "zero": 0}
    cents |= {"cash": gross // 2000 * 2000 + 2000, "change": 2000 - gross % 2000, "tip": 300, "tipped": gross + 300}
    cents |= {"prepaid": prepaid, "early_net": early, "early_tax": prepaid - early, "rest": gross - prepaid}
    cents |= {"rest_net": net - early, "rest_tax": tax - prepaid + early, "skonto": gross // 50}
    cents |= {"less_skonto": gross - gross // 50, "euro_tax": tax * 9 // 10, "euro_gross": gross * 9 // 10}
    cents |= {
        f"{key}{at}": value
        for at, (_, n, t) in enumerate(lines)
        for key, value in (("net", n), ("tax", t), ("gross", n + t))
    }
    rows = [
        {"rate": rate, "net": show(net), "tax": show(tax), "gross": show(net + tax), "letter": "AB"[at % 2]}
        for at, (rate, net, tax) in enumerate(lines)
    ]
    effect = -1 if "credit" in options else 1
    expected = {"gross": effect * gross, "taxes": {rate: effect * tax for rate, _, tax in lines if tax}}
    expected |= {"payable": cents[options["payable"]]} if "payable" in options else {}
    expected |= {"euro_tax": cents["euro_tax"]} if "euro" in options else {}
    return {key: show(value) for key, value in cents.items()} | {"rate": rates[0]}, items, rows, expected


def _days(options, chance):
    issued = date(2026, 1, 1) + timedelta(chance.randint(0, 350))
    end = issued.replace(day=1) - timedelta(1)
    days = {"issued": issued, "ordered": issued - timedelta(20), "delivered": issued - timedelta(chance.randint(1, 9))}
    days |= {"due": issued + timedelta(14), "start": end.replace(day=1), "end": end, "later": issued + timedelta(30)}
    days["this_end"] = issued.replace(day=calendar.monthrange(issued.year, issued.month)[1])
    names = MONTHS[options.get("language", "de")].split()
    form = chance.choice(options.get("dates", "%d.%m.%Y").split(";")).replace("_", " ")
    shown = {
        key: day.strftime(
            form.replace("%B", names[day.month - 1]).replace("%b", names[day.month - 1][:3]).replace("%e", str(day.day))
        )
        for key, day in days.items()
    }
    shown |= {"month": f"{names[end.month - 1]} {end.year}", "mm": f"{end:%m/%Y}", "short_start": f"01.{end:%m}."}
    shown["en_start"] = f"{names[end.month - 1][:3]} 1"
    return shown, {"issued": issued, "supplied": days[options.get("supplied", "issued")]}


def _parties(options, chance, sells):
    own = (OWN.name, *OWN.address.split(", "), "Deutschland", OWN.vat_id, OWN.ibans[0])
    other = chance.choice(OTHERS[options.get("other", "DE")])
    values = {"s_tax": OWN.tax_number if sells else "143/260/41188"}
    for side, party in zip("sb", (own, other) if sells else (other, own), strict=True):
        values |= {
            f"{side}_{key}": value
            for key, value in zip(("name", "street", "town", "land", "vat", "iban"), party, strict=True)
        }
        values[f"{side}_iban"] = " ".join(re.findall(".{1,4}", party[5]))
    return values


def typeset(lines, *, font="Helvetica", width=210):
    out = io.BytesIO()
    height = 297 if width == 210 else 20 + 5 * len(lines)
    canvas = Canvas(out, pagesize=(width * mm, height * mm), invariant=True)
    stops, y = ["20"], height - 12
    for line in lines:
        if line.startswith("@ "):
            stops = line.split()[1:]
        elif line == "---":
            canvas.showPage()
            y = height - 12
        else:
            size = {"# ": 16, "~ ": 7}.get(line[:2], 9.5)
            canvas.setFont(font, size)
            y -= size * 0.45
            for stop, cell in zip(stops, (line if size == 9.5 else line[2:]).split("|"), strict=False):
                draw = {"r": canvas.drawRightString, "c": canvas.drawCentredString}.get(stop[-1], canvas.drawString)
                draw(int(stop.rstrip("rc")) * mm, y * mm, cell.strip())
    canvas.save()
    return out.getvalue()


def photograph(pdf, seed=0, *, dpi=170):
    """The first page, skewed, blurred, grainy and unevenly lit."""
    chance = random.Random(seed)
    page = pypdfium2.PdfDocument(pdf)[0].render(scale=dpi / 72).to_pil().convert("L")
    page = page.rotate(chance.uniform(-4, 4), Image.Resampling.BICUBIC, expand=True, fillcolor=120)
    light = Image.linear_gradient("L").resize(page.size).point(lambda value: 245 - value // 4)
    grain = Image.frombytes("L", page.size, chance.randbytes(page.width * page.height))
    return Image.blend(ImageChops.multiply(page.filter(ImageFilter.GaussianBlur(0.7)), light), grain, 0.08)


def saved(picture, kind="JPEG", **options):
    out = io.BytesIO()
    picture.save(out, kind, **options)
    return out.getvalue()


def faults(invoice, expected):
    """Where a reading differs from what was printed, by field."""
    sells = invoice.seller.name == OWN.name
    got = {
        "kind": invoice.kind,
        "number": invoice.number if expected["number"] and abs(expected["gross"]) > 25000 else expected["number"],
        "issued": invoice.issued,
        "supplied": invoice.supplied or invoice.issued,
        "currency": invoice.currency,
        "gross": invoice.gross,
        "taxes": {line.rate: line.tax for line in invoice.rates if line.tax},
        "payable": invoice.payable,
        "euro_tax": invoice.euro_tax,
        "sells": sells,
        "vat_id": invoice.seller.vat_id,
        "country": (invoice.buyer if sells else invoice.seller).country,
    }
    keys = ["kind"] if expected["kind"] in ("quote", "reminder") else expected
    return {key: (got[key], expected[key]) for key in keys if got[key] != expected[key]}
