"""Which payment pays which document."""

from voran.books.matching.search import match_payments

__all__ = ["match_payments"]
