"""Every table of the store, whatever release or fork wrote it."""

import sqlite3
from pathlib import Path

from msgspec import Struct

from hardwon.errors import HardwonError
from hardwon.sources.agent_manager.state import snapshot

Row = tuple[int | float | str | bytes | None, ...]

AFFINITIES = (
    ("INT", int),  # INTEGER, BIGINT
    ("CHAR", str),  # VARCHAR(20)
    ("CLOB", str),
    ("TEXT", str),
    ("REAL", float),
    ("FLOA", float),  # FLOAT
    ("DOUB", float),  # DOUBLE PRECISION
)
"""SQLite's own rules, in its order. For any other declared type, such as DATETIME or BLOB, the values decide."""


class Column(Struct, frozen=True):
    name: str
    kind: type
    required: bool


class Table(Struct, frozen=True):
    name: str
    columns: tuple[Column, ...]
    key: list[str]
    rows: list[Row]


def read_tables(file: Path) -> list[Table]:
    """As they were at one moment."""
    with snapshot(file) as state:
        names = state.execute("SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*'")
        return [_table(state, name) for (name,) in sorted(names)]


def _table(state: sqlite3.Connection, name: str) -> Table:
    declared = state.execute('SELECT name, type, "notnull", pk FROM pragma_table_info(?)', [name]).fetchall()
    rows = state.execute(f"SELECT {', '.join(_quoted(each[0]) for each in declared)} FROM {_quoted(name)}").fetchall()
    columns = tuple(
        Column(column, _kind(f"{name}.{column}", type_, {type(row[at]) for row in rows}), bool(required))
        for at, (column, type_, required, _) in enumerate(declared)
    )
    key = [column for place, column in sorted((each[3], each[0]) for each in declared) if place]
    return Table(name, columns, key, rows)


def _kind(column: str, declared: str, held: set[type]) -> type:
    """SQLite lets a column hold values of any type, and PostgreSQL does not."""
    affinity = next(({kind} for word, kind in AFFINITIES if word in declared.upper()), set())
    kinds = (held | affinity) - {type(None)}
    if len(kinds) > 1:
        mixed = " and ".join(sorted(kind.__name__ for kind in kinds))
        raise HardwonError(f"{column} mixes {mixed}, so it cannot be copied exactly. Correct its values in the store.")
    return next(iter(kinds), str)


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
