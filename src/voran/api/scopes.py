"""What a token may do. No Django here, so that `--help` stays quick."""

from enum import StrEnum, auto

from voran.core.choices import Role


class Scope(StrEnum):
    READ = auto()  # every token has it
    WRITE = auto()  # hand in files, answer, prepare
    APPROVE = auto()  # approve, send and confirm returns and refunds
    ADMIN = auto()  # settings, people, feeds, promoting an agent

    @property
    def role(self) -> Role:
        """The least role that can grant and use it."""
        return {Scope.READ: Role.READ_ONLY, Scope.WRITE: Role.BOOKKEEPER}.get(self, Role.OWNER)
