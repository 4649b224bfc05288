"""A simulated tax office. Like the real one it takes every return that it is sent, and merges none."""

import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from voran.elster.journal import transaction
from voran.elster.markup import branch, leaf
from voran.elster.payload import NO_HERSTELLER, TESTMERKER
from voran.elster.replies import OK, Reply
from voran.elster.service import Delivery, Findings, Parcel
from voran.text import say
from voran.vat.periods import BERLIN

REFUSED_BY_SERVER = 610101210


class Sandbox:
    def __init__(self, folder: Path) -> None:
        self.store = folder / "tax-office.sqlite3"

    def hersteller_id(self) -> str:
        return NO_HERSTELLER

    def check(self, parcel: Parcel) -> Findings:
        """The service has applied the plausibility rules already."""
        if parcel.envelope.test:
            return Findings()
        return Findings([str(say("This gateway is a sandbox and takes no real return. Use one that runs ERiC."))])

    def send(self, parcel: Parcel, delivery: Delivery) -> None:
        errors, ticket = self.check(parcel).errors, f"practice{secrets.token_hex(12)}"
        delivery.begin()
        if errors:
            delivery.store(Reply(REFUSED_BY_SERVER, answer=_answer(ticket, 1, errors[0])))
            return
        with self._open() as database:
            database.execute("INSERT INTO returns (ticket, payload) VALUES (?, ?)", [ticket, parcel.payload])
        delivery.store(Reply(OK, answer=_answer(ticket, 0, str(say("Practice only. No tax office has this return.")))))

    def returns(self) -> dict[str, bytes]:
        """Every payload that arrived, by ticket and oldest first."""
        with self._open() as database:
            return dict(database.execute("SELECT ticket, payload FROM returns ORDER BY rowid"))

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        with transaction(self.store) as database:
            database.execute("CREATE TABLE IF NOT EXISTS returns (ticket TEXT NOT NULL, payload BLOB NOT NULL)")
            yield database


def _answer(ticket: str, code: int, text: str) -> bytes:
    header = [
        leaf("TransferTicket", ticket),
        leaf("Testmerker", TESTMERKER),
        leaf("EingangsDatum", f"{datetime.now(BERLIN):%Y%m%d%H%M%S}"),
        branch("RC", [branch("Rueckgabe", [leaf("Code", code), leaf("Text", text)])]),
    ]
    return "\n".join(branch("Elster", [branch("TransferHeader", header)])).encode()
