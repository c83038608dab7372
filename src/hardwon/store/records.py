"""Reading the record store: live events and nodes."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from typing import Any, Generic, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from hardwon.store.events import PROJECT, TRANSCRIPT, WriterData
from hardwon.store.projects import Projects
from hardwon.store.protocols import Database
from hardwon.types.events import Event, EventType
from hardwon.types.indexed import Indexed
from hardwon.types.nodes import Node, Source

T = TypeVar("T")
PAGE = 500
_EVENT = "SELECT type, id, data, about, sources, time, revision, project, author, writer FROM events"


@cache
def decoder(shape: Any) -> msgspec.json.Decoder[Any]:
    return msgspec.json.Decoder(shape)


def pages(items: Iterable[T]) -> Iterator[list[T]]:
    items = list(items)
    return (items[start : start + PAGE] for start in range(0, len(items), PAGE))


def marks(values: Collection[object]) -> str:
    return f"({', '.join('?' * len(values)) or 'NULL'})"


class Row(Struct, frozen=True):
    table: str
    key: str
    """Unique within the group that a fold built it from."""
    data: Any
    rank: float = 0.0
    """A fold that gathers the table's best rows gets those with the highest."""


class Table(Struct, Generic[T], frozen=True):
    """What a fold derives besides nodes, to be looked up by key or by project."""

    name: str
    shape: type[T]

    def row(self, key: str, data: T, rank: float = 0.0) -> Row:
        return Row(self.name, key, data, rank)


class Records:
    """With `visible`, everything outside those projects seems not to exist."""

    def __init__(self, db: Database, visible: frozenset[str] | None = None) -> None:
        self.db = db
        self.visible = visible

    def where(self, **equal: str | Collection[str] | None) -> tuple[str, list[str]]:
        """A WHERE clause for a table with a `project` column. A value of `None` allows anything."""
        tests, values = ["1 = 1"], []
        for column, value in [*equal.items(), ("project", self.visible)]:
            if value is not None:
                allowed = [value] if isinstance(value, str) else list(value)
                tests.append(f"{column} IN {marks(allowed)}")
                values += allowed
        return " WHERE " + " AND ".join(tests), [v.encode(errors="replace").decode().replace("\0", "?") for v in values]

    def events(
        self, type: EventType[T], *, project: str | None = None, about: str | Collection[str] | None = None
    ) -> list[Event[T]]:
        """In (time, id) order. An event that does not fit its type is left out, and `mem verify` counts it."""
        shape, name = type.shape, type.name
        if about is None:
            return self._events(shape, type=name, project=project)
        found = (
            self._events(shape, type=name, about=page) for page in pages([about] if isinstance(about, str) else about)
        )
        events = [event for page in found for event in page if project in (None, event.project)]
        return sorted(events, key=lambda event: (event.time, event.id))

    def event(self, event_id: str, shape: type[T] = dict) -> Event[T] | None:
        return next(iter(self._events(shape, id=event_id)), None)

    def count_events(self, type: EventType[Any], project: str | None = None) -> int:
        clause, values = self.where(type=type.name, project=project)
        return self.db.execute(f"SELECT count(*) FROM events{clause}", values)[0][0]

    def newest_turn(self) -> str:
        """Its time, or empty."""
        clause, values = self.where(type="turn")
        return self.db.execute(f"SELECT max(time) FROM events{clause}", values)[0][0] or ""

    def count_nodes(self) -> int:
        clause, values = self.where()
        return self.db.execute(f"SELECT count(*) FROM nodes{clause}", values)[0][0]

    def rows(self, table: Table[T], *, project: str | None = None, key: str | Collection[str] | None = None) -> list[T]:
        """By project and key."""
        clause, values = self.where(project=project, key=key)
        found = sorted(self.db.execute(f"SELECT project, key, data FROM {table.name}{clause}", values))
        return [decoder(table.shape).decode(data) for *_, data in found]

    def revisions(self, ids: Iterable[str]) -> dict[str, int]:
        """The revision of each of these that is logged, in any project."""
        sql = "SELECT id, revision FROM events WHERE id IN "
        return {id_: revision for page in pages(ids) for id_, revision in self.db.execute(sql + marks(page), page)}

    def erased(self, ids: Iterable[str]) -> set[str]:
        """Those of `ids` that were erased."""
        if not self.db.execute("SELECT 1 FROM erased LIMIT 1"):
            return set()
        sql = "SELECT id FROM erased WHERE id IN "
        return {id_ for page in pages(ids) for (id_,) in self.db.execute(sql + marks(page), page)}

    def entries(self, ids: Iterable[str]) -> dict[str, Indexed]:
        """Those that exist, as their fold built them."""
        decode, found = decoder(Indexed).decode, {}
        for page in pages(ids):
            clause, values = self.where(id=page)
            found |= {
                id_: decode(text) for id_, text in self.db.execute(f"SELECT id, entry FROM nodes{clause}", values)
            }
        return found

    def node_ids(self, **equal: str | Collection[str] | None) -> list[str]:
        """By project, time and id. The columns are `project`, `level`, `kind` and `corpus`."""
        clause, values = self.where(**equal)
        return [id_ for *_, id_ in sorted(self.db.execute(f"SELECT project, time, id FROM nodes{clause}", values))]

    def scan(self, **equal: str | Collection[str] | None) -> Iterator[Indexed]:
        for page in pages(self.node_ids(**equal)):
            entries = self.entries(page)
            yield from (entries[id_] for id_ in page if id_ in entries)

    def nodes(self, **equal: str | Collection[str] | None) -> Iterator[Node]:
        """In the order of `node_ids`, with their sources' paths."""
        for page in pages(self.node_ids(**equal)):
            yield from self.nodes_with(page)

    def nodes_with(self, ids: Sequence[str]) -> list[Node]:
        """Those that exist, once each and in the order of `ids`, with their sources' paths."""
        entries = self.entries(ids)
        return self.located([entries[id_] for id_ in dict.fromkeys(ids) if id_ in entries])

    def node(self, node_id: str) -> Node | None:
        return next(iter(self.nodes_with([node_id])), None)

    def ids_starting(self, prefix: str) -> list[str]:
        clause, values = self.where()
        sql = f"SELECT id FROM nodes{clause} AND id >= ? AND id <= ? LIMIT 5"
        return [id_ for (id_,) in self.db.execute(sql, [*values, prefix.ljust(24, "0"), prefix.ljust(24, "f")])]

    def located(self, entries: Sequence[Indexed]) -> list[Node]:
        """Their nodes. A source without a path gets that of its transcript, which may have moved since."""
        wanted = {entry.group for entry in entries if entry.node.source and not entry.node.source.path}
        paths = {event.about: event.data.path for event in self.events(TRANSCRIPT, about=wanted)}
        return [
            replace(entry.node, source=Source(paths[entry.group], entry.node.source.line))
            if entry.node.source and entry.group in paths
            else entry.node
            for entry in entries
        ]

    def projects(self) -> Projects:
        """Read afresh on each call."""
        # Unique names depend on all projects, and must be the same for everyone.
        events = Records(self.db).events(PROJECT)
        return Projects(((event.about, event.data) for event in events), self.visible)

    def meta(self, name: str) -> str:
        rows = self.db.execute("SELECT value FROM meta WHERE name = ?", [name])
        return rows[0][0] if rows else ""

    def set_meta(self, name: str, value: str) -> None:
        self.db.execute(
            "INSERT INTO meta VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET value = ?", [name, value, value]
        )

    def _events(self, shape: type[T], **equal: str | Collection[str] | None) -> list[Event[T]]:
        clause, values = self.where(**equal)
        rows = self.db.execute(_EVENT + clause, values)
        authors = self._authors() if rows and shape is not WriterData else {}
        decode, events = decoder(shape).decode, []
        for type_, id_, data, about, sources, time, revision, project, author, writer in rows:
            try:
                fitted = decode(data)
            except (msgspec.DecodeError, RecursionError):
                continue
            author = authors.get((project, writer)) or author
            events.append(
                Event(type_, id_, fitted, about, tuple(sources.split()), time, revision, project, author, writer)
            )
        return sorted(events, key=lambda event: (event.time, event.id))

    def _authors(self) -> dict[tuple[str, str], str]:
        return {(event.project, event.about): event.data.author for event in self._events(WriterData, type="writer")}
