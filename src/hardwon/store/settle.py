"""From events to nodes: run each fold over the groups that changed, and note what the indexes must follow."""

from collections.abc import Iterable
from typing import Any

import msgspec

from hardwon.store.due import changes, mark_views
from hardwon.store.features import Features, Fold
from hardwon.store.records import Records, Row, decoder, pages
from hardwon.types.events import SHARED, Event
from hardwon.types.indexed import Indexed

_UPSERT = """INSERT INTO nodes VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET owner = excluded.owner,
    project = excluded.project, level = excluded.level, kind = excluded.kind, corpus = excluded.corpus,
    time = excluded.time, entry = excluded.entry"""


def settle(features: Features, records: Records, *, whole_projects: bool = True) -> None:
    """A long ingest leaves the folds over whole projects to its end."""
    db = records.db
    for fold in features.folds:
        if fold.per == "project" and not whole_projects:
            continue
        groups = {tuple(row) for row in db.execute("SELECT project, about FROM unsettled WHERE fold = ?", [fold.name])}
        if fold.shared_types and (SHARED, "") in groups:
            groups |= {(project.key, "") for project in records.projects()}
        # The reserved project comes last, so that an interruption leaves it to bring the others back.
        for page in pages(sorted(groups, reverse=True)):
            with db.transaction():
                for project, about in page:
                    owner, built = f"{fold.name} {project} {about}", list(build(records, fold, project, about))
                    _replace_nodes(records, owner, (each for each in built if isinstance(each, Indexed)))
                    for table in fold.tables:
                        rows = (each for each in built if isinstance(each, Row) and each.table == table.name)
                        _replace_rows(records, table.name, owner, project, rows)
                db.execute_many(
                    "DELETE FROM unsettled WHERE fold = ? AND project = ? AND about = ?",
                    [(fold.name, *group) for group in page],
                )
                if fold.notes:
                    mark_views(db, {project for project, _ in page})


def build(records: Records, fold: Fold, project: str, about: str) -> Iterable[Indexed | Row]:
    events: list[Event[Any]] = []
    for type_ in fold.types:
        events += records.events(type_, project=project, about=about if fold.per == "about" else None)
        if type_ in fold.shared_types and project != SHARED:
            events += records.events(type_, project=SHARED)
    return fold.build(project, sorted(events, key=lambda event: (event.time, event.id)))


def _replace_nodes(records: Records, owner: str, entries: Iterable[Indexed]) -> None:
    """Touch only what differs."""
    db, decode = records.db, decoder(Indexed).decode
    old: dict[str, str] = dict(db.execute("SELECT id, entry FROM nodes WHERE owner = ?", [owner]))
    rows, due = [], []
    for entry in entries:
        node, text = entry.node, msgspec.json.encode(entry).decode()
        before = old.pop(node.id, None)
        if text != before:
            rows.append((node.id, owner, node.project, node.level, node.kind, entry.corpus, node.time, text))
            due += changes(decode(before) if before else None, entry)
    for text in old.values():
        due += changes(decode(text), None)
    db.execute_many("DELETE FROM nodes WHERE id = ?", [[id_] for id_ in old])
    db.execute_many(_UPSERT, rows)
    db.execute_many("INSERT INTO due VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING", due)


def _replace_rows(records: Records, table: str, owner: str, project: str, rows: Iterable[Row]) -> None:
    db = records.db
    old: dict[str, str] = dict(db.execute(f"SELECT key, data FROM {table} WHERE owner = ?", [owner]))
    new = {row.key: msgspec.json.encode(row.data).decode() for row in rows}
    gone = [(owner, key) for key, data in old.items() if new.get(key) != data]
    db.execute_many(f"DELETE FROM {table} WHERE owner = ? AND key = ?", gone)
    added = [(owner, key, project, data) for key, data in new.items() if old.get(key) != data]
    db.execute_many(f"INSERT INTO {table} VALUES (?, ?, ?, ?)", added)
