"""The control schema, which lists the generations, and the checks that come before its first use."""

import psycopg
from psycopg import sql

from hardwon.errors import ConfigError
from hardwon.store.postgres.migrations import lock_key, migrate

OLDEST_PGVECTOR = (0, 8)
"""The first with iterative scans, without which a filtered search loses most of its results."""
MIGRATIONS = (
    """CREATE TABLE generations (
        name text PRIMARY KEY,
        log text NOT NULL, -- the id of the log that it was built from
        keeper text NOT NULL, -- of its lexical indexes: OpenSearch, or one home
        is_current boolean NOT NULL DEFAULT false);
    CREATE UNIQUE INDEX one_is_current ON generations (is_current) WHERE is_current;
    -- A row outlives its generation until OpenSearch has confirmed that the index is gone.
    CREATE TABLE search_indexes (
        generation text NOT NULL, corpus text NOT NULL, is_made boolean NOT NULL, PRIMARY KEY (generation, corpus))""",
)
_INSTALLED = """SELECT extversion, nspname FROM pg_extension JOIN pg_namespace ON pg_namespace.oid = extnamespace
    WHERE extname = 'vector'"""


def prepare(connection: psycopg.Connection, schema: str) -> str:
    """Returns the quoted name of the schema that holds pgvector."""
    version, place = connection.execute(_INSTALLED).fetchone() or _install(connection)
    if tuple(map(int, version.split(".")[:2])) < OLDEST_PGVECTOR:
        raise ConfigError(
            f"PostgreSQL has pgvector {version}. Install {'.'.join(map(str, OLDEST_PGVECTOR))} or later on the "
            "server, and run `ALTER EXTENSION vector UPDATE` in this database."
        )
    migrate(connection, schema, MIGRATIONS)
    return sql.Identifier(place).as_string()


def _install(connection: psycopg.Connection) -> tuple[str, str]:
    create = f'have a superuser run `CREATE EXTENSION vector` in the database "{connection.info.dbname}".'
    try:
        with connection.transaction():
            connection.execute("SELECT pg_advisory_xact_lock(%s)", [lock_key("install pgvector")])
            connection.execute("SET LOCAL search_path = public")
            connection.execute("CREATE EXTENSION IF NOT EXISTS vector")
    except (psycopg.errors.InsufficientPrivilege, psycopg.errors.InvalidSchemaName):
        raise ConfigError(f"pgvector is not enabled, and this user may not enable it: {create}") from None
    except (psycopg.errors.FeatureNotSupported, psycopg.errors.UndefinedFile):
        raise ConfigError(f"The PostgreSQL server lacks pgvector. Install it there, and {create}") from None
    return connection.execute(_INSTALLED).fetchall()[0]
