"""Writing a file where a person asks for it."""

from pathlib import Path

from voran.disk import write_whole


def save(data: bytes, out: Path, name: str) -> Path:
    """`out` is a file, or a folder in which it gets this name."""
    path = (out / name if out.is_dir() else out).absolute()
    write_whole(path, data)
    return path
