"""The commands for feeds."""

import typer

feed = typer.Typer(no_args_is_help=True)
