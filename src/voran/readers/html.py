"""The text of an HTML page, with a line for each paragraph and each row of a table."""

import re

from lxml import etree

_BLOCKS = frozenset({"br", "p", "div", "tr", "li", "table", "h1", "h2", "h3", "h4", "h5", "h6", "hr"})


class _Text:
    """Takes the parser's events, so that no tree is built."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.hidden = False

    def start(self, tag: str, attributes: object) -> None:
        self.hidden = tag in ("style", "script")
        self.pieces.append("\n" if tag in _BLOCKS else "  " if tag in ("td", "th") else "")

    def end(self, tag: str) -> None:
        self.hidden = False
        self.pieces.append("\n" if tag in _BLOCKS else "")

    def data(self, data: str) -> None:
        if not self.hidden:
            self.pieces.append(re.sub(r"\s+", " ", data))

    def close(self) -> None:
        pass


def html_text(html: str) -> str:
    text = _Text()
    # The standard library's parser takes the square of the time on tags that are never closed.
    parser = etree.HTMLParser(target=text, encoding="utf-8", huge_tree=True)  # type: ignore[call-overload]
    parser.feed(html.encode(errors="replace"))
    parser.close()
    return "\n".join(filter(None, map(str.strip, "".join(text.pieces).splitlines())))
