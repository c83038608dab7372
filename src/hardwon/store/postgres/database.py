"""One schema, which takes the same SQL as the embedded database and gives the same rows."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import count
from typing import Any

from hardwon.errors import IndexDamaged
from hardwon.store.postgres.pool import Pool

FIRST_ANALYSIS = 500


class Schema:
    def __init__(self, pool: Pool, name: str) -> None:
        self._pool = pool
        self._name = name
        self._inserted: Counter[str] = Counter()

    def execute(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        with self._pool.session() as session:
            cursor = session.cursor(self._name).execute(_translated(sql), _escaped(parameters))
            return list(map(_unescaped, cursor.fetchall())) if cursor.rownumber is not None else []

    def execute_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        if rows := list(map(_escaped, rows)):
            with self._pool.session() as session:
                session.cursor(self._name).executemany(_translated(sql), rows)
            if insert := re.match(r"INSERT INTO (\w+)", sql):
                self._note_growth(insert[1], len(rows))

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._pool.session() as session, session.transaction():
            yield

    def check(self) -> None:
        """Reading every row makes the server test each page."""
        if not (
            tables := self.execute("SELECT quote_ident(tablename) FROM pg_tables WHERE schemaname = ?", [self._name])
        ):
            raise IndexDamaged(f"The schema {self._name} is gone from PostgreSQL")
        for (table,) in tables:
            self.execute(f"SELECT max(length(whole::text)) FROM {table} AS whole")

    def close(self) -> None:
        self._pool.close_idle()

    def _note_growth(self, table: str, rows: int) -> None:
        """Autovacuum comes too late for a rebuild, and without statistics the planner takes the wrong index."""
        before = self._inserted[table]
        self._inserted[table] += rows
        if (self._inserted[table] // FIRST_ANALYSIS).bit_length() > (before // FIRST_ANALYSIS).bit_length():
            self.execute(f"ANALYZE (SKIP_LOCKED) {table}")


@lru_cache(maxsize=512)
def _translated(sql: str) -> bytes:
    if sql.startswith("CREATE TABLE"):
        sql = re.sub(r"\bTEXT\b", 'TEXT COLLATE "C"', sql)  # bytewise, as SQLite sorts
    numbers = count(1)
    return re.sub(r"'[^']*'|\?", lambda found: f"${next(numbers)}" if found[0] == "?" else found[0], sql).encode()


def _escaped(values: Sequence[Any]) -> list[Any]:
    """PostgreSQL's text cannot hold NUL. This spelling can be undone, and sorts the same."""
    return [v.replace("\1", "\1\2").replace("\0", "\1\1") if isinstance(v, str) else v for v in values]


def _unescaped(row: tuple[Any, ...]) -> tuple[Any, ...]:
    for value in row:
        if type(value) is str and "\1" in value:
            return tuple(v.replace("\1\1", "\0").replace("\1\2", "\1") if isinstance(v, str) else v for v in row)
    return row
