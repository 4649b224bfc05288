"""Proposers, their gates, and the account of what they did. Knows no VAT: a package above hands it a workflow."""
