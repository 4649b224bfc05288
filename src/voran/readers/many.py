"""Reading many files, with pages spread over all cores."""

import os
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from voran.errors import Refused, Unreadable
from voran.readers import files, limits
from voran.readers.records import Party, Record
from voran.text import Text

if TYPE_CHECKING:
    from concurrent.futures import Future

_WORTH_A_POOL = 1.0  # seconds of reading pages, after which starting processes pays


class Outcome(Struct):
    records: list[Record] = []
    problem: Text | None = None
    seconds: float = 0


def paths_under(paths: Sequence[Path]) -> list[tuple[str, Path]]:
    """Each file with its name: the path below the folder that was given."""
    found = []
    for path in paths:
        if path.is_dir():
            named = ((each.relative_to(path).as_posix(), each) for each in sorted(path.rglob("*")) if each.is_file())
            found += [(name, each) for name, each in named if not files.is_litter(name) and "/." not in f"/{name}"]
        elif path.is_file():
            found.append((path.name, path))
        else:
            raise Refused("There is no file or folder {path}.", path=path)
    return found


def content_of(path: Path) -> bytes:
    try:
        if path.stat().st_size > limits.FILE_BYTES:
            most = limits.FILE_BYTES // limits.MEGABYTE
            raise Unreadable("{path} is larger than {most} MB. Export a shorter span.", path=path, most=most)
        return path.read_bytes()
    except OSError as error:
        raise Unreadable("{path} cannot be opened: {cause}", path=path, cause=error.strerror) from error


def read_one(name: str, data: bytes, columns: Sequence[Mapping[str, str]], own: Party | None) -> Outcome:
    started = time.perf_counter()
    try:
        return Outcome(files.read(name, data, columns=columns, own=own), None, time.perf_counter() - started)
    except Unreadable as error:
        return Outcome([], error.text, time.perf_counter() - started)


def read_all(
    named: Sequence[tuple[str, bytes]], columns: Sequence[Mapping[str, str]] = (), own: Party | None = None
) -> Iterator[Outcome]:
    """The outcomes, in the order given."""
    slow = [index for index, (_, data) in enumerate(named) if files.is_slow(data)]
    started: dict[int, Future[Outcome]] = {}
    spent, cores = 0.0, os.cpu_count() or 1
    with ExitStack() as stack:
        for index, (name, data) in enumerate(named):
            if spent > _WORTH_A_POOL and cores > 1 and len(left := [each for each in slow if each >= index]) > 3:
                from concurrent.futures import ProcessPoolExecutor
                from multiprocessing import get_context

                pool = ProcessPoolExecutor(min(cores, len(left)), get_context("spawn"), _one_thread)
                stack.callback(pool.shutdown, cancel_futures=True)
                started = {each: pool.submit(read_one, *named[each], columns, own) for each in left}
                cores = 1
            outcome = started.pop(index).result() if index in started else read_one(name, data, columns, own)
            spent += outcome.seconds if files.is_slow(data) else 0
            yield outcome


def _one_thread() -> None:
    from voran.readers.pages import limit_threads

    limit_threads(1)
