import os
import select
import subprocess
import sys
from contextlib import suppress
from datetime import timedelta

from django.db.models import F

from voran.core.home import home
from voran.core.models import AuditEvent, Notice
from voran.feeds.models import Feed


def wait_out_the_interval():
    Feed.objects.update(tried_at=F("tried_at") - timedelta(hours=9))


def rows(firm):
    return [(str(each.day), each.cents) for each in firm.books.transactions]


def everything_written(caplog):
    """The log, the audit log, the notices and every file of the data folder."""
    stored = [each.read_bytes().decode("utf-8", "replace") for each in home().rglob("*") if each.is_file()]
    tables = [str(list(model.objects.values())) for model in (AuditEvent, Notice, Feed)]
    return "\n".join([caplog.text, *tables, *stored])


def piped(text, *args, status=0):
    """Runs the real command with a line on its standard input."""
    command = [sys.executable, "-m", "voran", *map(str, args)]
    done = subprocess.run(command, input=f"{text}\n", capture_output=True, text=True, env=os.environ, check=False)
    assert (done.returncode, "Traceback" in done.stderr) == (status, False), done.stderr or done.stdout
    return done.stdout + done.stderr


def at_a_terminal(args, *exchanges):
    """Runs the real command, types each reply after its prompt, and returns what the screen showed."""
    ours, theirs = os.openpty()
    command, screen = [sys.executable, "-m", "voran", *map(str, args)], b""
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, start_new_session=True) as process:
        os.close(theirs)
        waiting, start = list(exchanges), 0
        with suppress(OSError), open(ours, "r+b", buffering=0) as terminal:  # noqa: PTH123
            while select.select([terminal], [], [], 60)[0] and (piece := terminal.read(4096)):
                screen += piece
                if waiting and waiting[0][0].encode() in screen[start:] and screen.endswith(b" "):
                    terminal.write(f"{waiting.pop(0)[1]}\n".encode())
                    start = len(screen)
    assert process.returncode == 0, screen.decode()
    return screen.decode()
