"""The one place that parses XML from outside."""

from lxml import etree

from voran.errors import Unreadable
from voran.readers import limits

# An e-invoice's attachment can pass libxml2's 10 MB for a text. Allowing that also lifts its limit of depth.
_TOO_DEEP = etree.XPath("boolean(" + "/*" * (limits.XML_DEPTH + 1) + ")")


def parse_xml(data: bytes) -> etree._Element:
    """The root, without comments. Nothing is fetched, and a document that declares entities is refused."""
    if len(data) > limits.XML_BYTES:
        raise Unreadable(
            "The XML is larger than {limit} MB. Export a shorter period.", limit=limits.XML_BYTES // limits.MEGABYTE
        )
    if len(data) > limits.XML_ELEMENTS and data.count(b"<") - data.count(b"</") > limits.XML_ELEMENTS:
        raise Unreadable("The XML has more than {limit} elements. Export a shorter period.", limit=limits.XML_ELEMENTS)
    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, load_dtd=False, remove_comments=True, remove_pis=True, huge_tree=True
    )
    try:
        root = etree.fromstring(data.lstrip(b" \t\r\n"), parser)
    except etree.XMLSyntaxError as error:
        raise Unreadable("The XML is damaged ({cause}). Fetch the file again.", cause=error.msg) from error
    declared = root.getroottree().docinfo.internalDTD
    if declared is not None and any(True for _ in declared.iterentities()):
        raise Unreadable("The XML declares entities, which no invoice or statement does. Ask for a plain file.")
    if _TOO_DEEP(root):
        raise Unreadable(
            "The XML is nested more than {limit} levels deep, which no invoice or statement is. Ask for a plain file.",
            limit=limits.XML_DEPTH,
        )
    return root
