"""Sentences that all doors share, fitted to a browser."""

import re

from msgspec import structs

from voran.text import Text, say
from voran.vat.treatments import TREATMENTS

FORM_TITLES = {"car": say("Private use of a company car"), "enter": say("Enter a sale or purchase")}
_SENTENCE_END = re.compile(r"(?<=[.?!]) ")
_FOR_A_TERMINAL = re.compile(r"(?:^|[ “„])(?:voran [a-z]|--[a-z])")
_HOLD_TREATMENTS = {"amounts", "treatment", "treatments", "booked"}
_TREATMENT = re.compile(r"[a-z][a-z0-9-]+(=?)")


def in_words(text: Text) -> str:
    """Names treatments by their labels, and commands by the forms that do the same."""
    words = str(labelled(text))
    for command, title in FORM_TITLES.items():
        words = words.replace(f"voran {command}", str(title))
    return words


def without_commands(text: Text) -> str:
    """Leaves out the sentences that tell what to type into a terminal, unless nothing else is said."""
    sentences = _SENTENCE_END.split(in_words(text))
    return " ".join([each for each in sentences if not _FOR_A_TERMINAL.search(each)] or sentences)


def labelled(text: Text) -> Text:
    """Puts each treatment's label in the place of its name."""
    values = tuple(
        (name, labelled(value))
        if isinstance(value, Text)
        else (name, _TREATMENT.sub(_label, value) if name in _HOLD_TREATMENTS and isinstance(value, str) else value)
        for name, value in text.values
    )
    return structs.replace(text, values=values)


def _label(found: re.Match[str]) -> str:
    treatment = TREATMENTS.get(found[0].removesuffix("="))
    return str(say("“{label}”", label=treatment.label)) + (" " if found[1] else "") if treatment else found[0]
