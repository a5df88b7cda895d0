"""The few places where SQLite and PostgreSQL differ."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum
from typing import Any

from django.db import close_old_connections, connection, migrations


class Lock(IntEnum):
    """Always taken in this order."""

    REGISTER = 1
    FLOOR = 2
    JOURNAL = 3


def take(lock: Lock) -> None:
    """Hold `lock` until the transaction ends. On SQLite, the transaction already holds the only lock there is."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(%s, %s)", [0x5F100, int(lock)])


@contextmanager
def reconnecting() -> Iterator[None]:
    """For long-lived threads: drop a broken connection, as Django does around a request."""
    close_old_connections()
    try:
        yield
    finally:
        close_old_connections()


def append_only(table: str) -> migrations.RunPython:
    """Make the database refuse to change or delete rows. Repeat it after altering the table: SQLite drops triggers."""
    complaint = f"{table} is append-only"

    def install(apps: Any, editor: Any) -> None:
        if editor.connection.vendor == "postgresql":
            editor.execute(
                f"CREATE OR REPLACE FUNCTION {table}_refuse() RETURNS trigger LANGUAGE plpgsql AS "
                f"$$ BEGIN RAISE integrity_constraint_violation USING MESSAGE = '{complaint}'; END $$"
            )
            editor.execute(
                f"CREATE OR REPLACE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON {table} "
                f"EXECUTE FUNCTION {table}_refuse()"
            )
            return
        for verb in ("UPDATE", "DELETE"):
            editor.execute(
                f"CREATE TRIGGER IF NOT EXISTS {table}_no_{verb} BEFORE {verb} ON {table} "
                f"BEGIN SELECT RAISE(ABORT, '{complaint}'); END"
            )

    return migrations.RunPython(install, migrations.RunPython.noop)
