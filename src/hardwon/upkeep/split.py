"""Taking conversations out of a project, into one of their own."""

import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from hardwon.errors import HardwonError, NotFound
from hardwon.ids import is_id
from hardwon.log.lines import ERASE, LOST, STUB, Envelope
from hardwon.log.streams import Stream
from hardwon.places import is_within, locate, plain_remote, spelling
from hardwon.store.authors import claims, pulled_writers
from hardwon.store.events import TRANSCRIPT, ProjectData
from hardwon.store.filing import checked_name, record
from hardwon.store.moved import drop_moved
from hardwon.store.store import Store
from hardwon.types.events import Draft, new_id
from hardwon.types.turns import Transcript
from hardwon.upkeep.forget import forget, plan_records


class Split(Struct, frozen=True):
    project: str
    transcripts: int
    discarded: int
    """Events that mixed both sides, such as what a model wrote from their evidence."""


def split_project(store: Store, project: str, parts: Sequence[str], into: str) -> Split:
    """Each of `parts` is a folder, a git remote, a conversation's id or its file. `into` may exist already.

    The events are logged again under the other project with a higher revision, so a merge carries the split.
    """
    with store.writing():
        projects, into = store.records.projects(), checked_name(into)
        source, target = projects.find(project), projects.named(into) or new_id()
        if source == target:
            raise HardwonError(f'"{into}" is the project that is to be split. Choose another name.')
        pulled = pulled_writers(store.records, claims(store.records).get(store.writer, "")) - {store.writer}
        streams = [s for s in store.log.streams() if projects.canonical(s.project) == source and s.writer not in pulled]
        events = [
            (stream, e) for stream in streams for e, _ in store.log.read(stream) if e.type not in (STUB, LOST, ERASE)
        ]
        own = {event.about for _, event in events if event.type == TRANSCRIPT.name}
        known = {e.about: e.data for e in store.records.events(TRANSCRIPT, project=source) if e.about in own}
        chosen = _chosen(known, parts, project)
        moving, mixed = _belonging([event for _, event in events], chosen)
        _move_places(store, source, target, into, known, chosen)
        _move(store, target, [(stream, event) for stream, event in events if event.id in moving])
        if mixed:
            forget(store, plan_records(store, mixed))
    return Split(into, len(chosen), len(mixed))


def _chosen(known: dict[str, Transcript], parts: Sequence[str], project: str) -> set[str]:
    chosen: set[str] = set()
    for part in parts:
        path = os.path.expanduser(part)
        paths = {spelling(path.rstrip("/\\")), spelling(os.path.abspath(path))}
        fitting = {
            key
            for key, each in known.items()
            if part in (each.conversation, Path(each.path).name)
            or spelling(each.path) in paths
            or (each.place.remote and each.place.remote == plain_remote(part))
            or any(is_within(spelling(each.place.folder), folder) for folder in paths if folder)
        }
        if not (part and fitting):
            raise NotFound(
                f'No conversation of yours in "{project}" has the folder, remote, id or file "{part}". '
                "See `mem project list` and `mem recent`."
            )
        chosen |= fitting
    return chosen


def _belonging(events: Sequence[Envelope], transcripts: set[str]) -> tuple[set[str], set[str]]:
    """The records that go with these transcripts, and the events that stay though they derive from those."""
    moving, count = set(transcripts), 0
    while count < (count := len(moving)):
        moving.update(
            e.id for e in events if e.about in moving or (is_id(e.about) and e.sources and moving.issuperset(e.sources))
        )
    return moving, {event.id for event in events if event.id not in moving and not moving.isdisjoint(event.sources)}


def _move_places(
    store: Store, source: str, target: str, name: str, known: dict[str, Transcript], chosen: set[str]
) -> None:
    """So that later conversations there follow. A place that both sides use stays."""
    projects = store.records.projects()
    places: dict[bool, set[str]] = {True: set(), False: set()}
    for key, each in known.items():
        places[key in chosen] |= {locate(each.place.folder)[0], each.place.remote}
    gone, old = places[True] - places[False], projects.get(source)
    assert old
    folders, remotes = sorted(gone.intersection(old.folders)), sorted(gone.intersection(old.remotes))
    seen = [
        (source, ProjectData(name=old.name)),
        (target, ProjectData(name=projects.name(target) if projects.get(target) else name)),
    ]
    for place in [*(ProjectData(folder=each) for each in folders), *(ProjectData(remote=each) for each in remotes)]:
        seen += [(source, replace(place, dropped=True)), (target, place)]
    record(store, seen)


def _move(store: Store, target: str, events: Sequence[tuple[Stream, Envelope]]) -> None:
    revisions = store.records.revisions(event.id for _, event in events)
    copies: dict[str, dict[str, Draft]] = defaultdict(dict)
    for stream, e in events:
        if e.revision == revisions.get(e.id):
            copies[stream.kind][e.id] = Draft(e.type, e.id, e.data, e.about, e.sources, e.time, e.revision + 1)
    # Memory last: it holds the transcript's own event, so a split that was killed can be run again.
    for kind in sorted(copies):
        store.log.append(Stream(store.writer, target, kind), list(copies[kind].values()))
    store.rebuild()
    drop_moved(store)
