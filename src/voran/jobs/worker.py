"""The worker as a child of the web app, since Huey needs a main thread of its own."""

import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

RESTART_AFTER = 5  # seconds


@contextmanager
def running() -> Iterator[None]:
    """Keeps a consumer running as a child process, which ends when its parent does, however that ends."""
    leaving, turn = threading.Event(), threading.Lock()
    child = _start()

    def keep_alive() -> None:
        nonlocal child
        while True:
            child.wait()
            leaving.wait(RESTART_AFTER)
            with turn:
                if leaving.is_set():
                    return
                child.communicate()
                child = _start()

    threading.Thread(target=keep_alive, daemon=True).start()
    try:
        yield
    finally:
        with turn:
            leaving.set()
        child.communicate()  # closes its input, and waits


def _start() -> "subprocess.Popen[bytes]":
    # In a session of its own, Ctrl-C reaches only the parent, which then ends it.
    command = [sys.executable, "-P", "-m", "voran.jobs.worker"]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, start_new_session=True)


def _as_a_child() -> None:
    from voran.core.database import open_database

    def leave_with_the_parent() -> None:
        while os.read(0, 1024):
            pass
        os._exit(0)  # at any instruction, which the send is built to survive

    threading.Thread(target=leave_with_the_parent, daemon=True).start()
    open_database()
    from voran.jobs.consumer import consume

    consume()


if __name__ == "__main__":
    _as_a_child()
