"""Questions to a person at the terminal."""

import typer

from voran.cli import output
from voran.text import Text, say

_ANSWERS = {"y": True, "yes": True, "j": True, "ja": True, "n": False, "no": False, "nein": False, "": False}


def agrees(question: Text) -> bool:
    """Typer's own question takes no German answer."""
    while (answer := _typed(say("{question} [y/N]", question=question))) not in _ANSWERS:
        output.complain(say("Answer with yes or no."))
    return _ANSWERS[answer]


def _typed(question: Text) -> str:
    return str(typer.prompt(str(question), default="", show_default=False)).strip().lower()
