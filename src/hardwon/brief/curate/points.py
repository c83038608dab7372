"""The points that stand after a project's logged steps."""

from collections.abc import Sequence
from typing import Any

from hardwon.brief.curate.events import CURATION, POINT, CurationData, PointData, WrittenKind
from hardwon.brief.statements import Written
from hardwon.types.events import Event
from hardwon.types.points import Point

TYPES = (POINT, CURATION)
STANDING: dict[WrittenKind, str] = {
    "rule": "conventions",
    "decision": "decisions",
    "pitfall": "root-causes",
    "procedure": "procedures",
}


def written_points(events: Sequence[Event[Any]]) -> Written:
    """Pure. A point counts once a step has added it, so two stores that curated apart lose nothing in a merge."""
    logged = {event.id: point_of(event.id, event.data, event.time) for event in events if event.type == POINT.name}
    steps: list[CurationData] = [event.data for event in events if event.type == CURATION.name]
    removed = {point for step in steps for point in step.removed}
    seen: set[str] = set()
    for step in steps:
        seen.update(step.shown, step.passed_over)
        # What is left of an erased point's evidence is new again, or forgetting one sentence would lose the others.
        seen.difference_update(*(cites for id_, cites in step.added.items() if id_ not in logged))
    live = {id_: logged[id_] for step in steps for id_ in step.added if id_ in logged and id_ not in removed}
    brief = tuple(live.pop(id_) for id_ in (steps[-1].brief if steps else ()) if id_ in live)
    return Written(brief, tuple(live.values()), frozenset(seen))


def point_of(id_: str, data: PointData, time: str) -> Point:
    return Point(
        id_, data.kind, data.text, data.quotes, time, data.model, data.cites, data.applies, STANDING[data.kind]
    )
