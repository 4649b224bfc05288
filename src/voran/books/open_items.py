"""Invoices that are not paid yet."""

from voran.books.ledger import Books, Document


def open_documents(books: Books) -> list[tuple[Document, int]]:
    """Each with what is open, after the credit notes that name it and were not paid out."""
    still_open = {document: document.open for document in books.documents if document.counts and document.open}
    for credit in [each for each, cents in still_open.items() if cents < 0]:
        if (invoice := credit.reduces) and still_open.get(invoice, 0) > 0:
            set_off = min(still_open[invoice], -still_open[credit])
            still_open[invoice] -= set_off
            still_open[credit] += set_off
    return [(document, cents) for document, cents in still_open.items() if cents]
