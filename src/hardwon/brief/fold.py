"""Evidence and notes (L0), and from them each standing query's memory (L1) and the project's brief (L2)."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec
from msgspec.structs import replace

from hardwon.brief.applies import applies_to
from hardwon.brief.statements import RANKINGS, SHORTLIST_SIZE, Digest, Ranking, Statement
from hardwon.brief.synthesis import synthesise
from hardwon.brief.vault import memory_notes
from hardwon.gate.events import (
    CORRECTION,
    EVIDENCE,
    NOTE,
    PIN,
    REGATE,
    STANDING,
    WRITTEN,
    EvidenceData,
    NoteData,
    RegateData,
    WrittenData,
)
from hardwon.gate.standing import standing_queries
from hardwon.ids import brief_id, memory_id
from hardwon.store.features import Fold
from hardwon.store.records import Row
from hardwon.types.events import SHARED, Event
from hardwon.types.gating import BRIEF, StandingQuery
from hardwon.types.indexed import Indexed
from hardwon.types.nodes import Node, Source
from hardwon.types.points import Kind, Point

TYPES = (EVIDENCE, REGATE, NOTE, CORRECTION, PIN, STANDING, WRITTEN)
KINDS: dict[str, Kind] = {"conventions": "rule", "root-causes": "pitfall", "procedures": "procedure"}


def build(project: str, events: Sequence[Event[Any]]) -> Iterator[Indexed | Row]:
    if project == SHARED:
        return
    of: dict[str, list[Event[Any]]] = defaultdict(list)
    for event in events:
        of[event.type].append(event)
    queries = standing_queries(of["standing"])
    pinned = {pin.about: pin.data.pinned for pin in of["pin"]}
    corrected = {correction.about: correction.id for correction in of["correction"]}
    overruled = {older.id: corrected[older.about] for older in of["correction"] if corrected[older.about] != older.id}
    found = [*_counting(of["evidence"], of["regate"], queries, pinned), *of["note"], *of["correction"]]
    statements = {event.id: _statement(event, pinned.get(event.id, False)) for event in found}
    replaced = overruled | corrected
    synthesis = synthesise([s for s in statements.values() if s.id not in replaced], queries)
    replaced = synthesis.superseded | replaced
    for event in found:
        yield _evidence(event, statements[event.id], replaced.get(event.id))

    times = {event.id: event.time for event in found}
    latest = max((event.time for event in [*found, *of["pin"], *of["regate"], *of["standing"]]), default="")
    written = {
        event.about: event.data
        for event in of["written"]
        # What a model wrote gives way as soon as there is something that it did not see.
        if event.time >= latest and replaced.keys().isdisjoint(event.sources)
    }
    memories = {q.id: _chosen(written.get(q.id), synthesis.memories.get(q.id), statements) for q in queries}
    memories = {standing: digest for standing, digest in memories.items() if digest}
    for query in queries:
        if digest := memories.get(query.id):
            time = max(times[parent] for parent in digest.parents)
            node = Node(id=memory_id(project, query.id), level="L1", kind="memory", project=project, text=digest.text)
            details = {"question": query.question}
            yield Indexed(replace(node, parents=digest.parents, time=time, standing=query.id, details=details))
    if brief := _chosen(written.get(BRIEF), synthesis.brief, memories):
        parents = tuple(memory_id(project, standing) for standing in brief.parents)
        node = Node(id=brief_id(project), level="L2", kind=BRIEF, project=project, text=brief.text, parents=parents)
        yield Indexed(replace(node, time=max(times.values())))
    live = sorted((s for s in statements.values() if s.id not in replaced), key=lambda s: (-s.curated, -s.score))
    points = (_point(s) for s in live if s.text in synthesis.brief.text)
    yield RANKINGS.row("", Ranking(tuple(points), shortlist=tuple(live[:SHORTLIST_SIZE])))


def _point(s: Statement) -> Point:
    kind = KINDS.get(s.standing, "decision")
    return Point(s.id, kind, s.text, (s.text,), s.time, "", (s.id,), applies_to(s.text), s.standing)


def _counting(
    evidence: Sequence[Event[EvidenceData]],
    regates: Sequence[Event[RegateData]],
    queries: Sequence[StandingQuery],
    pinned: dict[str, bool],
) -> Iterator[Event[EvidenceData]]:
    """Without what a later gate turned down, or what answers a standing query that was removed."""
    asked = {query.id for query in queries}
    kept = {(regate.about, standing): regate.data.keep for regate in regates for standing in regate.data.standing}
    for event in evidence:
        stands = event.id in kept.get((event.data.chunk, event.data.standing), (event.id,))
        if event.data.standing in asked and (stands or pinned.get(event.id)):
            yield event


def _statement(event: Event[EvidenceData | NoteData], pinned: bool) -> Statement:
    data, time = event.data, event.time
    if isinstance(data, EvidenceData):
        role, score, context = data.role, data.score, data.context
        time = time or f"0000-00-00T{data.line:09}"  # a chat file may have no times, but its lines have an order
    else:
        role, score, context = "agent" if data.by_agent else event.type, 1.0, ""
    return Statement(event.id, data.standing, data.text, time, role, score, context, pinned, event.author)  # type: ignore[arg-type]


def _evidence(event: Event[EvidenceData | NoteData], statement: Statement, superseded_by: str | None) -> Indexed:
    data, text = event.data, f"{statement.context}\n{statement.text}".strip()
    marks = {"role": statement.role, "pinned": statement.pinned, "superseded_by": superseded_by}
    node = Node(
        id=event.id,
        level="L0",
        kind="note",
        project=event.project,
        text=text,
        time=event.time,
        standing=data.standing,
        author=event.author,
        details={name: value for name, value in marks.items() if value},
    )
    if isinstance(data, NoteData):
        corrects = {"corrects": event.about} if event.type == "correction" else {}
        return Indexed(replace(node, details=node.details | corrects), text, meaning=text)
    span = {"turn": event.sources[0] if event.sources else "", "start": data.start, "end": data.end}
    details = node.details | span | msgspec.to_builtins(data.place)
    node = replace(node, kind="evidence", source=Source("", data.line), agent=data.agent, details=details)
    return Indexed(node, text, meaning=text, group=event.about)


def _chosen(written: WrittenData | None, derived: Digest | None, citable: dict[str, Any]) -> Digest | None:
    """A model's text if there is one that cites something which exists, else the derived one."""
    for candidate in (written, derived):
        if candidate and candidate.text and (parents := tuple(p for p in candidate.parents if p in citable)):
            return Digest(candidate.text, parents)
    return None


FOLDS = (Fold("memory", TYPES, "project", build, memory_notes, (RANKINGS,), shared_types=(STANDING,)),)
