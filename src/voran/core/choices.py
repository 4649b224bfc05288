"""Closed sets that the doors offer. No Django here, so that `--help` stays quick."""

from enum import StrEnum, auto


class Role(StrEnum):
    READ_ONLY = "read-only"
    BOOKKEEPER = auto()
    OWNER = auto()

    def includes(self, other: "Role") -> bool:
        return list(Role).index(self) >= list(Role).index(other)


class Channel(StrEnum):
    PORTAL = auto()
    SANDBOX = auto()
    ERIC = auto()
