"""Companies, people and roles, the audit log, operations, the outbox and the file store."""
