"""A transcript's failures, digested once, so that the fold over a whole project only has to count.

Everything costly happens here: signing old excerpts again, reading commands, and the rules about harm and scope.
They run on the stored events, so they hold for the cases of every release.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from hardwon import signature
from hardwon.failures.abridge import names_in
from hardwon.failures.fit import needs, places_in
from hardwon.failures.harm import harm_in, harm_of, harm_of_step
from hardwon.failures.mining.purposes import Purpose, purpose_of
from hardwon.failures.mining.runs import error_of
from hardwon.failures.mining.steps import is_edit
from hardwon.failures.symptoms import describe_fix
from hardwon.failures.types import (
    LIKELY,
    Case,
    Cure,
    Explanation,
    Failure,
    HintGiven,
    KnownFix,
    Sighting,
    Step,
    Symptom,
)
from hardwon.text.plain import one_line
from hardwon.text.shell import jobs_of
from hardwon.types.events import Event
from hardwon.types.nodes import Source

UNLINKED = "a harmful step that has no link to the error ran too, and is left out"
MOST_FILES = 3
_SETTINGS = re.compile(r"\.(?:toml|ya?ml|json|ini|cfg|conf|txt|lock|mod|gradle|xml|env)$|(?:^|/)\.?\w+$|\.config\.")
_FILE = re.compile(r"([\w.+-]*\w\.[a-zA-Z]\w{0,5})(?:[:(]\d|\", line|::)")


def sightings(events: Sequence[Event[Any]]) -> Iterator[Sighting]:
    """One for each turn that failed. `events` are one transcript's."""
    refuted = {case for event in events if isinstance(event.data, Failure) for case in event.data.refutes}
    by_turn: dict[str, list[Event[Any]]] = defaultdict(list)
    explained, hints = {}, []
    for event in events:
        if isinstance(event.data, Explanation):
            explained[event.data.case] = event.data.text
        elif isinstance(event.data, HintGiven):
            hints.append(event.data)
        elif event.id not in refuted:
            by_turn[event.sources[0] if event.sources else event.id].append(event)
    hinted = _hinted(hints, {turn: found[0].data for turn, found in by_turn.items()})
    for turn, found in by_turn.items():
        if (symptom := _signed_today(found[0].data.symptom)) is None:
            continue
        cases = [event for event in found if isinstance(event.data, Case)]
        cases.sort(key=_merit)
        lesser = tuple(event.id for event in cases[:-1])
        cures = (_cure(event, symptom, explained.get(event.id, ""), lesser) for event in cases[-1:])
        tried = [step for event in found if isinstance(event.data, Failure) for step in event.data.tried]
        yield Sighting(
            turn=turn,
            transcript=found[0].about,
            time=found[0].time,
            signature=symptom.signature,
            error=symptom.error,
            command=symptom.command,
            tried=essence(tried),
            hinted=tuple(hinted.get(turn, ())),
            cures=tuple(filter(None, cures)),
        )


def _merit(event: Event[Case]) -> tuple[bool, bool, bool, float]:
    """A later run can give a better case for the same failure."""
    return event.data.chance >= LIKELY, event.data.passed, bool(event.data.check), event.data.chance


def _hinted(hints: Iterable[HintGiven], failures: Mapping[str, Failure | Case]) -> dict[str, list[str]]:
    """Agents record a hint before or after its failure. So it goes to the nearest occurrence of each signature."""
    hinted = defaultdict(list)
    for hint in hints:
        furthest_first = sorted(failures, key=lambda turn: -abs(failures[turn].line - hint.line))
        for turn in {failures[turn].symptom.signature: turn for turn in furthest_first}.values():
            hinted[turn].append(hint.case)
    return hinted


def essence(steps: Iterable[Step]) -> tuple[str, ...]:
    """What makes two fixes the same: the lines that they add to each file, and the jobs that do something."""
    parts: set[str] = set()
    for step in steps:
        if step.kind == "edit":
            path, *lines = step.text.split("\n")
            changed = [line for line in lines if line.startswith("+")] or lines
            parts.add(one_line(" ".join([_last_name(path), *changed])))
        else:
            jobs = [job for job in jobs_of(step.text) if not job.piped]
            doing = [job for job in jobs if purpose_of(job) in (Purpose.CHANGE, Purpose.FORMAT)]
            doing = doing or [job for job in jobs if purpose_of(job) is not Purpose.LOOK] or jobs
            parts.update(one_line(" ".join((*job.setting, job.text, job.script))) for job in doing)
    return tuple(sorted(parts))


def _signed_today(symptom: Symptom) -> Symptom | None:
    if symptom.signer == signature.VERSION:
        return symptom
    # It is known to have failed, even if a pipe hid that.
    signed = signature.sign(symptom.excerpt, "", symptom.exit_code or 1, suspects=False)
    if signed.signature is None or signed.vague:
        return None
    return replace(symptom, signature=signed.signature, error=error_of(signed), signer=signature.VERSION)


def _cure(event: Event[Case], symptom: Symptom, explanation: str, lesser: tuple[str, ...]) -> Cure | None:
    case = event.data
    harms = {step: harm_of_step(step.kind, step.text) for step in case.steps}
    steps = tuple(step for step in case.steps if not harms[step] or _is_linked(step, symptom))
    if not steps:
        return None
    checks = [] if case.check == symptom.command else [harm_of(case.check)]
    harm = next(filter(None, [*map(harms.get, steps), *checks]), "")
    commands = [step.text for step in steps if step.kind == "command"]
    reusable = not all(map(is_edit, steps)) if case.reusable is None else case.reusable
    reusable = reusable or all(step.kind == "edit" and _SETTINGS.search(_path(step)) for step in steps)
    places = places_in(symptom.command) if harm or any(map(places_in, commands)) else None
    said = [text for text in dict.fromkeys((case.diagnosis, explanation)) if text and (harm or not harm_in(text))]
    fix = KnownFix(
        id=event.id,
        signature=symptom.signature,
        error=symptom.error,
        command=symptom.command,
        steps=steps,
        check=case.check,
        passed=case.passed,
        explanation=" ".join(said),
        time=event.time,
        doubt=case.doubt or (UNLINKED if len(steps) < len(case.steps) else ""),
        wrong=case.wrong,
        reusable=reusable,
        harm=harm,
        needs=needs(places, _marks(case, symptom, steps, reusable)),
        project=event.project,
        author=event.author,
        source=Source("", case.line),
        repeats=lesser,
    )
    return Cure(
        fix, case.difference or essence(steps), case.chance >= LIKELY, describe_fix(fix), case.agent, case.seconds
    )


def _is_linked(step: Step, symptom: Symptom) -> bool:
    """Does a harmful step act on something that the failure names, or with the tool that failed?"""
    known = names_in(f"{symptom.excerpt}\n{re.sub(r'[/.]', ' ', symptom.command)}")
    if step.kind == "edit":
        return bool(known & names_in(step.text.replace(_path(step), _last_name(_path(step)))))
    tools = {job.tool for job in jobs_of(symptom.command) if purpose_of(job) not in (Purpose.LOOK, Purpose.PREPARE)}
    jobs = jobs_of(step.text)
    harmful = [job for job in jobs if harm_of(job.typed)] or jobs
    subjects = (_last_name(word) for job in harmful for word in job.arguments if word[:1] != "-")
    return any(job.tool in tools for job in harmful) or bool(known & names_in(" ".join(subjects)))


def _marks(case: Case, symptom: Symptom, steps: Sequence[Step], reusable: bool) -> list[str]:
    """Texts of which another failure must show one, where its equal error line is not enough."""
    edited = [_last_name(_path(step)) for step in steps if step.kind == "edit"]
    if not reusable and any(map(is_edit, steps)):
        named = _FILE.findall(symptom.error) or [name for name in edited if name in symptom.excerpt + symptom.command]
        return list(dict.fromkeys(named or _FILE.findall(symptom.excerpt)))[:MOST_FILES]
    if not reusable and any(job.script for job in jobs_of(symptom.command)):
        return [max(symptom.command.replace("…", "\n").split("\n"), key=len).strip()]
    dropped = [word[1:] for word in case.difference if word[0] == "-" and "/" in word and "\n" not in word]
    signed = signature.normalise(one_line(symptom.error)) if dropped else ""
    return [] if any(word in signed for word in dropped) else dropped


def _path(step: Step) -> str:
    return step.text.partition("\n")[0]


def _last_name(path: str) -> str:
    return re.split(r"[/\\]", path.rstrip("/\\"))[-1]
