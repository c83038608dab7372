"""What goes into one step: the points so far, the new candidates, and what the person has settled."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from msgspec import Struct

from hardwon.brief.curate.events import CURATION, POINT
from hardwon.brief.curate.points import written_points
from hardwon.brief.show import ranking
from hardwon.brief.statements import STATEMENTS, Statement
from hardwon.gate.events import PIN, NoteData
from hardwon.store.records import Records, pages
from hardwon.text.words import terms
from hardwon.types.events import Event
from hardwon.types.points import Point

MOST_NARROW = 30
"""Narrow points in one prompt. The others stay as they are."""


class CurationStep(Struct, frozen=True):
    candidates: Sequence[Statement]
    """The best first."""
    brief: Sequence[Point] = ()
    narrow: Sequence[Point] = ()
    """Those that have most in common with the candidates first."""
    pinned: frozenset[str] = frozenset()
    notes: Sequence[str] = ()
    """The person's notes, corrections and pinned sentences."""
    commands: Sequence[str] = ()
    """The brief's commands and traps."""
    dropped: Sequence[str] = ()

    @property
    def points(self) -> dict[str, Point]:
        return {point.id: point for point in (*self.brief, *self.narrow)}


def next_step(records: Records, project: str) -> CurationStep:
    """By the project's key. Without candidates, nothing is new."""
    ranked, written = ranking(records, project), written_points(logged(records, project))
    standing = {point.id for point in (*ranked.points, *ranked.narrow)}
    rejected = {id_ for point in ranked.dropped for id_ in point.cites}
    settled = [each for each in ranked.shortlist if each.pinned or each.role in ("note", "correction")]
    known = written.seen | rejected | {each.id for each in settled}
    # Relayed text is a script's, a web page's or another agent's. Nobody here vouches for it.
    candidates = [each for each in ranked.shortlist if each.id not in known and each.role != "relayed"]
    pins = {pin.about: pin.data.pinned for pin in records.events(PIN, project=project)}
    return CurationStep(
        candidates,
        [point for point in written.brief if point.id in standing],
        closest((point for point in written.narrow if point.id in standing), candidates),
        frozenset(id_ for id_, pinned in pins.items() if pinned),
        [each.text for each in settled],
        [point.text for point in ranked.points if point.kind in ("command", "trap")],
        [point.text for point in ranked.dropped],
    )


def logged(records: Records, project: str) -> list[Event[Any]]:
    """The points, and then the steps in their order."""
    return [*records.events(POINT, project=project), *records.events(CURATION, project=project)]


def closest(points: Iterable[Point], candidates: Sequence[Statement]) -> list[Point]:
    said = [terms(each.text) for each in candidates]

    def shared(point: Point) -> int:
        own = terms(point.text)
        return max((len(own & theirs) for theirs in said), default=0)

    return sorted(points, key=shared, reverse=True)


def statements_with(records: Records, ids: Collection[str]) -> dict[str, Statement]:
    """Those that have not been erased."""
    found = {each.id: each for page in pages(ids) for each in records.rows(STATEMENTS, key=page)}
    notes = (records.event(id_, NoteData) for id_ in ids if id_ not in found)
    # A person's note is told as it is and never cited, so these are the agent's.
    return found | {n.id: Statement(n.id, n.data.standing, n.data.text, n.time, "agent", 1.0) for n in notes if n}
