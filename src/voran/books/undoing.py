"""Taking back all that one command decided."""

from voran.books.answers import books_for, decide
from voran.books.decisions import Undo
from voran.core.access import Access
from voran.errors import NotFound


def undo_step(access: Access, step: int) -> list[int]:
    """`step` is the first number that the command returned, so that a colleague's later answer is left alone."""
    numbers = tuple(each.number for each in books_for(access).decisions.standing if each.step == step)
    if not numbers:
        raise NotFound("This has been undone already.")
    return decide(access, Undo(numbers=numbers))
