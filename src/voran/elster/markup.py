"""XML and text as ELSTER takes them."""

import re
import unicodedata
from collections.abc import Iterable
from xml.etree.ElementTree import Element, ParseError, fromstring

from voran.errors import Unreadable

# Printable ISO-8859-15, less five signs that ELSTER's schemas exclude.
ALLOWED = frozenset(bytes([*range(0x20, 0x7F), *range(0xA1, 0x100)]).decode("iso-8859-15")) - set("\xad©¶·")
# What Unicode cannot take apart into an allowed letter and an accent.
LOOKALIKES = str.maketrans(
    dict(zip("ŁłĐđıĦħ„“”‚‘’´‐‑‒–—−·•⁄", "LlDdiHh\"\"\"''''------../", strict=True)) | {"ẞ": "SS", "©": "(c)"}
)


def plain(text: str, length: int | None = None) -> str:
    """One line in ELSTER's characters, cut to the field's length."""
    kept = "".join(map(_transliterated, unicodedata.normalize("NFC", text).translate(LOOKALIKES)))
    return " ".join(kept.split())[:length].rstrip()


def _transliterated(character: str) -> str:
    if character in ALLOWED or character.isspace():
        return character
    if unicodedata.category(character)[0] in "CM":  # invisible, or a loose accent
        return ""
    return (
        "".join(part for part in unicodedata.normalize("NFKD", character).translate(LOOKALIKES) if part in ALLOWED)
        or "?"
    )


def leaf(name: str, value: object, attributes: str = "") -> list[str]:
    """An element with text, as lines. Written by hand so that no library's update can change an approved hash."""
    text = str(value).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return [f"<{name}{attributes and ' '}{attributes}>{text}</{name}>"]


def branch(name: str, children: Iterable[list[str]], attributes: str = "") -> list[str]:
    inner = (f"  {line}" for child in children for line in child)
    return [f"<{name}{attributes and ' '}{attributes}>", *inner, f"</{name}>"]


def read_xml(data: bytes) -> Element:
    """The document without its namespaces, which ELSTER changes from release to release."""
    if b"<!DOCTYPE" in data:
        raise Unreadable("ELSTER's XML has no DOCTYPE.")
    try:
        root = fromstring(data)
    except (ParseError, ValueError, LookupError) as error:
        raise Unreadable("This is no well-formed XML: {cause}.", cause=error) from None
    for element in root.iter():
        element.tag = re.sub(r"^\{.*\}", "", element.tag)
    return root


def text_at(element: Element, path: str) -> str:
    return " ".join(element.findtext(path, "").split())
