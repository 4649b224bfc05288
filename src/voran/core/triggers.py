"""The migration step that lets the database itself refuse to change a table's rows."""

from django.apps.registry import Apps
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations import RunPython


def append_only(*tables: str) -> RunPython:
    """SQLite drops a table's triggers when a migration rebuilds it, so repeat this step after one."""

    def install(_: Apps, editor: BaseDatabaseSchemaEditor) -> None:
        for table in tables:
            for statement in _sqlite(table) if editor.connection.vendor == "sqlite" else _postgresql(table):
                editor.execute(statement, None)

    return RunPython(install)


def _sqlite(table: str) -> list[str]:
    return [
        f"CREATE TRIGGER IF NOT EXISTS {table}_no_{change} BEFORE {change} ON {table} "
        f"BEGIN SELECT RAISE(ABORT, '{table} is append-only'); END"
        for change in ("update", "delete")
    ]


def _postgresql(table: str) -> list[str]:
    return [
        "CREATE OR REPLACE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS "
        "$$ BEGIN RAISE integrity_constraint_violation USING MESSAGE = TG_TABLE_NAME || ' is append-only'; END $$",
        f"CREATE OR REPLACE TRIGGER {table}_append_only BEFORE UPDATE OR DELETE ON {table} "
        "FOR EACH ROW EXECUTE FUNCTION refuse_change()",
    ]
