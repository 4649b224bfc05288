"""File locks as proof of life: a child process inherits one, and the system frees it when its last holder dies."""

import fcntl
from io import BufferedWriter
from pathlib import Path


def lock(path: Path) -> BufferedWriter:
    """Waits for the lock. Closing the file gives it up."""
    file = path.open("ab")
    fcntl.flock(file, fcntl.LOCK_EX)
    return file


def is_held(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except FileNotFoundError:
        pass
    return False
