"""The file store. Files are kept unchanged under their SHA-256."""

import os
import tempfile
from pathlib import Path

from voran.core.audit import sha256
from voran.core.home import home
from voran.errors import Refused


def folder() -> Path:
    return home() / "files"


def path_of(digest: str) -> Path:
    return folder() / digest[:2] / digest


def put(data: bytes) -> str:
    """The file is whole and on disk before the database names it. Storing a damaged file again mends it."""
    digest = sha256(data)
    path = path_of(digest)
    if not (path.is_file() and path.read_bytes() == data):
        _store(path, data)
    return digest


def _store(path: Path, data: bytes) -> None:
    """Also clears away the drafts of this file that a kill has left."""
    drafts = folder() / "drafts"
    try:
        write_whole(path, data, drafts)
    except FileNotFoundError:  # another process stored the same bytes, and cleared our draft
        if not path.is_file():
            raise
    for draft in drafts.glob(f".part-{path.name}-*"):
        draft.unlink(missing_ok=True)


def get(digest: str) -> bytes:
    try:
        data = path_of(digest).read_bytes()
    except FileNotFoundError:
        raise Refused("The stored file {digest} is missing.", digest=digest) from None
    if sha256(data) != digest:
        raise Refused("The stored file {digest} was changed.", digest=digest)
    return data


def write_whole(path: Path, data: bytes, drafts: Path | None = None) -> None:
    """A kill or a full disk leaves the old file or the new one, never a part. Only its owner can read it."""
    for each in {path.parent, drafts or path.parent}:
        each.mkdir(parents=True, exist_ok=True)
    descriptor, name = tempfile.mkstemp(dir=drafts or path.parent, prefix=f".part-{path.name[:64]}-")
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(descriptor)
        Path(name).replace(path)
    finally:
        Path(name).unlink(missing_ok=True)
    if os.name == "posix":  # the new name must outlast a power cut too, since the database will rely on it
        descriptor = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
