"""Applies the schema's numbered SQL files, once each. A file that was released is never changed."""

from pathlib import Path

from decisis.records.errors import NewerFormat, StoreError
from decisis.store.database import Unusable
from decisis.store.postgres.connection import Connection, Postgres

STEPS = sorted(Path(__file__).parent.glob("*.sql"))
_OLDEST_PGVECTOR = (0, 8)


def version(database: Postgres) -> int:
    """Return how many migrations were applied, or 0 if there is no ledger yet.

    It queries `pg_tables`, since the session's cached view of the catalogue may be out of date.
    """
    if not database.rows("SELECT 1 FROM pg_tables WHERE schemaname = 'decisis' AND tablename = 'migrations'"):
        return 0
    return int(database.column("SELECT coalesce(max(number), 0) FROM decisis.migrations")[0])


def migrate(connection: Connection) -> None:
    """Apply the missing migrations in one transaction. Raises StoreError, or NewerFormat for a newer schema.

    Processes may start together, so each takes a lock and then reads the version again.
    """
    database = Postgres(connection, "migrations")
    is_current = _checked(version(database), connection) == len(STEPS)
    schema = connection.find_pgvector()
    if is_current:
        return
    if schema:
        _refuse_hidden(database, schema, connection.place)
    with connection.locked("migrations"), database.transaction():
        if not (done := _checked(version(database), connection)):
            _prepare(database, connection.place)
        for number, step in enumerate(STEPS[done:], done + 1):
            with connection.used() as raw:
                raw.execute(step.read_bytes())
            database.rows("INSERT INTO migrations VALUES (?)", number)


def _checked(found: int, connection: Connection) -> int:
    if found > len(STEPS):
        raise NewerFormat(connection.place, found, len(STEPS))
    return found


def _refuse_hidden(database: Postgres, schema: str, place: str) -> None:
    if not database.column("SELECT has_schema_privilege(?::regnamespace::oid, 'USAGE')", schema)[0]:
        raise StoreError(
            f"In {place}, pgvector is in the schema {schema}, which this role may not use",
            remedy=f"have an administrator run `GRANT USAGE ON SCHEMA {schema} TO` the role.",
        )


def _prepare(database: Postgres, place: str) -> None:
    """Check the server's encoding and pgvector, and create the schema and the table of migrations."""
    if database.column("SHOW server_encoding") != ["UTF8"]:
        raise StoreError(
            f"{place} is not encoded in UTF-8", remedy="create the database with `createdb -E UTF8`."
        )
    sql = """SELECT coalesce(installed_version, default_version)
             FROM pg_available_extensions WHERE name = 'vector'"""
    found = database.column(sql)
    if not found or tuple(map(int, found[0].split(".")[:2])) < _OLDEST_PGVECTOR:
        raise StoreError(
            f"The server of {place} lacks the extension pgvector, 0.8 or later", remedy="install it there."
        )
    try:
        database.rows("CREATE EXTENSION IF NOT EXISTS vector SCHEMA public")
    except Unusable as error:
        remedy = "have an administrator run `CREATE EXTENSION vector` in that database."
        raise StoreError(str(error).rstrip("."), remedy=remedy) from error
    if not database.rows("SELECT 1 FROM pg_namespace WHERE nspname = 'decisis'"):
        database.rows("CREATE SCHEMA decisis")
    database.rows(
        "CREATE TABLE migrations (number integer PRIMARY KEY, at timestamptz NOT NULL DEFAULT now())"
    )
