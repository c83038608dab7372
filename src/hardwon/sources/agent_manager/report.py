"""What `mem agent-manager copy` answers."""

from msgspec import Struct


class TableReport(Struct, frozen=True):
    name: str
    rows: int
    added: int
    changed: int
    removed: int
    mended: int
    """Values with a NUL or invalid UTF-8, which PostgreSQL's `text` cannot hold."""


class CopyReport(Struct, frozen=True):
    source: str
    schema: str
    tables: list[TableReport]
