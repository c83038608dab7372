"""The backend for servers: a schema for each generation, with its lexical indexes in OpenSearch or in the home."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import psycopg

from hardwon.config import read_secret
from hardwon.errors import ConfigError, IndexDamaged, Unavailable
from hardwon.home import write_atomically
from hardwon.ids import ID_LENGTH, stable_id
from hardwon.store.due import REMOVAL
from hardwon.store.embedded import EmbeddedBackend
from hardwon.store.postgres.control import prepare
from hardwon.store.postgres.database import Schema
from hardwon.store.postgres.migrations import lock_key
from hardwon.store.postgres.pool import Pool
from hardwon.store.postgres.server import connect
from hardwon.store.protocols import LexicalIndex
from hardwon.store.storage import PostgresSettings, StorageSettings
from hardwon.types.events import new_id
from hardwon.types.indexed import CORPORA, MEMORY

if TYPE_CHECKING:
    from hardwon.store.opensearch.cluster import Cluster
    from hardwon.store.postgres.vectors import PgVectorIndex

OPENSEARCH = "OpenSearch"
LOG_ID = "id"
"""A file in the log's folder. It keeps a wrong folder, or a volume that is not mounted, from replacing the indexes."""


class PostgresBackend:
    def __init__(self, home: Path, log: Path, settings: StorageSettings) -> None:
        self._home, self._log, self._settings, self._name = home, log, settings, settings.name
        self._pool = Pool(partial(_connect, settings.postgres))
        self._local = EmbeddedBackend(home)
        """Each home has a folder for the generation too, with the hook's table."""
        self._pgvector = ""

    @contextmanager
    def lock(self, wait: bool) -> Iterator[bool]:
        key = [lock_key(f"write {self._name}")]
        with self._pool.session() as session:
            try:
                take = "SELECT true FROM pg_advisory_lock(%s)" if wait else "SELECT pg_try_advisory_lock(%s)"
                ((taken,),) = session.connection.execute(take, key).fetchall()
                yield taken
                if taken:
                    self.prune()  # another replica may have switched, or OpenSearch may be back
            finally:
                try:
                    session.connection.execute("SELECT pg_advisory_unlock_all()")
                except psycopg.Error:
                    session.connection.close()

    def current(self) -> str | None:
        for generation, log in self._control("SELECT name, log FROM generations WHERE is_current"):
            if log != self._log_id():
                raise ConfigError(
                    f'"{self._name}" in PostgreSQL was built from another log than {self._log}. A replica needs the '
                    "shared folder in storage.log, and a separate store needs its own storage.name. If that log is "
                    f"gone for good, run `UPDATE {self._name}.generations SET is_current = false` in PostgreSQL."
                )
            return generation
        return None

    def create(self) -> str:
        generation = "g" + os.urandom(6).hex()
        if not self._log_id():
            self._log.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_atomically(self._log / LOG_ID, f"{new_id()}\n".encode())
        db = self.database(generation)
        with db.transaction():
            self._control("INSERT INTO generations VALUES (?, ?, ?)", generation, self._log_id(), self._keeper())
            db.execute(f"CREATE SCHEMA {self._name}_{generation}")
            db.execute(
                "CREATE TABLE vector_models (corpus TEXT PRIMARY KEY, model TEXT NOT NULL, width BIGINT NOT NULL)"
            )
        self._folder(generation).mkdir(parents=True)
        for corpus in () if self._settings.opensearch else CORPORA:
            (self._folder(generation) / f"lexical-{corpus}").mkdir()
            (self._folder(generation) / f"lexical-{corpus}" / "EMPTY").touch()
        return generation

    def switch(self, generation: str) -> None:
        db = self.database(generation)
        for (corpus,) in db.execute("SELECT corpus FROM vector_models"):
            self.vectors(generation, corpus).build_graph()
        with db.transaction():
            self._control("UPDATE generations SET is_current = false")
            self._control("UPDATE generations SET is_current = true WHERE name = ?", generation)
        self._local.switch(generation)

    def prune(self) -> None:
        current = self.current()
        for (generation,) in self._control("SELECT name FROM generations WHERE NOT is_current"):
            self._control(f"DROP SCHEMA IF EXISTS {self._name}_{generation} CASCADE")
            self._control("DELETE FROM generations WHERE name = ?", generation)
        if current and current != self._local.current() and self._folder(current).is_dir():
            self._local.switch(current)
        self._local.prune()
        try:
            self._prune_search_indexes()
        except Unavailable:
            # The removal of no node. While it is due the store counts as behind, so whoever catches up comes back here.
            reminder = "INSERT INTO due VALUES ('lexical', ?, ?, ?) ON CONFLICT DO NOTHING"
            if current:
                with suppress(IndexDamaged):
                    self.database(current).execute(reminder, [MEMORY, REMOVAL, "0" * ID_LENGTH])

    def scrub(self, generation: str, entries: object) -> bool:
        """A server keeps removed rows in its files until their table is dropped."""
        return False

    def destroy(self) -> None:
        """Remove all that it has on the servers."""
        self._control("UPDATE generations SET is_current = false")
        self.prune()
        self._prune_search_indexes()
        self._control(f'DROP SCHEMA "{self._name}" CASCADE')
        self._pgvector = ""
        self._pool.close_idle()

    def database(self, generation: str) -> Schema:
        return Schema(self._pool, f"{self._name}_{generation}")

    def lexical(self, generation: str, corpus: str) -> LexicalIndex:
        keepers = self._control("SELECT keeper FROM generations WHERE name = ?", generation)
        if keepers and (keeper := keepers[0][0]) != self._keeper():
            raise ConfigError(
                f"The lexical index is kept by {keeper.partition(' #')[0]}, not by this one. Replicas all need "
                "storage.opensearch. If this is the only home now, or that setting has changed, run `mem rebuild`."
            )
        if not self._settings.opensearch:
            return self._local.lexical(generation, corpus)
        from hardwon.store.opensearch.lexical import OpenSearchIndex, Registration

        registration = Registration(Schema(self._pool, self._name), generation, corpus)
        return OpenSearchIndex(self._cluster, f"{self._name}-{generation}-{corpus}", registration)

    def vectors(self, generation: str, corpus: str) -> PgVectorIndex:
        from hardwon.store.postgres.vectors import PgVectorIndex

        return PgVectorIndex(self.database(generation), corpus, self._prepared(), lambda: self.current() == generation)

    @cached_property
    def _cluster(self) -> Cluster:
        from hardwon.store.opensearch.cluster import Cluster

        assert self._settings.opensearch
        return Cluster(self._settings.opensearch)

    def _prepared(self) -> str:
        if not self._pgvector:
            with self._pool.session() as session:
                self._pgvector = prepare(session.connection, self._name)
        return self._pgvector

    def _control(self, sql: str, *parameters: str) -> list[Any]:
        self._prepared()
        try:
            return Schema(self._pool, self._name).execute(sql, parameters)
        except IndexDamaged:
            self._pgvector = ""  # the database was emptied under a running process, so it is set up again
            raise

    def _prune_search_indexes(self) -> None:
        unlisted = "SELECT DISTINCT generation FROM search_indexes EXCEPT SELECT name FROM generations"
        for (generation,) in self._control(unlisted) if self._settings.opensearch else ():
            self._cluster.delete_indexes(f"{self._name}-{generation}-")
            self._control("DELETE FROM search_indexes WHERE generation = ?", generation)

    def _keeper(self) -> str:
        if self._settings.opensearch:
            return OPENSEARCH
        # As with the writer id, a copy of a home is another home.
        return f"the home {self._home.resolve()} #{stable_id(self._home.stat().st_ino)}"

    def _folder(self, generation: str) -> Path:
        return self._home / "index" / generation

    def _log_id(self) -> str:
        try:
            return (self._log / LOG_ID).read_text(encoding="ascii", errors="replace").strip()
        except FileNotFoundError:
            return ""


def _connect(settings: PostgresSettings) -> psycopg.Connection:
    """The credentials are read each time, so one that was rotated needs no restart."""
    url = settings.url or read_secret(settings.url_env, settings.url_file)
    return connect(url, read_secret(settings.password_env, settings.password_file))
