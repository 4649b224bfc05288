"""Where the data lives."""

import os
from pathlib import Path

from platformdirs import user_data_path


def home() -> Path:
    return Path(os.environ.get("VORAN_HOME") or user_data_path("voran", appauthor=False)).absolute()


def database_file() -> Path | None:
    """The SQLite file, or None where VORAN_DATABASE_URL names a server."""
    return None if os.environ.get("VORAN_DATABASE_URL") else home() / "voran.sqlite3"
