"""Cases (L0): a node for each distinct fix of a failure, and tables of a project's failures and traps."""

from collections.abc import Iterator, Sequence
from typing import Any

from hardwon.failures.events import CASE, EXPLANATION, FAILURE, FEEDBACK, HINT
from hardwon.failures.fix_text import case_text, shortened
from hardwon.failures.types import Cure, KnownFailure, KnownFix, Sighting
from hardwon.gate.events import CORRECTION
from hardwon.store.features import Fold, Gather
from hardwon.store.records import Records, Row, Table
from hardwon.types.events import Event
from hardwon.types.indexed import Indexed
from hardwon.types.nodes import Node
from hardwon.types.points import Point

NODE_TOKENS = 370
"""A hit's text is at most 1,500 characters."""
MOST_SIGHTINGS = 20_000
"""Of a project, the latest. It bounds the work of each write."""
SIGHTINGS = Table("sightings", Sighting)
FAILURES = Table("failures", KnownFailure)
TRAPS = Table("traps", Point)


def failures(records: Records, *, project: str | None = None, signature: str | None = None) -> list[KnownFailure]:
    """As `build` left them, in no order: without their projects' names and their sources' paths."""
    return records.rows(FAILURES, project=project, key=signature)


def digest(_: str, events: Sequence[Event[Any]]) -> Iterator[Row]:
    from hardwon.failures.sightings import sightings

    for seen in sightings(events):
        yield SIGHTINGS.row(seen.turn, seen, int("".join(filter(str.isdigit, seen.time))[:14] or 0))


def build(project: str, events: Sequence[Event[Any]]) -> Iterator[Indexed | Row]:
    from hardwon.failures.track_record import known_failures
    from hardwon.failures.traps import traps

    seen: list[Sighting] = [event.data for event in events if event.type == SIGHTINGS.name]
    verdicts = [event for event in events if event.type != SIGHTINGS.name]
    known = known_failures(project, seen, verdicts)
    yield from (FAILURES.row(failure.signature, failure, failure.conversations) for failure in known)
    yield from (TRAPS.row(trap.id, trap, -place) for place, trap in enumerate(traps(known)))
    cures = {cure.fix.id: (sighting, cure) for sighting in seen for cure in sighting.cures}
    corrections = {event.about: event.id for event in verdicts if event.type == CORRECTION.name}
    for failure in known:
        for rank, fix in enumerate(failure.cases):
            yield _entry(fix, *cures[fix.id], rank == 0 and not (fix.doubt or fix.harm), corrections.get(fix.id))


def _entry(fix: KnownFix, seen: Sighting, cure: Cure, served: bool, superseded_by: str | None) -> Indexed:
    details = {
        "signature": fix.signature,
        "served": served,
        "worked": fix.worked,
        "failed": fix.failed,
        "turn": seen.turn,
        "events": [fix.id, *fix.repeats],
    }
    node = Node(
        id=fix.id,
        level="L0",
        kind="case",
        project=fix.project,
        text=case_text(shortened(fix, NODE_TOKENS) or fix),
        source=fix.source,
        time=seen.time,
        agent=cure.agent,
        author=fix.author,
        details=details | ({"superseded_by": superseded_by} if superseded_by else {}),
    )
    steps = "\n".join(step.text for step in fix.steps)
    return Indexed(
        node,
        words=f"{cure.meaning}\n{fix.error}",
        context=f"{fix.command}\n{steps}",
        meaning=cure.meaning,
        group=seen.transcript,
    )


FOLDS = (
    Fold("sightings", (FAILURE, CASE, EXPLANATION, HINT), "about", digest, tables=(SIGHTINGS,)),
    Fold(
        "cases",
        (FEEDBACK, CORRECTION),
        "project",
        build,
        tables=(FAILURES, TRAPS),
        gathers=(Gather(SIGHTINGS, MOST_SIGHTINGS),),
    ),
)
