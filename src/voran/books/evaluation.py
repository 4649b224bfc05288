"""From records, decisions and settings to tax entries. Pure, so the order of imports cannot change a return."""

from voran.books import accounts, documents, entries, relations, verdicts
from voran.books.ledger import Books
from voran.books.matching import match_payments
from voran.books.transfers import pair_transfers
from voran.vat.periods import BY_DAY


def evaluate(books: Books) -> Books:
    accounts.gather(books)
    documents.treat(books)
    relations.relate(books)
    pair_transfers(books)
    match_payments(books)
    verdicts.judge(books)
    documents.weigh_doubts(books)
    relations.question(books)
    books.entries = [*entries.of_documents(books), *entries.of_transactions(books), *entries.of_figures(books)]
    books.entries.sort(key=BY_DAY)
    return books
