"""Transactions, documents, decisions, and the tax entries that follow from them."""
