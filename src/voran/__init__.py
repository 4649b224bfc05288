"""Voran prepares and files the German VAT advance return (UStVA)."""

__version__ = "0.1.0"
