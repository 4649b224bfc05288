"""The ways to resolve a task in the browser. They follow from the command that resolves it in a terminal."""

import shlex
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain

from msgspec import Struct

from voran.books.concerns import BlockerType as T
from voran.books.ledger import Document
from voran.errors import Refused
from voran.filing.blockers import Blocker, Item
from voran.filing.models import Run
from voran.text import Text, say
from voran.vat.periods import Period
from voran.vat.treatments import TREATMENTS
from voran.web.door import Here
from voran.web.forms import connections, records, returns, standing
from voran.web.forms.base import Action


class Offer(Struct, frozen=True):
    """A form, a link, a request for files, or a command that only the machine's keeper can run."""

    title: Text
    form: Action | None = None
    url: str = ""
    upload: bool = False
    command: str = ""


def form(here: Here, action: type[Action], **given: object) -> Iterator[Offer]:
    """Nothing where the role is too low, or the record has left the books since the run was checked."""
    with suppress(Refused):
        if here.access.role.includes(action.role):
            made = action(here, {name: str(value) for name, value in given.items() if value})
            yield Offer(made.title, made)


def for_transaction(here: Here, id: str, *, suggested: str = "", named: str = "") -> Iterator[Offer]:
    yield from form(here, records.Choose, subject=id, suggested=suggested)
    yield from form(here, records.BookTransaction, subject=id)
    yield from form(here, records.Match, subject=id, named=named)


def for_document(here: Here, document: Document) -> Iterator[Offer]:
    actions: list[type[Action]] = []
    if document.problem and records.glance_at(document.sha256).titles:
        actions += [records.Columns, records.Ignore, records.Remove]
    elif document.sha256:
        actions += [records.BookDocument, records.Ignore]
    if document.counts and document.open and not document.problem:
        actions += [records.Paid, records.WriteOff]
    for action in [*actions, records.Remove if document.sha256 else records.Undo]:
        yield from form(here, action, subject=document.id)


class _Commands:
    """For each command `voran X`, the method `to_X` gives what does the same."""

    def __init__(self, here: Here, run: Run, item: str = "", type: str = "") -> None:
        self.here, self.run, self.item, self.type = here, run, item, type
        self.of_run = {"period": run.period, "kind": run.kind}

    def offers(self, commands: Iterable[str]) -> Iterator[Offer]:
        for command in filter(None, commands):
            verb, *words = command.split()[1:]
            resolve: Callable[[list[str]], Iterator[Offer]] | None = getattr(self, f"to_{verb}", None)
            yield from resolve(words) if resolve else self._in_a_terminal(command)

    def _in_a_terminal(self, command: str) -> Iterator[Offer]:
        yield Offer(say("On the machine that runs Voran"), command=command)
        yield from form(self.here, returns.Prepare, **self.of_run)

    def to_book(self, words: list[str]) -> Iterator[Offer]:
        suggested = next((word for word in words[1:] if word in TREATMENTS), "")
        if document := self.here.books.find_document(words[0]):
            if suggested == "ignore":
                yield from form(self.here, records.Ignore, subject=document.id)
            yield from list(for_document(self.here, document))[:1]
        elif "--vat-id" in words:
            yield from form(self.here, records.BookTransaction, subject=words[0])
        else:
            yield from form(self.here, records.Choose, subject=words[0], suggested=suggested)

    def to_match(self, words: list[str]) -> Iterator[Offer]:
        yield from form(self.here, records.Match, subject=words[0], named=" ".join(words[1:]).partition(" --")[0])

    def to_import(self, words: list[str]) -> Iterator[Offer]:
        if "--account" in words:
            yield from form(self.here, records.Assign, subject=self.item)
        elif self.here.may_write:
            yield Offer(say("Add the missing file"), upload=True)

    def to_remove(self, words: list[str]) -> Iterator[Offer]:
        yield from form(self.here, records.Remove, subject=shlex.split(" ".join(words))[0])

    def to_rate(self, words: list[str]) -> Iterator[Offer]:
        yield from form(self.here, standing.Rate, currency=words[0].removesuffix("CURRENCY"), month=words[1])

    def to_paid(self, words: list[str]) -> Iterator[Offer]:
        yield from form(self.here, records.Paid, subject=words[0], amount=_option(words, "--amount"))

    def to_feed(self, words: list[str]) -> Iterator[Offer]:
        action = connections.FeedPassword if words[0] == "password" else connections.Fetch
        yield from form(self.here, action, number=words[1])
        yield Offer(say("See the feeds"), url=self.here.url("feeds"))

    def to_undo(self, words: list[str]) -> Iterator[Offer]:
        yield from form(self.here, records.Undo, subject=words[0])

    def to_account(self, words: list[str]) -> Iterator[Offer]:
        yield from form(self.here, standing.Fees if "--fees" in words else standing.AccountUse, account=self.item)

    def to_figure(self, words: list[str]) -> Iterator[Offer]:
        yield from form(self.here, standing.Figure, period=self.run.period, kennzahl=words[1].removesuffix("KZ"))

    def to_accept(self, words: list[str]) -> Iterator[Offer]:
        yield from form(self.here, returns.Accept, **self.of_run, type=self.type, item=self.item)

    def to_settings(self, words: list[str]) -> Iterator[Offer]:
        year = _option(words, "--year")
        url = self.here.url("year" if year else "profile", year=year, next=self.here.back)
        if self.here.is_owner:
            yield Offer(say("Change the setting"), url=url)
        else:
            yield Offer(say("An owner can change this in the settings"), url=self.here.url("settings"))

    def to_filed(self, words: list[str]) -> Iterator[Offer]:
        yield from form(self.here, returns.FiledElsewhere, **self.of_run)

    def to_confirm(self, words: list[str]) -> Iterator[Offer]:
        yield from form(self.here, returns.Confirm, **self.of_run)
        yield from form(self.here, returns.Deny, **self.of_run)

    def to_retry(self, words: list[str]) -> Iterator[Offer]:
        yield from form(self.here, returns.Retry, **self.of_run)

    def to_prepare(self, words: list[str]) -> Iterator[Offer]:
        period, kind = Period.parse(words[0]), _option(words, "--kind") or "ustva"
        if (period, kind) == (self.run.period, self.run.kind):
            yield from form(self.here, returns.Prepare, **self.of_run)
        else:
            yield Offer(say("Open the return for {period}", period=period), url=self.here.url("return", kind, period))

    def to_status(self, words: list[str]) -> Iterator[Offer]:
        yield Offer(say("See the returns"), url=self.here.url("returns"))

    def to_explain(self, words: list[str]) -> Iterator[Offer]:
        kennzahl = words[1] if words[1].isdecimal() else "83"
        yield Offer(say("See the entries"), url=self.here.url("trail", self.run.kind, self.run.period, kennzahl))
        yield from form(self.here, standing.Figure, period=self.run.period)


def _option(words: list[str], name: str) -> str:
    return words[words.index(name) + 1] if name in words[:-1] else ""


def for_commands(here: Here, run: Run, commands: Iterable[str]) -> list[Offer]:
    return distinct(_Commands(here, run).offers(commands))


def for_task(here: Here, run: Run, blocker: Blocker, item: Item) -> list[Offer]:
    """The likeliest first."""
    commands = _Commands(here, run, item.id, blocker.type)
    may_accept = blocker.acceptable and blocker.type is not T.PORTAL_UPLOAD_PENDING
    # Only a booking has a second step. In a removal, these signs would be part of a file's name.
    usual = commands.offers(item.command.split(" && ") if item.command.startswith("voran book") else [item.command])
    return distinct(chain(usual, _for_its_record(here, blocker, item), commands.to_accept([]) if may_accept else ()))


def _for_its_record(here: Here, blocker: Blocker, item: Item) -> Iterator[Offer]:
    if item.kind == "transaction":
        yield from for_transaction(here, item.id)
    elif item.kind == "document" and (document := here.books.find_document(item.id)):
        yield from for_document(here, document)
    elif item.kind == "account":
        yield from form(here, standing.AccountUse, account=item.id)
    elif blocker.type is T.EARLIER_PERIOD_UNFILED:
        yield from form(here, returns.FiledElsewhere, period=item.id)
    for action in (standing.Car, standing.Enter):
        if f"voran {action.name}" in str(item.reason):
            yield from form(here, action)
    if blocker.type is T.INVALID_VAT_ID and here.may_write:
        yield Offer(say("Check customers' VAT IDs"), url=here.url("vies", next=here.back))


def distinct(offers: Iterator[Offer]) -> list[Offer]:
    found: dict[object, Offer] = {}
    for offer in offers:
        found.setdefault(offer.form.name if offer.form else offer.title, offer)
    return list(found.values())
