"""The search among transactions, remembered so that the pages after the first cost nothing."""

from collections import defaultdict

from voran.books import views
from voran.books.ledger import Books, Transaction
from voran.books.memo import per_books
from voran.vat.periods import Period


@per_books
def _numbers_by_treatment(books: Books) -> dict[str, set[int]]:
    numbers = defaultdict(set)
    for transaction in books.transactions:
        for name in views.treatments_of(books, transaction):
            numbers[name].add(transaction.number)
    return numbers


@per_books
def transactions(
    books: Books, *, period: Period | None, text: str, account: str, treatment: str, open: bool
) -> list[Transaction]:
    """Like `views.find_transactions`."""
    found = views.find_transactions(books, period=period, text=text, account=account, open=open)
    if not treatment:
        return found
    numbers = _numbers_by_treatment(books).get(treatment, set())
    return [each for each in found if each.number in numbers]
