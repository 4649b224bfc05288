"""Steuernummern: each Land's printed form, ELSTER's 13 digits, and the check digit."""

import re

from voran.errors import Refused
from voran.vat.deadlines import LANDS, land_code

# The office's first digits in ELSTER's form, and the printed form: F office, B district, U serial, P check digit.
FORMATS = {
    "BW": ("28", "FFBBB/UUUUP"),
    "BY": ("9", "FFF/BBB/UUUUP"),
    "BE": ("11", "FF/BBB/UUUUP"),
    "BB": ("30", "0FF/BBB/UUUUP"),
    "HB": ("24", "FF/BBB/UUUUP"),
    "HH": ("22", "FF/BBB/UUUUP"),
    "HE": ("26", "0FF/BBB/UUUUP"),
    "MV": ("40", "0FF/BBB/UUUUP"),
    "NI": ("23", "FF/BBB/UUUUP"),
    "NW": ("5", "FFF/BBBB/UUUP"),
    "RP": ("27", "FF/BBB/UUUUP"),
    "SL": ("10", "0FF/BBB/UUUUP"),
    "SN": ("32", "2FF/BBB/UUUUP"),
    "ST": ("31", "1FF/BBB/UUUUP"),
    "SH": ("21", "FF/BBB/UUUUP"),
    "TH": ("41", "1FF/BBB/UUUUP"),
}
DISTRICTS_FROM_100 = ("BY", "BB", "MV", "SL", "SN", "ST", "TH")
# As of ERiC 41.5. ELSTER deletes whatever is sent to these offices.
TEST_OFFICES = (
    "1096-1099 1194-1198 2138-2139 2198 2293 2375-2379 2388-2389 2394 2396-2398 2497 2653 2655 2657-2658 2660-2663 "
    "2670 2678-2690 2692-2695 2697-2698 2749 2795-2799 2866-2868 2872-2873 2875 3093-3094 3096-3098 3196 3198 "
    "3246-3249 4091-4094 4097-4099 4196-4198 5192-5199 5400-5424 5500-5519 5600-5624 9172-9173 9179-9180 9186 "
    "9197-9199 9272-9280 9282-9283 9296-9297 9299"
)


def to_elster(number: str, land: str) -> str:
    """The 13 digits of a Steuernummer, however it is written."""
    land = land_code(land)
    prefix, layout = FORMATS[land]
    digits = re.sub(r"[\s/.\-–]", "", number)
    local = re.fullmatch(_printed_pattern(layout), digits)
    if local:
        digits = f"{prefix}{local[1]}0{local[2]}"
    elif re.fullmatch("[0-9]{12}", digits):  # the nationwide form without ELSTER's filler
        digits = f"{digits[:4]}0{digits[4:]}"
    if not re.fullmatch("[0-9]{4}0[0-9]{8}", digits):
        raise Refused(
            "“{number}” is no Steuernummer of {land}, which has {count} digits in the form {form}. Copy it from a "
            "letter of the tax office; the Steuer-ID and the VAT ID are other numbers.",
            number=number,
            land=LANDS[land],
            count=len(layout.replace("/", "")),
            form=re.sub("[A-Z]", "x", layout),
        )
    if not digits.startswith(prefix):
        raise Refused(
            "The Steuernummer {number} belongs to {other}, not to {land}. Give the Land of the tax office.",
            number=number,
            other=LANDS[land_of(digits)],
            land=LANDS[land],
        )
    if not _is_issued(digits, land):
        raise Refused("No tax office issues the Steuernummer {number}. Check its middle part.", number=number)
    if _check_digit(digits, land) != int(digits[-1]):
        raise Refused(
            "The check digit of the Steuernummer {number} is wrong for {land}. Look for a typing error, and make "
            "sure that the tax office is in this Land.",
            number=number,
            land=LANDS[land],
        )
    return digits


def land_of(number13: str) -> str:
    for land, (prefix, _) in FORMATS.items():
        if number13.startswith(prefix):
            return land
    raise Refused("The Steuernummer {number} belongs to no Land. Check its first digits.", number=number13)


def printed(number13: str) -> str:
    """As the Land's tax offices write it."""
    prefix, layout = FORMATS[land_of(number13)]
    digits = iter(number13[len(prefix) : 4] + number13[5:])
    return "".join(next(digits) if place.isalpha() else place for place in layout)


def is_test_office(number13: str) -> bool:
    return any(span[:4] <= number13[:4] <= span[-4:] for span in TEST_OFFICES.split())


def _printed_pattern(layout: str) -> str:
    lead = {"0": "0?", "F": ""}.get(layout[0], layout[0])  # spreadsheets and people drop a leading zero
    return f"{lead}([0-9]{{{layout.count('F')}}})([0-9]{{8}})"


def _is_issued(number13: str, land: str) -> bool:
    district = int(number13[5:9] if land == "NW" else number13[5:8])
    if district in (0, 998, 999) or (land in DISTRICTS_FROM_100 and district < 100):
        return False
    return land != "NW" or int(number13[9:]) >= 10


def _check_digit(number13: str, land: str) -> int:
    digits = [int(digit) for digit in number13[:12]]

    def products(weights: str) -> list[int]:
        return [digit * int(weight) for digit, weight in zip(digits, weights, strict=True)]

    if land in ("BW", "HE", "SH"):
        terms = [(digit + k) % 10 * 2**k for digit, k in zip(digits[2:4] + digits[5:], range(9, 0, -1), strict=True)]
        return -sum(map(_digit_root, terms)) % 10
    if land == "RP":
        return -sum(map(_digit_root, products("001201212121"))) % 10
    if land == "NW":
        return sum(products("032107654321")) % 11
    if land == "NI" or (land == "BE" and _berlin_uses_second_method(int(number13[:4]), int(number13[5:8]))):
        return -sum(products("002908765432")) % 11
    weights = {"BE": "000007658432", "HB": "004302765432", "HH": "004302765432"}.get(land, "054302765432")
    return -sum(products(weights)) % 11


def _digit_root(value: int) -> int:
    return value and 1 + (value - 1) % 9


def _berlin_uses_second_method(office: int, district: int) -> bool:
    if office == 1116 and (1 <= district <= 29 or 875 <= district <= 899):
        return True
    if office == 1119:
        return 201 <= district <= 639 or 680 <= district <= 684
    if office in (1113, 1114, 1116, 1117, 1120, 1121, 1123, 1124, 1125):
        return 201 <= district <= 693
    return office in (1115, 1118) or 1131 <= office <= 1138 or 1194 <= office <= 1198
