"""Bank, card and PayPal statements are no invoices, and are refused with the export to fetch instead."""

import re

from voran.errors import Unreadable
from voran.readers.pages.layout import Document, Span
from voran.readers.pages.values import amounts_in

_STATEMENT = re.compile(
    r"konto-?auszug|umsatz(?:ubersicht|anzeige|liste)|kreditkarten-?(?:abrechnung|umsatze)|kontoubersicht"
    r"|(?:account|bank|card|monthly|merchant) statement|transaktions(?:ubersicht|verlauf)|transaction history"
    r"|monatsubersicht|abrechnung (?:ihrer )?(?:kredit|visa|master)"
)
_BALANCE = re.compile(
    r"kontostand|(?:alter|neuer|anfangs|end) ?saldo|saldo (?:am|vom|per|der|alt|neu)"
    r"|(?:anfangs|end)guthaben|wertstellung"
    r"|(?:opening|closing|beginning|ending|new|previous) balance|transaktionscode|transaction id|buchungstag|valuta"
)


def refuse_statement(document: Document, invoice_title: Span | None) -> None:
    head = "\n".join(line.low for line in document.lines[:40])
    named = _STATEMENT.search(head)
    if not named or not _BALANCE.search(document.low):
        return
    if invoice_title and not _STATEMENT.search(invoice_title.low):
        return
    if re.search(r"paypal", "\n".join(line.low for line in document.lines[:8] if not any(amounts_in(line.low)))):
        raise Unreadable(
            "This is a PayPal statement, which cannot be read reliably from a PDF. "
            "In PayPal, download all activity for the same period as CSV and import that."
        )
    if re.search("kreditkarte|visa|master|card", named[0]):
        raise Unreadable(
            "This is a credit card statement, which cannot be read reliably from a PDF. "
            "Export the card's transactions for the same period as CSV and import that."
        )
    raise Unreadable(
        "This is a bank statement, which cannot be read reliably from a PDF. "
        "In your online banking, export the same period as CSV, CAMT or MT940 and import that."
    )
