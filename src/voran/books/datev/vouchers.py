"""Documents that a batch has posted already. They stay as proof, and count nothing."""

import re
from collections import defaultdict

from voran.books.datev.items import is_payment
from voran.books.datev.postings import Posted
from voran.books.ledger import Books, Document
from voran.books.numbers import squeezed
from voran.books.parties import same_party
from voran.text import Text, say
from voran.vat.treatments import Part

MARK_LENGTH = 12  # an export ends a posting's text with # and so many digits of its file's SHA-256
INDEX = "document.xml"
_MARK = re.compile(rf"#([0-9a-f]{{{MARK_LENGTH}}})$")
_MOST_NAMESAKES = 200


def set_aside(books: Books, postings: list[Posted]) -> None:
    marked = {mark[1]: each for each in postings if (mark := _MARK.search(each.posting.text))}
    numbered: dict[str, list[Posted]] = defaultdict(list)
    for posted in postings if books.documents else ():
        if posted.invoice_number and not is_payment(posted):
            numbered[posted.invoice_number].append(posted)
    matches = books.matches
    named = {name: each for each in postings if each.number in matches for name in matches[each.number].body.documents}
    for document in books.documents:
        if document.problem and document.file.rpartition("/")[2] == INDEX:
            _set_aside(document, say("The list of a DATEV export's documents."))
        elif found := named.get(document.id) or (
            not document.booked and (marked.get(document.sha256[:MARK_LENGTH]) or _by_number(document, numbered))
        ):
            _set_aside(document, say("The voucher of the posting {posting}.", posting=found.id))


def _by_number(document: Document, numbered: dict[str, list[Posted]]) -> Posted | None:
    """A number alone proves little, since suppliers share numbers. The amount or the name must agree too."""
    by_party: dict[int, list[Posted]] = defaultdict(list)
    for posted in numbered.get(squeezed(document.invoice.number), [])[:_MOST_NAMESAKES]:
        by_party[posted.outer_account].append(posted)
    gross = abs(document.invoice.gross or document.gross)
    for rows in by_party.values():
        amounts = {abs(sum(each.cents for each in rows)), *(abs(each.cents) for each in rows)}
        first_day = abs(sum(each.cents for each in rows if each.day == rows[0].day))
        named = same_party(rows[0].counterparty, document.party.name)
        issued = document.invoice.issued
        if (gross in {*amounts, first_day} - {0} or named) and (not issued or abs((rows[0].day - issued).days) < 200):
            return rows[0]
    return None


def _set_aside(document: Document, reason: Text) -> None:
    document.parts, document.reason = (Part("ignore", document.gross),), reason
    document.concerns, document.events = [], []
