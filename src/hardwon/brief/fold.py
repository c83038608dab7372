"""A project's notes and commands (L0), each standing query's memory (L1) and its brief (L2).

It sees only the best of the project's evidence, and what the person's own events name, so a change costs the same
in a long history as in a short one.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import msgspec
from msgspec.structs import replace

from hardwon.brief import evidence
from hardwon.brief.commands import HABITS
from hardwon.brief.curate import points as curated
from hardwon.brief.habits import command_point, working_commands
from hardwon.brief.render import brief_text, bullets
from hardwon.brief.statements import GATED, RANKINGS, STATEMENTS, Ranking, Statement
from hardwon.brief.synthesis import Choices, Synthesis, synthesise
from hardwon.brief.vault import conversation_notes, memory_notes
from hardwon.failures.fold import TRAPS
from hardwon.gate.events import CORRECTION, DROP, NOTE, PIN, REGATE, STANDING, WRITTEN, NoteData, WrittenData
from hardwon.gate.standing import standing_queries
from hardwon.ids import brief_id, memory_id
from hardwon.store.events import PROJECT
from hardwon.store.features import Fold, Gather, Mark
from hardwon.store.records import Row
from hardwon.types.events import Event
from hardwon.types.gating import BRIEF, StandingQuery
from hardwon.types.indexed import Indexed
from hardwon.types.nodes import Node
from hardwon.types.points import Point

Events = Mapping[str, Sequence[Event[Any]]]
"""By type."""
PERSONAL = (NOTE, CORRECTION, PIN, DROP, STANDING)
TYPES = (*PERSONAL, PROJECT, REGATE, WRITTEN, *curated.TYPES)
WEIGHED, MOST_TRAPS = 600, 3
GATHERS = (Gather(STATEMENTS, WEIGHED), Gather(GATED, 1), Gather(HABITS, 400), Gather(TRAPS, MOST_TRAPS))


def build(project: str, events: Sequence[Event[Any]]) -> Iterator[Indexed | Row | Mark]:
    of: dict[str, list[Event[Any]]] = defaultdict(list)
    for event in events:
        of[event.type].append(event)
    queries, notes = standing_queries(of[STANDING.name]), [*of[NOTE.name], *of[CORRECTION.name]]
    found: dict[str, Statement] = {row.id: row.data for row in of[STATEMENTS.name]} | {n.id: _noted(n) for n in notes}
    choices = _choices(of, found)
    hidden = _hidden(of, queries, choices)
    statements = [replace(s, pinned=s.id in choices.pinned) for s in found.values() if s.id not in hidden]
    commands = working_commands(project, of[HABITS.name], choices.pinned)
    traps = [replace(row.data, standing="root-causes") for row in of[TRAPS.name]]
    observed = [command_point(entry.node) for entry in commands] + traps
    written = curated.written_points([event for event in events if any(event.type == t.name for t in curated.TYPES)])
    synthesis = synthesise(statements, queries, observed, written, choices)
    replaced = synthesis.superseded | dict(choices.corrected)

    def marks(id_: str) -> dict[str, Any]:
        said = {"pinned": id_ in choices.pinned, "dropped": id_ in choices.dropped, "superseded_by": replaced.get(id_)}
        return {name: value for name, value in said.items() if value}

    ranking = synthesis.ranking
    modelled = [point for point in (*ranking.points, *ranking.narrow, *ranking.dropped) if point.written_by]
    own = [_note(event) for event in notes if event.project == project] + commands
    for entry in own + [_written(project, point) for point in modelled]:
        yield replace(entry, node=replace(entry.node, details=entry.node.details | marks(entry.node.id)))
    yield from (Mark(id_, hidden=True) for id_ in hidden)
    yield from (Mark(row.id, marks(row.id)) for row in of[STATEMENTS.name] if row.id not in hidden and marks(row.id))
    yield from _levels(project, queries, synthesis, _rewritten(of, replaced, {s.id for s in statements}))


def _noted(event: Event[NoteData]) -> Statement:
    role = "agent" if event.data.by_agent else "note" if event.type == NOTE.name else "correction"
    said = (event.id, event.data.standing, event.data.text, event.time)
    return Statement(*said, role, 1.0, author=event.author, worth=1.0, use="note", writer=event.writer)


def _choices(of: Events, statements: Mapping[str, Statement]) -> Choices:
    """The latest verdict counts, and one's own before a colleague's. Nobody corrects another person's words away."""

    def latest(events: Sequence[Event[Any]]) -> dict[str, Event[Any]]:
        return {event.about: event for event in sorted(events, key=lambda event: not event.author)}

    authors = {id_: statement.author for id_, statement in statements.items() if statement.by_person}
    # What a server has learnt by itself has no author, and is for its signed-in users to tend.
    served = {(id_, statement.writer) for id_, statement in statements.items() if not statement.author}
    corrections = [
        e
        for e in of[CORRECTION.name]
        if e.author in ("", authors.get(e.about, e.author)) or (e.about, e.writer) in served
    ]
    drops = [e for e in of[DROP.name] if not e.author or authors.get(e.about) != "" or (e.about, e.writer) in served]
    own = {(event.about, event.author): event.id for event in corrections}
    corrected = {e.id: own[e.about, e.author] for e in corrections if own[e.about, e.author] != e.id}
    dropped = {id_: event.time for id_, event in latest(drops).items() if event.data.dropped}
    pinned = frozenset(id_ for id_, event in latest(of[PIN.name]).items() if event.data.pinned and id_ not in dropped)
    return Choices(pinned, dropped, corrected | {id_: event.id for id_, event in latest(corrections).items()})


def _hidden(of: Events, queries: Sequence[StandingQuery], choices: Choices) -> set[str]:
    """What a later gate turned down, and what answers a standing query that was removed."""
    asked = {query.id for query in queries}
    kept = {(regate.about, name): regate.data.keep for regate in of[REGATE.name] for name in regate.data.standing}
    return {
        id_
        for row in of[GATED.name]
        for id_, standing in row.data.evidence.items()
        if standing not in asked or (id_ not in kept.get((row.id, standing), (id_,)) and id_ not in choices.pinned)
    }


def _rewritten(of: Events, replaced: Mapping[str, str], citable: set[str]) -> dict[str, WrittenData]:
    """What `mem regate llm` wrote. It gives way as soon as there is something that it did not see."""
    times = [event.time for type_ in (*PERSONAL, REGATE) for event in of[type_.name]]
    latest = max(times + [row.data.time for row in of[GATED.name]], default="")
    current = [
        e for e in of[WRITTEN.name] if e.time >= latest and e.data.text and replaced.keys().isdisjoint(e.sources)
    ]
    return {
        event.about: replace(event.data, parents=parents)
        for event in current
        if (parents := tuple(p for p in event.data.parents if event.about == BRIEF or p in citable))
    }


def _levels(
    project: str, queries: Sequence[StandingQuery], synthesis: Synthesis, rewritten: Mapping[str, WrittenData]
) -> Iterator[Indexed | Row]:
    ranking, times = synthesis.ranking, {}
    for query in queries:
        points, text = synthesis.memories.get(query.id, []), rewritten.get(query.id)
        if points or text:
            parents = text.parents if text else tuple(dict.fromkeys(id_ for point in points for id_ in point.cites))
            time = times[query.id] = max((point.time for point in points), default="")
            node = Node(id=memory_id(project, query.id), level="L1", kind="memory", project=project, text="", time=time)
            node = replace(node, text=text.text if text else bullets(points), parents=parents, standing=query.id)
            yield Indexed(replace(node, details={"question": query.question}))
    text, cited = brief_text(ranking.points), {point.standing for point in ranking.points}
    if (model := rewritten.get(BRIEF)) and not times.keys().isdisjoint(model.parents):
        lines = (line[2:] for line in model.text.splitlines() if line.startswith("- "))
        points = tuple(Point(brief_id(project), "decision", line, written_by=model.model) for line in lines)
        text, cited, ranking = model.text, set(model.parents), replace(ranking, points=points)
    if text:
        parents = tuple(memory_id(project, standing) for standing in times if standing in cited)
        node = Node(id=brief_id(project), level="L2", kind=BRIEF, project=project, text=text, parents=parents)
        yield Indexed(replace(node, time=max(times.values())))
    if ranking != Ranking():
        yield RANKINGS.row("", ranking)


def _note(event: Event[NoteData]) -> Indexed:
    text, corrects = event.data.text, {"corrects": event.about} if event.type == CORRECTION.name else {}
    node = Node(id=event.id, level="L0", kind="note", project=event.project, text=text, time=event.time)
    details = {"role": _noted(event).role} | corrects
    return Indexed(
        replace(node, standing=event.data.standing, author=event.author, details=details), text, meaning=text
    )


def _written(project: str, point: Point) -> Indexed:
    details = {"written_by": point.written_by, "quotes": point.quotes, "applies": msgspec.to_builtins(point.applies)}
    node = Node(id=point.id, level="L1", kind="point", project=project, text=point.text, parents=point.cites)
    node = replace(node, time=point.time, standing=point.standing, details=details)
    return Indexed(node, point.text, " ".join(point.applies.subjects), point.text)


FOLDS = (
    Fold(
        "evidence",
        evidence.TYPES,
        "about",
        evidence.build,
        tables=(STATEMENTS, GATED, HABITS),
        part_notes=conversation_notes,
    ),
    Fold("memory", TYPES, "project", build, memory_notes, (RANKINGS,), PERSONAL, GATHERS),
)
