"""A source's documents and entries in the log. An item keeps one event id: a change or a retirement is a revision."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from msgspec import Struct

from hardwon.ids import stable_id
from hardwon.sources.events import RETIRED
from hardwon.store.authors import claims
from hardwon.store.records import Records
from hardwon.store.store import Store
from hardwon.types.documents import DOCUMENT, ENTRY
from hardwon.types.events import EventType, now

ITEM_TYPES = (DOCUMENT.name, ENTRY.name)


class Live(Struct, frozen=True):
    project: str
    stamp: str
    """Tells this revision of the event from any other."""


class ItemEvent(Struct, frozen=True):
    """An event that still lacks its revision. `data` is redacted."""

    type: EventType[Any]
    id: str
    data: dict[str, Any]
    sources: tuple[str, ...] = ()


def item_id(project: str, source: str, key: str) -> str:
    return stable_id("item", project, source, key)


def place_id(path: str, key: str) -> str:
    """The record that forgetting a document erases, so that it stays out under another source's name too."""
    is_whole_file = path.replace("\\", "/").endswith("/" + key)  # Its key then depends on the source's root.
    return stable_id("place", path, "" if is_whole_file else key)


def live_items(store: Store, source: str) -> dict[str, Live]:
    return {id_: live for name, id_, live in _own_items(store) if name == source}


def item_counts(store: Store) -> Counter[str]:
    """By source."""
    return Counter(name for name, _, _ in _own_items(store))


def _own_items(store: Store) -> Iterator[tuple[str, str, Live]]:
    """With their sources' names. A teammate's source may have the name of one here, and is not ours to retire."""
    records = store.records
    users = claims(records)
    me = users.get(store.writer) if users else None
    clause, values = records.where(type=ITEM_TYPES)
    rows = records.db.execute(f"SELECT id, about, project, revision, time, writer FROM events{clause}", values)
    for id_, about, project, revision, time, writer in rows:
        if users.get(writer, me) == me:
            yield about.rpartition("/")[0], id_, Live(project, f"{revision} {time}")


def commit(store: Store, source: str, project: str, changes: Sequence[ItemEvent]) -> dict[str, Live]:
    """Into the archive stream, which no push shares unasked. Returns what was logged."""
    with store.writing():
        revisions, time = store.records.revisions(change.id for change in changes), now()
        drafts = [
            c.type.draft(c.id, c.data, f"{source}/{c.id}", c.sources, time, revisions.get(c.id, -1) + 1)
            for c in changes
        ]
        logged = store.append(project, drafts, redacted=True)
    return {draft.id: Live(project, f"{draft.revision} {time}") for draft in logged}


def retire(store: Store, source: str, items: dict[str, Live]) -> None:
    """A tombstone holds no text, and the next revision undoes it."""
    with store.writing():
        for project in sorted({item.project for item in items.values()}):
            gone = [id_ for id_, item in items.items() if item.project == project]
            commit(store, source, project, [ItemEvent(RETIRED, id_, {"source": source}) for id_ in gone])


def paths_of(records: Records, ids: Iterable[str]) -> list[str]:
    return sorted(event.data.get("path", "") for id_ in ids if (event := records.event(id_)))
