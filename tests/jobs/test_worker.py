"""The real Huey consumer, as a process."""

import signal
import subprocess
import sys

from tests.elster.fake_eric import eventually
from tests.firm import Q3
from tests.gateways import trader
from tests.jobs.inboxes import web_inbox
from voran.filing.models import Run
from voran.jobs import notifying, sweeping
from voran.jobs.worker import running

PARENT = """
import time
from voran.jobs.worker import running
with running():
    time.sleep(600)
"""


def test_the_worker_sends_an_approved_return_tells_of_it_and_stops_when_asked(home):
    firm = trader(channel="sandbox")
    run = firm.approve(Q3)
    with web_inbox() as inbox:
        notifying.add(firm.access, inbox.url)
        with subprocess.Popen(
            [sys.executable, "-m", "voran", "worker"], stderr=subprocess.PIPE, stdout=subprocess.DEVNULL
        ) as worker:
            try:
                eventually(lambda: any("It is filed" in each["message"] for each in inbox.messages), 50)
            finally:
                worker.terminate()
            assert (worker.communicate(timeout=30)[1], worker.returncode) == (b"", 0)
    assert Run.objects.get(pk=run.pk).state == "FILED"


def test_the_child_dies_with_its_parent(home):
    """The child shares the parent's standard error, so that closes only when both are gone."""
    trader()
    with subprocess.Popen([sys.executable, "-c", PARENT], stderr=subprocess.PIPE) as parent:
        try:
            eventually(sweeping.last_sweep)
        finally:
            parent.send_signal(signal.SIGKILL)
        assert parent.communicate(timeout=30)[1] == b""


def test_leaving_the_block_ends_the_child(home, monkeypatch):
    started, start = [], subprocess.Popen
    monkeypatch.setattr(
        subprocess, "Popen", lambda *args, **options: started.append(start(*args, **options)) or started[-1]
    )
    with running():
        assert started[0].poll() is None
    assert [child.poll() for child in started] == [0]
