"""The file store. Files are kept unchanged under their SHA-256, and never deleted."""

import re
from collections.abc import Iterator
from contextlib import suppress

from django.core.files.base import ContentFile

from voran.core.audit import sha256
from voran.core.storages import storage
from voran.errors import Refused

_DIGEST = re.compile("[0-9a-f]{64}")


def name_of(digest: str) -> str:
    return f"{digest[:2]}/{digest}"


def put(data: bytes) -> str:
    """The file is whole and stored before the database names it. Storing a damaged file again mends it."""
    digest = sha256(data)
    if read(digest) != data:
        storage().save(name_of(digest), ContentFile(data))
    return digest


def get(digest: str) -> bytes:
    data = read(digest)
    if data is None:
        raise Refused("The stored file {digest} is missing.", digest=digest)
    if sha256(data) != digest:
        raise Refused("The stored file {digest} was changed.", digest=digest)
    return data


def read(digest: str) -> bytes | None:
    """Whatever lies under this name, unchecked."""
    with suppress(FileNotFoundError), storage().open(name_of(digest)) as file:
        return bytes(file.read())
    return None


def digests() -> Iterator[str]:
    with suppress(FileNotFoundError):  # nothing has been stored yet
        for folder in sorted(storage().listdir("")[0]):
            yield from sorted(filter(_DIGEST.fullmatch, storage().listdir(folder)[1]))
