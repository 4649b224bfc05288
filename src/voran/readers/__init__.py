"""Bytes to records. No database, and no knowledge of the company."""
