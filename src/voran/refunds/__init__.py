"""Customer refunds: the second guarded action."""
