"""News for people. It is stored with the change that caused it, and sent later by a job."""

from enum import StrEnum, auto

import msgspec

from voran.core.models import Company, Notice
from voran.text import Text


class Urgency(StrEnum):
    INFO = auto()
    SUCCESS = auto()
    WARNING = auto()
    FAILURE = auto()


def tell(company: Company, key: str, text: Text, urgency: Urgency = Urgency.INFO) -> None:
    """Does nothing if the event that `key` names has been told."""
    notice = Notice(company=company, key=key, text=msgspec.to_builtins(text), urgency=urgency)
    Notice.objects.bulk_create([notice], ignore_conflicts=True)
