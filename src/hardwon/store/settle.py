"""From events to nodes: run each fold over the groups that changed, and note what the indexes must follow."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import msgspec
from msgspec.structs import replace

from hardwon.store.due import changes, mark_parts, mark_views
from hardwon.store.events import WRITER
from hardwon.store.features import Features, Fold, Gather, Mark
from hardwon.store.records import Records, Row, decoder, marks, pages
from hardwon.types.events import SHARED, Event
from hardwon.types.indexed import Indexed

_UPSERT = """INSERT INTO nodes VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET owner = excluded.owner,
    project = excluded.project, level = excluded.level, kind = excluded.kind, corpus = excluded.corpus,
    time = excluded.time, entry = excluded.entry"""
_GROUPS = "SELECT DISTINCT type, project, about FROM events"
_UNSETTLE = "INSERT INTO unsettled VALUES (?, ?, ?) ON CONFLICT DO NOTHING"


def settle(features: Features, records: Records, *, whole_projects: bool = True) -> None:
    """Parts, then whole projects, then the parts that those marked. A long ingest leaves the last two to its end."""
    parts = [fold for fold in features.folds if fold.per == "about"]
    wholes = ([fold] for fold in features.folds if fold.per == "project")
    waiting = _waiting(records)
    for folds in (parts, *wholes, parts) if whole_projects else (parts,):
        if due := [fold for fold in folds if fold.name in waiting]:
            _settle(features, records, due)
            waiting = _waiting(records)


def unsettle(features: Features, records: Records, changed: Iterable[tuple[str, str, str]]) -> None:
    """`changed` holds the (type, project, about) of events that came or went."""
    changed = set(changed)
    for project in {project for type_, project, _ in changed if type_ == WRITER.name}:  # it gives events their author
        changed.update(map(tuple, records.db.execute(f"{_GROUPS} WHERE project = ?", [project])))
    groups = {
        (fold.name, project, about if fold.per == "about" else "")
        for fold in features.folds
        for type_, project, about in changed
        if fold.reads(type_)
    }
    records.db.execute_many(_UNSETTLE, groups)
    # Names, folders and transcripts' paths show in the vault and the hook's table.
    mark_views(records.db, {project for type_, project, _ in changed if type_ in ("project", "transcript")})
    mark_parts(records.db, {(project, about) for type_, project, about in changed if type_ == "transcript"})


def owner_of(fold: Fold, project: str, about: str) -> str:
    return f"{fold.name} {project} {about if fold.per == 'about' else ''}"


def _waiting(records: Records) -> set[str]:
    return {name for (name,) in records.db.execute("SELECT DISTINCT fold FROM unsettled")}


def _settle(features: Features, records: Records, folds: Sequence[Fold]) -> None:
    """Group by group, so that events which several of the folds read are decoded once."""
    db, due = records.db, {fold.name: _groups(records, fold) for fold in folds}
    # The reserved project comes last, so that an interruption leaves it to bring the others back.
    for page in pages(sorted({group for groups in due.values() for group in groups}, reverse=True)):
        with db.transaction():
            for project, about in page:
                read: dict[str, list[Event[Any]]] = {}
                for fold in folds:
                    if (project, about) in due[fold.name]:
                        _fold(features, records, fold, project, about, _inputs(records, fold, project, about, read))
            db.execute_many(
                "DELETE FROM unsettled WHERE fold = ? AND project = ? AND about = ?",
                [(name, *group) for name, groups in due.items() for group in groups.intersection(page)],
            )
            mark_views(db, {project for project, _ in page})
            mark_parts(db, page if folds[0].per == "about" else ())


def _groups(records: Records, fold: Fold) -> set[tuple[str, str]]:
    groups = set(map(tuple, records.db.execute("SELECT project, about FROM unsettled WHERE fold = ?", [fold.name])))
    if fold.shared_types and (SHARED, "") in groups:
        groups |= {(project.key, "") for project in records.projects()}
    return groups


def _fold(
    features: Features, records: Records, fold: Fold, project: str, about: str, events: Sequence[Event[Any]]
) -> None:
    owner, built = owner_of(fold, project, about), list(fold.build(project, events))
    entries = [each for each in built if isinstance(each, Indexed)]
    if fold.per == "about":
        _replace_nodes(records, owner, _marked(records, entries))
    else:
        _replace_nodes(records, owner, entries)
        _replace_marks(features, records, owner, [each for each in built if isinstance(each, Mark)])
    for table in fold.tables:
        rows = (each for each in built if isinstance(each, Row) and each.table == table.name)
        if _replace_rows(records, table.name, owner, project, rows):
            readers = (other for other in features.folds for gather in other.gathers if gather.table == table)
            records.db.execute_many(_UNSETTLE, [(reader.name, project, "") for reader in readers])


def _inputs(
    records: Records, fold: Fold, project: str, about: str, read: dict[str, list[Event[Any]]]
) -> list[Event[Any]]:
    """`read` keeps the group's events, by their type's name."""
    events: list[Event[Any]] = []
    for type_ in fold.types:
        if type_.name not in read:
            read[type_.name] = records.events(type_, project=project, about=about if fold.per == "about" else None)
        events += read[type_.name]
        if type_ in fold.shared_types and project != SHARED:
            events += records.events(type_, project=SHARED)
    if fold.gathers:
        named = {key for event in events for key in (event.about, *event.sources) if key}
        events += [row for gather in fold.gathers for row in _gathered(records, gather, project, named)]
    return sorted(events, key=lambda event: (event.time, event.id, event.about))


def _gathered(records: Records, gather: Gather, project: str, named: Iterable[str]) -> Iterator[Event[Any]]:
    table, db = gather.table, records.db
    select = f"SELECT owner, key, data FROM {table.name} WHERE project = ?"
    rows = db.execute(f"{select} ORDER BY rank DESC, key DESC, owner DESC LIMIT ?", [project, gather.best])
    for page in pages(named):
        rows += db.execute(f"{select} AND key IN {marks(page)}", [project, *page])
    for owner, key, data in dict.fromkeys(map(tuple, rows)):
        yield Event(table.name, key, decoder(table.shape).decode(data), owner.split(" ", 2)[2], (), "", 0, project, "")


def _marked(records: Records, entries: Sequence[Indexed]) -> Iterator[Indexed]:
    found: dict[str, list[Mark]] = {}
    for page in pages(entry.node.id for entry in entries if entry.node.level == "L0"):
        for id_, _, text in sorted(records.db.execute(f"SELECT * FROM marks WHERE id IN {marks(page)}", page)):
            found.setdefault(id_, []).append(decoder(Mark).decode(text))
    for entry in entries:
        for mark in found.get(entry.node.id, ()):
            if mark.hidden:
                break
            entry = replace(entry, node=replace(entry.node, details=entry.node.details | mark.details))
        else:
            yield entry


def _replace_marks(features: Features, records: Records, owner: str, given: Sequence[Mark]) -> None:
    db = records.db
    old: dict[str, str] = dict(db.execute("SELECT id, mark FROM marks WHERE owner = ?", [owner]))
    new = {mark.id: msgspec.json.encode(mark).decode() for mark in given}
    for page in pages({id_ for id_, _ in old.items() ^ new.items()}):
        db.execute(f"DELETE FROM marks WHERE owner = ? AND id IN {marks(page)}", [owner, *page])
        db.execute_many("INSERT INTO marks VALUES (?, ?, ?)", [(id_, owner, new[id_]) for id_ in page if id_ in new])
        events = db.execute(f"{_GROUPS} WHERE id IN {marks(page)}", page)
        parts = (fold for fold in features.folds if fold.per == "about")
        db.execute_many(_UNSETTLE, [(f.name, *group) for f in parts for type_, *group in events if f.reads(type_)])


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


def _replace_rows(records: Records, table: str, owner: str, project: str, rows: Iterable[Row]) -> bool:
    """Whether any changed."""
    db = records.db
    old = set(map(tuple, db.execute(f"SELECT owner, key, project, data, rank FROM {table} WHERE owner = ?", [owner])))
    by_key = {row.key: row for row in rows}.values()
    new = {(owner, row.key, project, msgspec.json.encode(row.data).decode(), float(row.rank)) for row in by_key}
    db.execute_many(f"DELETE FROM {table} WHERE owner = ? AND key = ?", [row[:2] for row in old - new])
    db.execute_many(f"INSERT INTO {table} VALUES (?, ?, ?, ?, ?)", sorted(new - old))
    return old != new
