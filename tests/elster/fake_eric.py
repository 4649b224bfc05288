"""An unpacked ERiC download around fake_eric.c, and the script that it follows."""

import shutil
import subprocess
import time
from pathlib import Path

from tests.needs import missing
from voran.elster.eric.setup import find_library, set_up
from voran.vat.periods import today

PIN = "geheim-123"
TICKET = "et0021a7k3m9x5q2w8r4t6y1u0i3o7p5"


def answer(*codes):
    """A server's answer with these return codes: the delivery's, then the return's."""
    returns = "".join(f"<RC><Rueckgabe><Code>{code}</Code><Text>Text {code}</Text></Rueckgabe></RC>" for code in codes)
    header = f"<TransferHeader><TransferTicket>{TICKET}</TransferTicket>{returns}</TransferHeader>"
    return f"<Elster xmlns='urn:e'>{header}</Elster>"


def build(folder, release):
    if not shutil.which("cc"):
        missing("the stand-in for ERiC needs a C compiler")
    library = folder / "Linux-x86_64/lib"
    (library / "plugins").mkdir(parents=True)
    for name in ("commonData", "checkUStVA_2026", f"checkUStVA_{today().year}", "checkZMDO", "checkESt_2025"):
        (library / f"plugins/lib{name}.so").touch()
    source = Path(__file__).with_suffix(".c")
    subprocess.run(
        ["cc", "-shared", "-fPIC", f"-DRELEASE={release}", "-o", library / "libericapi.so", source], check=True
    )
    return folder


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)
    return result


class FakeEric:
    def __init__(self, script, downloads, gateway_folder):
        self.script, self.downloads, self.folder = script, downloads, gateway_folder
        self.will(answer=answer(0))

    def certificate(self, expires="20990101000000Z"):
        path = self.script / "mine.pfx"
        path.write_text(f"{PIN} {expires}")
        return path

    def install(self, release=44, **changes):
        settings = {"certificate": None, "pin": PIN, "hersteller_id": "12345", "notices": (), **changes}
        settings["certificate"] = settings["certificate"] or self.certificate()
        return set_up(self.folder, library=find_library(self.downloads(release)), **settings)

    def will(self, **files):
        for name, content in files.items():
            (self.script / name).write_text(str(content))

    def release(self):
        (self.script / "hold").unlink(missing_ok=True)

    def pid(self):
        """Waits until a send has reached the tax office."""
        path = self.script / "pid"
        return int(eventually(lambda: path.exists() and path.read_text()))

    def received(self):
        path = self.script / "received"
        return path.read_bytes() if path.exists() else b""
