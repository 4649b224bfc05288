"""A bank's statements through FinTS, stored as the CAMT or MT940 that the bank sent."""

import base64
from collections import Counter
from datetime import date, timedelta

import msgspec
from msgspec import Struct

from voran.books import store
from voran.books.decisions import AssignFile
from voran.core.access import locked
from voran.core.audit import sha256
from voran.core.choices import Role
from voran.core.secrets import seal, unseal
from voran.errors import Refused, Unreadable
from voran.feeds.bank_dialog import Account, Dialog, Progress
from voran.feeds.fints_client import Client, Stopped, WrongPin
from voran.feeds.kinds import Bank
from voran.feeds.visit import NeedsPerson, Visit
from voran.readers import files
from voran.readers.records import Statement
from voran.vat.periods import today

OVERLAP = timedelta(days=4)  # banks book some rows under a day that has passed, such as over a weekend


class _Known(Struct):
    """What the last fetch showed of one account."""

    first: date  # the first day that was ever fetched without a gap since
    day: date
    rows: set[str]


class _Kept(Struct):
    client: bytes = b""
    progress: Progress = msgspec.field(default_factory=Progress)


def fetch(visit: Visit) -> None:
    feed = visit.feed
    if not feed.secret:
        raise NeedsPerson(feed.problem or "Enter the PIN again.")
    settings, known = msgspec.convert(feed.stored_settings, Bank), msgspec.convert(feed.cursor, dict[str, _Known])
    kept = msgspec.msgpack.decode(base64.b64decode(unseal(feed.dialog)), type=_Kept) if feed.dialog else _Kept()
    progress = Progress() if visit.answer is None else kept.progress
    tan = visit.answer if progress.dialog else None
    client = Client(settings, visit.address(*settings.server), unseal(feed.secret), tan, kept.client)
    starts = {"": visit.since(settings.since)} | {iban: each.day - OVERLAP for iban, each in known.items()}
    try:
        challenge = Dialog(client, progress, set(settings.ibans or feed.company.ibans), starts).run(visit.answer)
    except Stopped as stopped:
        if isinstance(stopped.refusal, WrongPin):
            visit.keep(secret="", dialog="")
        raise stopped.refusal from None
    kept = _Kept(client.deconstruct(including_private=True), progress if challenge else Progress())
    sealed = seal(base64.b64encode(msgspec.msgpack.encode(kept)).decode())
    visit.keep(dialog=sealed, challenge=msgspec.to_builtins(challenge))
    if challenge:
        raise NeedsPerson("The bank wants a TAN, or an approval in its app. Fetch this feed yourself to give it.")
    for account in progress.accounts:
        _deliver(visit, account, known)
    if lost := sorted({*settings.ibans, *known} - {each.iban for each in progress.accounts}):
        raise Refused(
            "The feed does not get the account {ibans}. If it was closed, add the feed again without it.",
            ibans=", ".join(lost),
        )


def _deliver(visit: Visit, account: Account, known: dict[str, _Known]) -> None:
    """A bank stamps each answer with the time, so only the rows can tell whether a file is new."""
    iban, day = account.iban, today()
    before = known.get(iban)
    seen: Counter[str] = Counter()
    new, misnamed = [], []
    documents = _documents(account.pages)
    for data in documents:
        name = f"{iban}-{day}.{'xml' if _is_xml(data) else 'sta'}"
        try:
            statements = [each for each in files.read(name, data) if isinstance(each, Statement)]
        except Unreadable as failure:
            raise Refused("The statement of {iban} cannot be read. {why}", iban=iban, why=failure.text) from None
        marks = set()
        for row in (row for statement in statements for row in statement.rows):
            mark = sha256(msgspec.json.encode([row.day, row.cents, row.counterparty, row.purpose]))[:16]
            seen[mark] += 1
            marks.add(f"{mark}:{seen[mark]}")
        # Once a month, even a statement without new rows proves that a period is whole.
        closes_a_month = before and data is documents[-1] and before.day < day.replace(day=1)
        if before is None or closes_a_month or marks - before.rows:
            new.append((name, data))
            misnamed += [sha256(data)] if any(each.account != iban for each in statements) else []
    if misnamed:
        # MT940 names an account by its number, from which some banks' IBANs do not follow.
        with locked(visit.access, Role.BOOKKEEPER) as company:
            store.decide(company, visit.access, [AssignFile(sha256=each, account=iban) for each in misnamed])
    first = before.first if before and account.start <= before.day else account.start
    known[iban] = _Known(first, day, {f"{mark}:{n}" for mark, count in seen.items() for n in range(1, count + 1)})
    visit.deliver(new, known)


def _documents(pages: list[bytes]) -> list[bytes]:
    """Each page of CAMT is a document, while MT940 is cut anywhere."""
    filled = [page for page in pages if page.strip()]
    return filled if not filled or _is_xml(filled[0]) else [b"".join(pages)]


def _is_xml(data: bytes) -> bool:
    return data.lstrip(b"\xef\xbb\xbf \r\n").startswith(b"<")
