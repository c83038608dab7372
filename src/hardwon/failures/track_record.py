"""Track records: from a project's sightings and feedback to its known fixes, the best first."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from msgspec.structs import replace

from hardwon.failures.types import STOPPED, Cure, Feedback, KnownFailure, KnownFix, Sighting
from hardwon.text.plain import clip, one_line
from hardwon.types.events import Event

FADING = 0.6
"""What each later outcome leaves of the earlier ones' weight: two failures in a row sink a fix of any age."""
UNSURE = "it was seen in one conversation only, and may not be what helped"


@dataclass(eq=False)
class _Record:
    """One fix of one failure."""

    first: Cure
    essence: frozenset[str]
    doubt: str
    likely: bool = False
    explanation: str = ""
    correction: str = ""
    check: str = ""
    passed: bool = False
    transcripts: set[str] = field(default_factory=set)
    repeats: list[str] = field(default_factory=list)
    outcomes: list[tuple[str, bool]] = field(default_factory=list)

    @property
    def standing(self) -> float:
        standing = 0.0
        for _, worked in sorted(self.outcomes):
            standing = standing * FADING + (1 if worked else -1)
        return standing

    def was_tried(self, seen: Sighting) -> bool:
        """Were its steps taken before this occurrence, or is the command that failed the corrected one?"""
        if self.essence and self.essence.issubset(seen.tried):
            return True
        if not self.first.fix.wrong:
            return False
        typed = f" {one_line(seen.command)} "
        added = [word for word in self.essence if word[0] == "+"]
        return bool(added) and all((f" {word[1:]} " in typed) == (word[0] == "+") for word in self.essence)


def known_failures(project: str, seen: Iterable[Sighting], verdicts: Iterable[Event[Any]] = ()) -> list[KnownFailure]:
    """`verdicts` are the feedback and the corrections, in time order."""
    histories: dict[str, list[Sighting]] = defaultdict(list)
    for sighting in sorted(seen, key=lambda one: (one.time, one.turn, one.transcript)):
        histories[sighting.signature].append(sighting)
    about_case: dict[str, list[Event[Any]]] = defaultdict(list)
    for event in verdicts:
        about_case[event.about].append(event)
    return [_known(project, history, about_case) for _, history in sorted(histories.items())]


def _known(project: str, history: Sequence[Sighting], verdicts: Mapping[str, list[Event[Any]]]) -> KnownFailure:
    records: list[_Record] = []
    told: dict[str, _Record] = {}  # by transcript, until it is seen what came of the hint
    counts = Counter[str]()
    for seen in history:
        for record in records:
            if record.was_tried(seen):
                record.outcomes.append((seen.time, False))
                if told.get(seen.transcript) is record:
                    del told[seen.transcript]
                    counts["taken"] += 1
        if hinted := next((one for one in records if one.first.fix.id.startswith(seen.hinted)), None):
            counts["hints"] += 1
            told[seen.transcript] = hinted
        for cure in seen.cures:
            record = _credit(records, cure, seen.transcript, verdicts.get(cure.fix.id, ()))
            if told.get(seen.transcript) is record:
                del told[seen.transcript]
                counts.update(taken=1, helped=int(cure.fix.passed))
    latest_first = sorted(records, key=lambda record: (max(record.outcomes), record.first.fix.id), reverse=True)
    ranked = sorted(
        latest_first,
        key=lambda one: (bool(_doubt(one)), bool(one.first.fix.harm), not one.check, -one.standing, not one.passed),
    )
    return KnownFailure(
        signature=history[-1].signature,
        project=project,
        error=history[-1].error,
        command=history[-1].command,
        seen=len({seen.turn for seen in history}),
        conversations=len({seen.transcript for seen in history}),
        time=history[-1].time,
        cases=tuple(map(_fix, ranked)),
        seconds=sum(max((cure.seconds for cure in seen.cures), default=0) for seen in history),
        hints=counts["hints"],
        taken=counts["taken"],
        helped=counts["helped"],
    )


def _credit(records: list[_Record], cure: Cure, transcript: str, verdicts: Iterable[Event[Any]]) -> _Record:
    """Count a case for the fix that it repeats, perhaps among other steps, or start a record for it."""
    fix, steps = cure.fix, frozenset(cure.essence)
    same = (one for one in records if one.essence == steps or (one.likely and not one.doubt and one.essence < steps))
    record = next((one for one in same if one.first.fix.needs == fix.needs or not one.first.fix.needs), None)
    if record is None:
        records.append(record := _Record(cure, steps, fix.doubt))
    else:
        record.repeats.append(fix.id)
    record.repeats += fix.repeats
    record.transcripts.add(transcript)
    record.outcomes.append((fix.time, True))
    record.doubt = record.doubt and fix.doubt
    record.likely = record.likely or cure.likely or len(record.transcripts) > 1
    record.check = record.check or fix.check
    record.passed = record.passed or fix.passed
    record.explanation = record.explanation or (fix.explanation if record.essence == steps else "")
    for verdict in verdicts:
        if isinstance(verdict.data, Feedback):
            record.outcomes.append((verdict.time, verdict.data.worked))
            if verdict.data.worked:
                record.doubt, record.likely = "", True
        else:
            record.correction = f'it was corrected: "{clip(one_line(verdict.data.text), 300)}"'
    return record


def _doubt(record: _Record) -> str:
    return record.correction or (STOPPED if record.standing <= 0 else record.doubt or ("" if record.likely else UNSURE))


def _fix(record: _Record) -> KnownFix:
    times = [time for time, worked in record.outcomes if worked]
    return replace(
        record.first.fix,
        check=record.check,
        passed=record.passed,
        explanation=record.explanation,
        worked=len(times),
        failed=len(record.outcomes) - len(times),
        time=max(times),
        doubt=_doubt(record),
        reusable=record.first.fix.reusable or len(record.transcripts) > 1,
        repeats=tuple(record.repeats),
    )
