"""Failures that a user can act on. Every door shows their text; anything else is a bug."""

from voran.text import Text, say


class Refused(Exception):
    """Says what is wrong and what to do. Takes a template and values, like `say`."""

    def __init__(self, template: str | Text, /, **values: object) -> None:
        self.text = template if isinstance(template, Text) else say(template, **values)
        super().__init__(self.text)


class Unreadable(Refused):
    """A file cannot be read, or not without guessing."""


class NotFound(Refused):
    """There is no such record, or none that this person may know of."""


class Forbidden(Refused):
    """The person's role does not allow it."""
