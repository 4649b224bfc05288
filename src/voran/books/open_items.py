"""Invoices that are not paid yet."""

from voran.books.ledger import Books, Document
from voran.books.numbers import squeezed


def open_documents(books: Books) -> list[tuple[Document, int]]:
    """Each with what is open, after the credit notes that name it and were not paid out."""
    still_open = {document: document.open for document in books.documents if document.counts and document.open}
    invoices = {(each.side, squeezed(each.invoice.number)): each for each, cents in still_open.items() if cents > 0}
    for credit in [each for each, cents in still_open.items() if cents < 0]:
        for number in credit.invoice.refers_to:
            if invoice := invoices.get((credit.side, squeezed(number))):
                set_off = min(still_open[invoice], -still_open[credit])
                still_open[invoice] -= set_off
                still_open[credit] += set_off
    return [(document, cents) for document, cents in still_open.items() if cents]
