"""An import that is killed or runs out of disk space, through the real command."""

import resource
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.databases import SERVER
from tests.firm import statement, voran
from tests.invoices import invoice_xml
from voran.books.models import Reading
from voran.core import files, storages

# The command in steps of two files. It kills itself before its nth sync, write to the database or commit.
KILLED = """
import os, signal, sys
from voran.core.database import open_database
open_database()
from django.db import connection
from voran.books import intake
from voran.cli import main

intake.FILES_IN_A_STEP, left = 2, int(sys.argv.pop(1))

def count():
    global left
    left -= 1
    if not left:
        os.kill(os.getpid(), signal.SIGKILL)

def counted(function):
    return lambda *args: count() or function(*args)

def statement(execute, sql, *rest):
    if not sql.startswith(("SELECT", "BEGIN", "SAVEPOINT", "RELEASE")):
        count()
    return execute(sql, *rest)

os.fsync, connection.commit = counted(os.fsync), counted(connection.commit)
connection.execute_wrappers.append(statement)
main()
"""


def write_inbox(folder, mark, rows=2):
    """A statement and two invoices, which differ from those with any other mark."""
    folder.mkdir()
    payments = [("2026-07-06", "-1.00", "Kiosk", f"{mark} Nr. {row}") for row in range(rows)]
    (folder / "a.csv").write_bytes(statement(*payments))
    for name in "bc":
        (folder / f"{name}.xml").write_bytes(invoice_xml(f"{mark}-{name}", "2026-07-03", [("100.00", 19, "Work")]))
    return folder


def stored():
    """How many records each stored file has. It fails if a reading lacks its file."""
    readings = list(Reading.objects.order_by("pk"))
    assert all(files.get(reading.sha256) for reading in readings)
    return [reading.count for reading in readings]


def take(firm, folder):
    for path in sorted(folder.iterdir()):
        firm.take(path.read_bytes(), path.name)


def test_a_kill_before_any_write_leaves_whole_steps_and_importing_again_completes_them(firm, tmp_path):
    seen = set()
    for moment in range(1, 100):
        before, inbox = stored(), write_inbox(tmp_path / str(moment), f"K{moment}")
        done = subprocess.run(
            [sys.executable, "-c", KILLED, str(moment), "import", inbox], capture_output=True, check=False
        )
        assert done.returncode in (0, -signal.SIGKILL), done.stderr
        seen.add(tuple(stored()[len(before) :]))
        take(firm, inbox)
        assert stored() == [*before, 2, 1, 1]
        assert not list(Path(storages.location()).rglob(".part-*"))
        if not done.returncode:
            break
    assert seen == {(), (2, 1), (2, 1, 1)}
    assert (len(firm.books.transactions), len(firm.books.documents)) == (2 * moment, 2 * moment)
    voran("verify")


@pytest.mark.parametrize("full", ["file store"] if SERVER else ["file store", "database"])
def test_a_full_disk_is_named_and_loses_nothing(firm, tmp_path, full):
    take(firm, write_inbox(tmp_path / "earlier", "A"))
    inbox = write_inbox(tmp_path / "inbox", "B", rows=6000)
    size = (inbox / "a.csv").stat().st_size
    room = size // 2 if full == "file store" else size
    done = subprocess.run(
        [sys.executable, "-B", "-m", "voran", "import", inbox],
        capture_output=True,
        text=True,
        check=False,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    assert (done.returncode, "Traceback" in done.stderr) == (1, False), done.stderr
    assert ("The disk is full" if full == "file store" else "its disk is not full") in done.stderr
    assert stored() == [2, 1, 1]
    assert not list(Path(storages.location()).rglob(".part-*"))
    voran("import", inbox)
    assert stored() == [2, 1, 1, 6000, 1, 1]
    voran("verify")
