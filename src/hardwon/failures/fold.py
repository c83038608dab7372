"""Cases (L0): a node for each distinct fix of a failure, and a table of a project's failures by signature."""

from collections.abc import Iterator, Sequence
from typing import Any

from hardwon.failures.events import CASE, EXPLANATION, FAILURE, FEEDBACK
from hardwon.failures.fix_text import case_text, shortened
from hardwon.failures.types import Case, KnownFailure, KnownFix
from hardwon.gate.events import CORRECTION
from hardwon.store.features import Fold
from hardwon.store.records import Records, Row, Table
from hardwon.types.events import Event
from hardwon.types.indexed import Indexed
from hardwon.types.nodes import Node
from hardwon.types.points import Point

NODE_TOKENS = 370
"""A hit's text is at most 1,500 characters."""
TYPES = (FAILURE, CASE, EXPLANATION, FEEDBACK, CORRECTION)
FAILURES = Table("failures", KnownFailure)
TRAPS = Table("traps", Point)


def failures(records: Records, *, project: str | None = None, signature: str | None = None) -> list[KnownFailure]:
    """As `build` left them, in no order: without their projects' names and their sources' paths."""
    return records.rows(FAILURES, project=project, key=signature)


def build(project: str, events: Sequence[Event[Any]]) -> Iterator[Indexed | Row]:
    from hardwon.failures.track_record import known_failures
    from hardwon.failures.traps import traps

    known = known_failures(events)
    yield from (FAILURES.row(failure.signature, failure) for failure in known)
    yield from (TRAPS.row(trap.id, trap, -place) for place, trap in enumerate(traps(known)))
    cases = {event.id: event for event in events if event.type == "case"}
    corrections = {event.about: event.id for event in events if event.type == "correction"}
    for failure in known:
        for rank, fix in enumerate(failure.cases):
            yield _entry(fix, cases[fix.id], rank == 0 and not fix.doubt, corrections.get(fix.id))


def _entry(fix: KnownFix, event: Event[Case], served: bool, superseded_by: str | None) -> Indexed:
    from hardwon.failures.symptoms import describe_fix

    details = {
        "signature": fix.signature,
        "served": served,
        "worked": fix.worked,
        "failed": fix.failed,
        "turn": event.sources[0] if event.sources else "",
        "events": [fix.id, *fix.repeats],
    }
    node = Node(
        id=fix.id,
        level="L0",
        kind="case",
        project=event.project,
        text=case_text(shortened(fix, NODE_TOKENS) or fix),
        source=fix.source,
        time=event.time,
        agent=event.data.agent,
        author=event.author,
        details=details | ({"superseded_by": superseded_by} if superseded_by else {}),
    )
    symptom = describe_fix(fix)
    steps = "\n".join(step.text for step in fix.steps)
    return Indexed(
        node, words=f"{symptom}\n{fix.error}", context=f"{fix.command}\n{steps}", meaning=symptom, group=event.about
    )


FOLDS = (Fold("cases", TYPES, "project", build, tables=(FAILURES, TRAPS)),)
