"""The command that shows the coming deadlines."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from voran.cli import output
from voran.cli.options import command, words
from voran.text import say

if TYPE_CHECKING:
    from voran.core.access import Access


@command(words("Show when the returns of the coming year are due."))
def deadlines(
    access: "Access",
    ical: Annotated[Path | None, typer.Option(metavar="FILE", help=words("Write them to a calendar file."))] = None,
) -> None:
    from voran.disk import write_whole
    from voran.filing import deadlines, views

    if ical:
        path = (ical / "voran.ics" if ical.is_dir() else ical).absolute()
        write_whole(path, deadlines.ical(access))
        output.done({"file": str(path)}, say("Wrote {path}. Import it into your calendar.", path=path))
        return
    found = deadlines.upcoming(access)
    data = [{"kind": each.kind, "period": str(each.period), "due": each.due, "state": each.state} for each in found]

    def show() -> None:
        rows = [(each.due, each.title, views.STATE_NAMES[each.state]) for each in found]
        output.table([say("Due"), say("Return"), say("State")], rows)
        if not rows:
            output.line(say("The books call for no return."))

    output.result({"deadlines": data}, show)
