"""Forgetting: work out what must go, then erase it from the log and from every projection."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from hardwon.agents.transcripts.reader import open_transcript
from hardwon.archive.events import TURN
from hardwon.errors import Forbidden, HardwonError, NotFound
from hardwon.ids import is_id
from hardwon.log.erasure import covered_events, with_derived
from hardwon.log.events import ERASURE, EraseData
from hardwon.log.lines import ERASE, LOST, STUB, Envelope, decode
from hardwon.log.strays import stray_lines
from hardwon.log.streams import Stream
from hardwon.sources.sync.items import ITEM_TYPES
from hardwon.sources.sync.state import SourceState
from hardwon.store.events import TRANSCRIPT
from hardwon.store.moved import drop_moved
from hardwon.store.nodes import built_from, find_node
from hardwon.store.records import pages
from hardwon.store.store import Store
from hardwon.text.matching import comparable
from hardwon.types.events import SHARED, new_id, now
from hardwon.types.gating import BUILT_IN
from hardwon.types.indexed import Indexed
from hardwon.types.nodes import Node

_OUR_FIELDS = frozenset({"role", "agent", "gate", "reason", "stream", "kind", "outcome", "fingerprint", "signature"})
_OUR_VALUES = frozenset(query.id for query in BUILT_IN)


class Doomed(NamedTuple):
    id: str
    type: str
    project: str
    about: str
    sources: tuple[str, ...]


class Plan(Struct, frozen=True):
    records: frozenset[str]
    """The source records to erase, and every event that derives from them."""
    events: list[Doomed]
    nodes: list[Node]
    """What a person will see go. L1 and L2 are then written again without it."""
    damaged: list[Path] = []
    """Lines that a repair set aside, and that hold the text."""
    copied: bool = False
    """A sync tool's conflict copy in the log holds some of it."""


def plan_forget(
    store: Store,
    *,
    ids: Sequence[str] = (),
    match: str | None = None,
    transcript: str | None = None,
    project: str | None = None,
) -> Plan:
    """`project` alone means all of it; beside `match`, it limits the search."""
    if "" in (transcript, project):  # as from a shell variable that is not set
        raise HardwonError("A transcript or a project was named by empty text. Nothing was erased.")
    if not (ids or transcript or project) and match is None:
        raise HardwonError("Say what to forget: an ID, --match TEXT, --transcript PATH or --project NAME.")
    phrase = comparable(match or "")
    if match is not None and len(phrase) < 2:
        raise HardwonError("The text to forget must have two characters or more.")
    with store.writing():
        key = store.records.projects().find(project) if project else None
        records = {record for node_id in ids for record in _behind(store, node_id)}
        if transcript:
            records |= _of_transcript(store, transcript)
        if phrase:
            events = chain(_events(store, key), () if key else _stray_events(store))
            records.update(record for event in events for record in _holding(store, event, phrase))
        elif key and not (ids or transcript):
            if project not in (key, name := store.records.projects().name(key)):
                raise HardwonError(f'"{project}" now means the project "{name}". To erase all of it, use that name.')
            drop_moved(store)
            for event in _events(store, key):
                records.update((event.id, *(event.sources if event.type == "transcript" else ())))
        plan = plan_records(store, records)
    damaged = [path for path in store.home.glob("damaged/*") if phrase and phrase in comparable(_lenient(path))]
    return replace(plan, damaged=damaged)


def plan_records(store: Store, records: Set[str]) -> Plan:
    """It reads only the lines and the nodes that name one of them. Call it inside `writing`."""
    covered, canonical = with_derived(store.log, records), store.indexes.records.projects().canonical
    events = [
        Doomed(event.id, event.type, key, event.about, event.sources)
        for stream, event in covered_events(store.log, covered)
        if event.type != LOST and store.access.may("read", key := canonical(stream.project))
    ]
    entries = built_from(store, {(event.project, event.about) for event in events})
    nodes = store.records.located([entry for entry in entries if _goes(entry, covered)])
    copied = any(event.id in covered for event in _stray_events(store))
    return Plan(frozenset(covered), events, nodes, copied=copied)


def forget(store: Store, plan: Plan) -> None:
    """Once the `erase` events are committed, whoever next opens the store finishes the job if this is killed."""
    # Each project's `erase` names its own records, because a project's streams can travel alone.
    by_project: dict[str, set[str]] = defaultdict(set)
    for event in plan.events:
        by_project[event.project].update((event.id, *plan.records.intersection(event.sources)))
    if not all(store.access.may("write", project) for project in by_project):
        raise Forbidden("You may not write to this project.")
    if unlogged := plan.records.difference(*by_project.values()):
        by_project[next(iter(by_project), SHARED)] |= unlogged
    with store.writing():
        for path in plan.damaged:
            path.unlink(missing_ok=True)
        for name in {event.about.rpartition("/")[0] for event in plan.events if event.type in ITEM_TYPES}:
            if (state := SourceState(store.home, name)).folders.cache.exists():  # a clone holds the page too
                state.delete()
        store.silence_hooks()
        for project, records in by_project.items():
            drafts = [ERASURE.draft(new_id(), EraseData(tuple(page)), time=now()) for page in pages(sorted(records))]
            store.log.append(Stream(store.writer, project, "memory"), drafts, store.access.author)


def notes_holding(store: Store, match: str) -> list[Path]:
    """After an erasure: the person's own files in the vault that hold the text, such as conflict copies."""
    phrase = comparable(match)
    return [
        path
        for path in sorted(store.home.glob("vault/**/*.md"))
        if path.is_file() and phrase in comparable(_lenient(path))
    ]


def _events(store: Store, project: str | None) -> Iterator[Envelope]:
    """From the log itself, which also holds the duplicates and old revisions that no index shows."""
    projects = store.indexes.records.projects()
    for stream in store.log.streams():
        key = projects.canonical(stream.project)
        if project in (None, key) and store.access.may("read", key):
            yield from (event for event, _ in store.log.read(stream) if event.type not in (STUB, LOST, ERASE))


def _stray_events(store: Store) -> Iterator[Envelope]:
    for line in stray_lines(store.log):
        with suppress(ValueError):
            yield decode(line)


def _behind(store: Store, node_id: str) -> list[str]:
    """Evidence goes with the turn that it quotes, or the archive would still show it. An event's id will do too."""
    if not store.records.node(node_id) and store.records.event(node_id):
        return [node_id]
    node = find_node(store, node_id)
    if node.level in ("L1", "L2"):
        raise HardwonError(f"{node.id[:8]} is written from evidence. Forget that, which `mem show` lists.")
    details = node.details
    if document := store.records.event(details.get("event", "")):
        return [document.id, *document.sources[:1]]
    events = details.get("events") or [details.get("turn") or node.id]
    return [*events, *([node.id] if node.kind == "evidence" else [])]


def _of_transcript(store: Store, name: str) -> set[str]:
    """Its subagents and its turns too, so that a fork of it teaches nothing."""
    path, records = os.path.abspath(os.path.expanduser(name)), store.records
    known = records.events(TRANSCRIPT)
    keys = {e.about for e in known if path == e.data.path or name in (e.data.conversation, Path(e.data.path).name)}
    turns: set[str] = set()
    with suppress(OSError, HardwonError):
        reader = open_transcript(Path(path))
        turns = {turn.id for turn in reader.turns()}
        keys.add(reader.transcript.key)
    parents = {(e.data.agent, e.data.conversation) for e in known if e.about in keys and not e.data.subagent}
    keys |= {e.about for e in known if e.data.subagent and (e.data.agent, e.data.conversation) in parents}
    if not keys:
        raise NotFound(f'No transcript has the path, file name or conversation id "{name}". See `mem recent`.')
    return keys | turns | {event.id for event in records.events(TURN, about=keys)}


def _holding(store: Store, event: Envelope, phrase: str) -> list[str]:
    """With the source that it quotes. So a conversation whose folder, branch or file name holds the text goes whole."""
    data = msgspec.json.decode(event.data)
    if not any(phrase in comparable(text) for text in _texts([event.about, event.author, data])):
        return []
    elsewhere = event.type == "evidence" and isinstance(data, dict) and phrase not in comparable(str(data.get("text")))
    known = store.features().events.get(event.type)
    return [event.id, *event.sources[:1]] if known and known.quotes and not elsewhere else [event.id]


def _texts(value: Any) -> Iterator[str]:
    """The strings that came from a user, without ids and hardwon's own words."""
    if isinstance(value, str):
        if value not in _OUR_VALUES and not is_id(value):
            yield value
    elif isinstance(value, dict):
        yield from _texts([item for name, item in value.items() if name not in _OUR_FIELDS])
    elif isinstance(value, list):
        for item in value:
            yield from _texts(item)


def _lenient(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace").replace("\\n", " ")


def _goes(entry: Indexed, covered: set[str]) -> bool:
    node, details = entry.node, entry.node.details
    return not covered.isdisjoint(
        (node.id, entry.group, details.get("turn"), details.get("event"), *details.get("events", ()))
    )
