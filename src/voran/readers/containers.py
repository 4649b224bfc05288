"""Files inside ZIPs and mails. Nothing is written to disk, so a member's name is only a label."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator

from voran.errors import Unreadable
from voran.readers import limits

File = tuple[str, bytes]
_LITTER = frozenset({"__macosx", ".ds_store", "thumbs.db", "desktop.ini"})
_MAIL_HEADER = re.compile(
    rb"^(from|to|date|subject|received|message-id|mime-version|return-path):", re.IGNORECASE | re.MULTILINE
)
_MAIL_START = re.compile(rb"(?:\xef\xbb\xbf)?(?:From |[A-Za-z][\w-]{1,60}:)")
_BROKEN = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, NotImplementedError)


class _TooMuch(Unreadable):
    """Ends the whole file, where a damaged member ends only itself."""


def is_litter(name: str) -> bool:
    """Whether an operating system or an office program left the file there."""
    parts = name.replace("\\", "/").casefold().split("/")
    return not _LITTER.isdisjoint(parts) or parts[-1].startswith(("._", "~$", ".~lock."))


def is_mail(data: bytes) -> bool:
    if not _MAIL_START.match(data):
        return False
    head = re.split(rb"\r?\n\r?\n", data[:100_000], maxsplit=1)[0]
    headers = {name.lower() for name in _MAIL_HEADER.findall(head)}
    return b"from" in headers and len(headers) >= 2 and (b"@" in head or b"mime-version" in headers)


def is_zip(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def is_office(data: bytes) -> bool:
    """Workbooks and text documents are ZIPs too, but no containers of files."""
    with _open(data) as archive:
        names = set(archive.namelist())
    return "[Content_Types].xml" in names or {"mimetype", "content.xml"} <= names


def check_size(size: int) -> None:
    if size > limits.FILE_BYTES:
        raise _TooMuch(
            "A file is larger than {limit} MB. Export a shorter period.", limit=limits.FILE_BYTES // limits.MEGABYTE
        )


def unpack(name: str, data: bytes) -> Iterator[File]:
    """The file itself, or all that it contains. A damaged member is reported after the sound ones were yielded."""
    unpacking = _Unpacking()
    yield from unpacking.files(name, data, 0)
    if unpacking.failures:
        member, failure = unpacking.failures[0]
        raise failure if member == name else Unreadable("{name}: {problem}", name=member, problem=failure.text)


def _open(data: bytes) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(io.BytesIO(data))
    except _BROKEN as error:
        raise Unreadable("The ZIP or workbook is damaged or incomplete. Fetch it again.") from error


class _Unpacking:
    def __init__(self) -> None:
        self.members = self.size = 0
        self.failures: list[tuple[str, Unreadable]] = []

    def files(self, name: str, data: bytes, depth: int) -> Iterator[File]:
        if is_litter(name):
            return
        check_size(len(data))
        try:
            members = self._members(name, data)
        except _TooMuch:
            raise
        except Unreadable as failure:
            self.failures.append((name, failure))
            return
        if members is None:
            yield name, data
            return
        if depth == limits.ZIP_DEPTH:
            raise _TooMuch("ZIPs or mails are nested more than {limit} deep. Unpack them first.", limit=depth)
        for inner, content in members:
            yield from self.files(f"{name}/{inner}", content, depth + 1)

    def _members(self, name: str, data: bytes) -> Iterator[File] | None:
        if is_zip(data) and not is_office(data):
            archive = _open(data)
            members = [
                info for info in archive.infolist() if not info.filename.endswith("/") and not is_litter(info.filename)
            ]
            if not members:
                raise Unreadable("The ZIP is empty. Fetch it again.")
            self._count([member.file_size for member in members])
            return self._unzipped(name, archive, members)
        if is_mail(data):
            from voran.readers.mails import attachments

            if found := attachments(data):
                self._count([len(content) for _, content in found])
                return iter(found)
        return None

    def _count(self, sizes: list[int]) -> None:
        check_size(max(sizes))
        self.members += len(sizes)
        self.size += sum(sizes)
        if self.members > limits.ZIP_MEMBERS or self.size > limits.ZIP_BYTES:
            raise _TooMuch(
                "The ZIP holds more than {files} files or {size} MB. Split it.",
                files=limits.ZIP_MEMBERS,
                size=limits.ZIP_BYTES // limits.MEGABYTE,
            )

    def _unzipped(self, name: str, archive: zipfile.ZipFile, members: list[zipfile.ZipInfo]) -> Iterator[File]:
        for member in members:
            inner = member.filename.replace("\\", "/")
            if member.flag_bits & 1:
                self.failures.append((name, Unreadable("The ZIP has a password. Unpack it, and import its files.")))
                continue
            try:
                # The other methods unpack without a bound, whatever size the ZIP states.
                if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise NotImplementedError
                with archive.open(member) as file:
                    content = file.read(member.file_size + 1)
            except _BROKEN:
                problem = Unreadable("It is damaged, or packed in a rare way. Unpack the ZIP, or fetch it again.")
                self.failures.append((f"{name}/{inner}", problem))
            else:
                yield inner, content
