"""The commands for refunds."""

import typer

refund = typer.Typer(no_args_is_help=True)
