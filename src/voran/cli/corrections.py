"""Commands about returns that were filed before."""

from typing import TYPE_CHECKING, Annotated

import typer

from voran.cli import run_view
from voran.cli.options import KindOption, PeriodArgument, command, words
from voran.vat.kinds import Kind

if TYPE_CHECKING:
    from voran.core.access import Access


@command(
    words("Open a correction (Kz 10) of a filed return. “voran prepare” does so itself when figures have changed.")
)
def correct(access: "Access", period: PeriodArgument, kind: KindOption = Kind.USTVA) -> None:
    from voran.filing import corrections

    run_view.report(corrections.correct(access, period, kind))


@command(words("Leave a correction that only favours the company to the annual return."))
def leave(access: "Access", period: PeriodArgument, kind: KindOption = Kind.USTVA) -> None:
    from voran.filing import corrections

    run_view.report(corrections.leave(access, period, kind))


@command(words("Record a return that was filed without Voran."))
def filed(
    access: "Access",
    period: PeriodArgument,
    figures: Annotated[
        list[str] | None, typer.Argument(metavar="[KZ=AMOUNT]...", help=words("What was filed, if you know it."))
    ] = None,
    ticket: Annotated[str, typer.Option(help=words("Its Transferticket, if you have it."))] = "",
    kind: KindOption = Kind.USTVA,
) -> None:
    from voran.api import typed
    from voran.filing import corrections

    amounts = typed.figures(figures or ())
    run_view.report(corrections.filed_elsewhere(access, period, kind, ticket=ticket, figures=amounts))
