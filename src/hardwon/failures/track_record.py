"""Track records: from a project's failures, cases and feedback to its known fixes, the best first."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from msgspec.structs import replace

from hardwon import signature
from hardwon.failures.harm import harm_of_step
from hardwon.failures.mining.purposes import Purpose, purpose_of
from hardwon.failures.mining.runs import error_of
from hardwon.failures.types import Case, Explanation, Failure, Feedback, KnownFailure, KnownFix, Step, Symptom
from hardwon.gate.events import NoteData
from hardwon.text.plain import clip, one_line
from hardwon.text.shell import jobs_of
from hardwon.types.events import Event
from hardwon.types.nodes import Source

FADING = 0.6
"""What each later outcome leaves of the earlier ones' weight: two failures in a row sink a fix of any age."""
SUNK = "it has stopped working"


@dataclass
class _Record:
    """One fix of one failure."""

    first: Event[Case]
    essence: frozenset[str]
    doubt: str
    explanation: str = ""
    correction: str = ""
    passed: bool = False
    repeats: list[str] = field(default_factory=list)
    outcomes: list[tuple[str, bool]] = field(default_factory=list)

    @property
    def standing(self) -> float:
        standing = 0.0
        for _, worked in sorted(self.outcomes):
            standing = standing * FADING + (1 if worked else -1)
        return standing


def known_failures(events: Sequence[Event[Any]]) -> list[KnownFailure]:
    """`events` are one project's, in time order."""
    refuted = {case for event in events if isinstance(event.data, Failure) for case in event.data.refutes}
    sightings: dict[str, list[Event[Any]]] = defaultdict(list)
    about_case: dict[str, list[Event[Any]]] = defaultdict(list)
    for event in events:
        data = event.data
        if isinstance(data, Explanation | Feedback | NoteData):
            about_case[data.case if isinstance(data, Explanation) else event.about].append(event)
        elif event.id not in refuted and (symptom := _signed_today(data.symptom)):
            sightings[symptom.signature].append(replace(event, data=replace(data, symptom=symptom)))
    return [_known(history, about_case) for _, history in sorted(sightings.items())]


def essence(steps: Iterable[Step]) -> frozenset[str]:
    """What makes two fixes the same: the lines that they add to each file, and the jobs that do something."""
    parts: set[str] = set()
    for step in steps:
        if step.kind == "edit":
            path, *lines = step.text.split("\n")
            changed = [line for line in lines if line.startswith("+")] or lines
            parts.add(one_line(" ".join([re.split(r"[/\\]", path)[-1], *changed])))
        else:
            jobs = [job for job in jobs_of(step.text) if not job.piped]
            doing = [job for job in jobs if purpose_of(job) in (Purpose.CHANGE, Purpose.FORMAT)]
            doing = doing or [job for job in jobs if purpose_of(job) is not Purpose.LOOK]
            parts.update(" ".join((*job.setting, job.text, job.script)) for job in doing)
    return frozenset(parts)


def _signed_today(symptom: Symptom) -> Symptom | None:
    if symptom.signer == signature.VERSION:
        return symptom
    # It is known to have failed, even if a pipe hid that.
    signed = signature.sign(symptom.excerpt, symptom.command, symptom.exit_code or 1, suspects=False)
    if signed.signature is None or signed.vague:
        return None
    return replace(symptom, signature=signed.signature, error=error_of(signed), signer=signature.VERSION)


def _known(history: Sequence[Event[Any]], about_case: dict[str, list[Event[Any]]]) -> KnownFailure:
    records: list[_Record] = []
    for event in history:
        if isinstance(event.data, Case):
            _credit(records, event, about_case[event.id])
        elif event.data.tried:
            tried = essence(event.data.tried)
            for record in records:
                if record.essence <= tried:
                    record.outcomes.append((event.time, False))
    latest_first = sorted(records, key=lambda record: (max(record.outcomes), record.first.id), reverse=True)
    ranked = sorted(latest_first, key=lambda record: (bool(_doubt(record)), -record.standing, not record.passed))
    symptom = history[-1].data.symptom
    return KnownFailure(
        signature=symptom.signature,
        project=history[-1].project,
        error=symptom.error,
        command=symptom.command,
        seen=len({event.sources[:1] for event in history}),
        conversations=len({event.about for event in history}),
        time=history[-1].time,
        cases=tuple(map(_fix, ranked)),
    )


def _credit(records: list[_Record], event: Event[Case], later: Iterable[Event[Any]]) -> None:
    """Count a case for the fix that it repeats, perhaps among other steps, or start a record for it."""
    case, steps = event.data, essence(event.data.steps)
    record = next(
        (known for known in records if known.essence == steps or (not known.doubt and known.essence < steps)), None
    )
    if record is None:
        records.append(record := _Record(event, steps, case.doubt))
    else:
        record.repeats.append(event.id)
    record.outcomes.append((event.time, True))
    record.doubt = record.doubt and case.doubt
    record.passed = record.passed or case.passed
    said = [case.diagnosis]
    for remark in later:
        if isinstance(remark.data, Explanation):
            said.append(remark.data.text)
        elif isinstance(remark.data, NoteData):
            record.correction = f'it was corrected: "{clip(one_line(remark.data.text), 300)}"'
        else:
            record.outcomes.append((remark.time, remark.data.worked))
            record.doubt = "" if remark.data.worked else record.doubt
    if record.essence == steps:
        record.explanation = record.explanation or " ".join(filter(None, dict.fromkeys(said)))


def _doubt(record: _Record) -> str:
    return record.correction or (SUNK if record.standing <= 0 else record.doubt)


def _fix(record: _Record) -> KnownFix:
    case, times = record.first.data, [time for time, worked in record.outcomes if worked]
    return KnownFix(
        id=record.first.id,
        signature=case.symptom.signature,
        error=case.symptom.error,
        command=case.symptom.command,
        steps=case.steps,
        check=case.check,
        passed=record.passed,
        explanation=record.explanation,
        worked=len(times),
        failed=len(record.outcomes) - len(times),
        time=max(times),
        doubt=_doubt(record),
        harm=next(filter(None, (harm_of_step(step.kind, step.text) for step in case.steps)), ""),
        project=record.first.project,
        author=record.first.author,
        source=Source("", case.line),
        repeats=tuple(record.repeats),
    )
