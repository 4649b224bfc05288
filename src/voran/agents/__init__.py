"""Proposals, their gates, and the models that make them. Knows no VAT."""
