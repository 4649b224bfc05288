"""What the bank's side of a payment proves about a doubtful reading."""

from collections import defaultdict
from collections.abc import Callable
from datetime import timedelta

from msgspec import structs

from voran.books.ledger import Books, Document, Transaction
from voran.books.numbers import names_number
from voran.books.parties import party_key, same_party
from voran.readers.records import Invoice
from voran.vat.periods import between

_BEFORE, _AFTER = timedelta(10), timedelta(90)


def confirmed_reading(books: Books) -> Callable[[Invoice], Invoice]:
    """Makes a function that picks, of a page's rival readings, the only one that was paid."""
    by_amount: dict[int, list[Transaction]] = defaultdict(list)
    if any(document.invoice.alternatives for document in books.documents):
        for transaction in books.transactions:
            by_amount[abs(transaction.gross)].append(transaction)

    def was_paid(reading: Invoice) -> bool:
        if not reading.gross or not reading.issued:
            return False
        payments = between(by_amount.get(abs(reading.gross), []), reading.issued - _BEFORE, reading.issued + _AFTER)
        return any(
            names_number(payment.purpose, reading.number)
            or any(same_party(payment.counterparty, party.name) for party in (reading.seller, reading.buyer))
            for payment in payments
        )

    def confirmed(invoice: Invoice) -> Invoice:
        paid = [reading for reading in (invoice, *invoice.alternatives) if invoice.alternatives and was_paid(reading)]
        if len(paid) != 1 or paid[0] is invoice:
            return invoice
        return structs.replace(paid[0], text=invoice.text, doubts=(*dict.fromkeys(invoice.doubts + paid[0].doubts),))

    return confirmed


def lifted_doubts(document: Document) -> set[str]:
    """The fields that a payment of exactly the invoice's sum confirms."""
    invoice, lifted = document.invoice, set()
    for payment in document.payments if invoice.doubts else ():
        transaction = payment.transaction
        if transaction.gross != document.direction * document.gross or transaction.currency != invoice.currency:
            continue
        named = names_number(transaction.purpose, invoice.number)
        known = is_party_of(transaction, document)
        if named:
            lifted.add("number")
        if named or known:
            lifted |= {"gross", "currency"}
        # A credit note received and an invoice sent are both paid in, so the payment settles only one of the two.
        if known and not {"sign", "parties"} <= {doubt.field for doubt in invoice.doubts}:
            lifted |= {"sign", "parties"}
    return lifted


def is_party_of(transaction: Transaction, document: Document) -> bool:
    party = document.party
    if transaction.iban in party.ibans or same_party(transaction.counterparty, party.name):
        return True
    # A payment service names the shop in the purpose.
    key = party_key(party.name)
    return len(key) > 4 and f" {key} " in f" {party_key(transaction.purpose)} "
