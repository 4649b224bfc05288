"""What an invoice is for VAT, and what speaks against booking it unasked."""

from voran.books.classify.booked import review
from voran.books.classify.proposal import classify
from voran.books.classify.result import Classification, Finding, Flaw

__all__ = ["Classification", "Finding", "Flaw", "classify", "review"]
