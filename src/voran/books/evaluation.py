"""From records, decisions and settings to tax entries. Pure, so the order of imports cannot change a return."""

from voran.books import accounts, deduction, documents, entries, held, relations, verdicts
from voran.books.datev import counting, postings, vouchers
from voran.books.ledger import Books
from voran.books.matching import match_payments
from voran.books.transfers import pair_transfers
from voran.vat.periods import BY_DAY


def evaluate(books: Books) -> Books:
    accounts.gather(books)
    posted = postings.gather(books)
    documents.treat(books)
    relations.relate(books)
    pair_transfers(books)
    match_payments(books)
    verdicts.judge(books)
    documents.weigh_doubts(books)
    relations.question(books)
    held.question(books)
    if posted:
        vouchers.set_aside(books, posted)
    books.entries = [*entries.of_documents(books), *entries.of_transactions(books), *entries.of_figures(books)]
    if posted:
        # Postings join the transactions last, since no rule, match or proposal applies to them.
        books.entries += counting.count(books, posted)
        books.transactions = sorted([*books.transactions, *posted], key=BY_DAY)
    books.entries.sort(key=BY_DAY)
    deduction.question(books)
    return books
