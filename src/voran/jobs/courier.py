"""Hands messages to Apprise, in a process of its own: it has a time limit, and can be fenced in."""

import os
import subprocess
import sys
from ipaddress import ip_address
from typing import Any

import msgspec
from msgspec import Struct

from voran.errors import Refused
from voran.feeds.network import public_address

TIME_LIMIT = 60  # seconds
TAKEN, FENCED = b"+", b"!"


class Message(Struct, frozen=True):
    title: str
    body: str
    urgency: str


class Errand(Struct, frozen=True):
    """Travels on standard input, since the URL holds secrets."""

    url: str
    trusted: bool
    messages: list[Message]


class Report(Struct, frozen=True):
    taken: int  # the first so many messages
    fenced: bool  # it tried to reach an address that is not public


def send(errand: Errand) -> Report:
    # A fenced process gets no proxy, no stored logins and none of the server's secrets.
    kept = {name: value for name, value in os.environ.items() if name.startswith(("PYTHON", "SSL_CERT", "SYSTEMROOT"))}
    try:
        output = subprocess.run(
            [sys.executable, "-P", "-m", "voran.jobs.courier"],
            input=msgspec.json.encode(errand),
            capture_output=True,
            env=None if errand.trusted else {**kept, "NETRC": os.devnull},
            timeout=TIME_LIMIT,
        ).stdout
    except subprocess.TimeoutExpired as slow:
        output = slow.stdout or b""
    return Report(output.count(TAKEN), FENCED in output)


def is_public(host: str) -> bool:
    """Whether this is the number of another machine on the internet. A name is not."""
    try:
        public_address(str(ip_address(host)), 0)
    except (ValueError, Refused):
        return False
    return True


def _main() -> None:
    errand = msgspec.json.decode(sys.stdin.buffer.read(), type=Errand)
    output = os.dup(1)
    os.dup2(2, 1)  # whatever a plugin prints is no report

    def fence(event: str, arguments: tuple[Any, ...]) -> None:
        """Judges the address that is really dialled, so that neither a redirect nor a changing name gets past."""
        dials = event in ("socket.connect", "socket.sendto", "socket.sendmsg") and arguments[1] is not None
        if dials and not (isinstance(arguments[1], tuple) and is_public(str(arguments[1][0]))):
            os.write(output, FENCED)
            raise PermissionError("not a public address")

    import apprise

    courier = apprise.Apprise(
        errand.url, asset=apprise.AppriseAsset(app_id="Voran", app_desc="Voran", async_mode=False)
    )
    if not errand.trusted:
        sys.addaudithook(fence)
    for each in errand.messages:
        kind, text = apprise.NotifyType(each.urgency), apprise.NotifyFormat.TEXT
        if not courier.notify(each.body, each.title, notify_type=kind, body_format=text):
            return
        os.write(output, TAKEN)


if __name__ == "__main__":
    _main()
