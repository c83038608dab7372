"""From the log into the record store: one live event for each id, and a cursor for each stream."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

import msgspec
from msgspec.structs import replace

from hardwon.errors import LogError
from hardwon.log.erasure import erased_by, is_covered, stub_out, with_derived
from hardwon.log.lines import ERASE, LOST, STUB, Envelope
from hardwon.log.streams import Head, Log, Stream
from hardwon.store.cursors import cursors, heads, losses
from hardwon.store.events import PROJECT, WRITER, ProjectData
from hardwon.store.features import Features
from hardwon.store.projects import Projects
from hardwon.store.records import Records, marks, pages
from hardwon.store.settle import unsettle
from hardwon.text.plain import printable

BATCH = 4000
MOST_ERASED_IN_PLACE = 20_000
Columns = tuple[str, str, str, str, str, int, str, str, str, str]
"""The columns of `events`."""


class NeedsRebuild(Exception):
    """The log did more than grow: much was erased, projects were merged, or it lost its tail.

    It has a message if the user should know.
    """


def absorb_new(features: Features, log: Log, records: Records, only: Stream | None = None) -> None:
    """Take in what lies beyond the cursors, of all streams or one."""
    done, ends = cursors(records, only), {only.name: log.head(only)} if only else heads(log)
    if done == ends:
        return
    if done and not ends:  # an unmounted disk, most likely; the index may be the last copy
        raise LogError(
            f"{log.folder} is gone or empty. Put it back, `mem merge BACKUP`, or `mem rebuild` to start anew."
        )
    if lost := losses(done, ends):
        raise NeedsRebuild(lost[0])
    merged = msgspec.json.decode(records.meta("merged"))
    for name in ends:
        stream, cursor = Stream.parse(name), done.get(name, Head())
        if cursor == ends[name]:
            continue
        events = (event for event, _ in log.read(stream, max(cursor.seq - 1, 0)))
        if cursor.seq and next(events).id != cursor.id:
            raise NeedsRebuild
        for batch in _batches(events):
            if any(_project_data(event).into for event in batch):
                raise NeedsRebuild
            _erase(features, log, records, batch)
            _store(features, records, stream, merged.get(stream.project, stream.project), batch)


def absorb_all(features: Features, log: Log, records: Records, advance: Callable[[int], None]) -> None:
    """Fill an empty record store, after finishing any erasure in the log."""
    erased, projects = _survey(log)
    if stub_out(log, erased):
        erased, projects = _survey(log)
    with records.db.transaction():
        records.db.execute_many("INSERT INTO erased VALUES (?)", [[record] for record in set(map(printable, erased))])
        records.set_meta("merged", msgspec.json.encode(projects.merged()).decode())
    for stream in log.streams():
        for batch in _batches(event for event, _ in log.read(stream)):
            _store(features, records, stream, projects.canonical(stream.project), batch)
            advance(len(batch))


def _erase(features: Features, log: Log, records: Records, batch: list[Envelope]) -> None:
    """Take out of the records, and out of `batch`, what it erases or brings in spite of an erasure.

    The `due` table keeps the ids until `pipeline.finish_erasure` has removed their last trace.
    """
    declared = {printable(record) for event in batch for record in erased_by(event)}
    known = records.erased(declared.union(*((event.id, *event.sources) for event in batch)))
    if not (new := (declared - known) | {event.id for event in batch if is_covered(event, known)}):
        return
    covered, db = with_derived(log, new), records.db
    select = "SELECT type, project, about FROM events WHERE id IN "
    gone = [tuple(row) for page in pages(covered) for row in db.execute(select + marks(page), page)]
    if len(gone) > MOST_ERASED_IN_PLACE or any(type_ in (PROJECT.name, WRITER.name) for type_, *_ in gone):
        raise NeedsRebuild
    ids = [[id_] for id_ in covered]
    with db.transaction():
        db.execute_many("INSERT INTO erased VALUES (?) ON CONFLICT DO NOTHING", ids)
        db.execute_many("INSERT INTO due VALUES ('erasure', '', 0, ?) ON CONFLICT DO NOTHING", ids)
        db.execute_many("DELETE FROM events WHERE id = ?", ids)
        unsettle(features, records, gone)
    batch[:] = [replace(event, type=STUB) if is_covered(event, covered) else event for event in batch]


def _survey(log: Log) -> tuple[set[str], Projects]:
    """What decides how every other event is taken in."""
    erased: set[str] = set()
    seen: list[Envelope] = []
    for stream in log.streams():
        for event, _ in log.read(stream):
            erased.update(erased_by(event))
            if event.type == "project":
                seen.append(event)
    seen.sort(key=lambda event: (event.time, event.id))
    return erased, Projects((event.about, _project_data(event)) for event in seen)


def _project_data(event: Envelope) -> ProjectData:
    try:
        return msgspec.json.decode(event.data, type=ProjectData) if event.type == "project" else _NO_PROJECT
    except msgspec.DecodeError:
        return _NO_PROJECT


_NO_PROJECT = ProjectData()


def _batches(events: Iterator[Envelope]) -> Iterator[list[Envelope]]:
    while batch := list(islice(events, BATCH)):
        yield batch


def _store(features: Features, records: Records, stream: Stream, project: str, events: Sequence[Envelope]) -> None:
    rows: list[Columns] = [
        (
            *(e.id, e.type, project, e.about, e.time, e.revision, stream.writer, e.author),
            *(" ".join(e.sources), str(e.data, "utf-8", "replace")),
        )
        for e in events
        if e.type not in (STUB, LOST, ERASE)
    ]
    db = records.db
    with db.transaction():
        rivals: dict[str, Columns] = {
            row[0]: tuple(row)
            for page in pages({row[0] for row in rows})
            for row in db.execute(f"SELECT * FROM events WHERE id IN {marks(page)}", page)
        }
        winners: dict[str, Columns] = {}
        for row in rows:
            rival = winners.get(row[0]) or rivals.get(row[0])
            if rival is None or _standing(row) > _standing(rival):
                winners[row[0]] = row
        beaten = [rivals[id_] for id_ in winners if id_ in rivals]
        db.execute_many("DELETE FROM events WHERE id = ?", [row[:1] for row in beaten])
        db.execute_many("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", winners.values())
        unsettle(features, records, {row[1:4] for row in [*beaten, *winners.values()]})
        db.execute(
            "INSERT INTO cursors VALUES (?, ?, ?)"
            " ON CONFLICT (stream) DO UPDATE SET seq = excluded.seq, id = excluded.id",
            [stream.name, events[-1].seq, events[-1].id],
        )


def _standing(row: Columns) -> tuple[object, ...]:
    """Of two events with one id the greater wins, whichever came first."""
    return row[5], row[2], row[9], row
