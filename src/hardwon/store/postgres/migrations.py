"""Versioned changes to a schema. Steps are only ever added at the end, and each runs once."""

import hashlib
from collections.abc import Sequence

import psycopg
from psycopg import sql

from hardwon.errors import HardwonError

_LEDGER = "CREATE TABLE migrations (version bigint PRIMARY KEY, applied_at timestamptz NOT NULL DEFAULT now())"


def migrate(connection: psycopg.Connection, schema: str, steps: Sequence[str]) -> None:
    """Create `schema` if need be, and run in it the steps that it has not had: all of them, or none."""
    name = sql.Identifier(schema)
    with connection.transaction():
        connection.execute("SELECT pg_advisory_xact_lock(%s)", [lock_key(f"migrate {schema}")])
        connection.execute(sql.SQL("SET LOCAL search_path = {}").format(name))
        # Not IF NOT EXISTS, which asks for the right to create even where there is nothing to do.
        if not connection.execute("SELECT 1 FROM pg_namespace WHERE nspname = %s", [schema]).fetchone():
            connection.execute(sql.SQL("CREATE SCHEMA {}").format(name))
        tables = connection.execute("SELECT tablename FROM pg_tables WHERE schemaname = %s", [schema]).fetchall()
        if not tables:
            connection.execute(_LEDGER)
        elif ("migrations",) not in tables:
            raise HardwonError(f'The schema "{schema}" holds tables that hardwon did not make. Choose another name.')
        ((version,),) = connection.execute("SELECT coalesce(max(version), 0) FROM migrations").fetchall()
        if version > len(steps):
            raise HardwonError(
                f'The schema "{schema}" is at version {version}, and this release knows {len(steps)}. Upgrade hardwon.'
            )
        for number, step in enumerate(steps[version:], version + 1):
            connection.execute(step.encode())
            connection.execute("INSERT INTO migrations (version) VALUES (%s)", [number])


def lock_key(name: str) -> int:
    """Advisory locks are named by numbers."""
    return int.from_bytes(hashlib.sha256(f"hardwon {name}".encode()).digest()[:8], signed=True)
