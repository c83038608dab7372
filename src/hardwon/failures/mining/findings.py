"""From what the miner saw to the events that record it."""

from contextlib import suppress
from datetime import datetime

import msgspec

from hardwon import signature
from hardwon.failures.abridge import SHORT_COMMAND, cut, short_command
from hardwon.failures.mining.alignment import blamed
from hardwon.failures.mining.objections import doubt_about
from hardwon.failures.mining.retries import Retry
from hardwon.failures.mining.runs import Run
from hardwon.failures.mining.steps import failing_part, working_part
from hardwon.failures.types import Case, Finding, Symptom
from hardwon.ids import stable_id
from hardwon.text.plain import one_line
from hardwon.types.events import EventType, T
from hardwon.types.turns import Turn

LONGEST_DETOUR = 900
"""In seconds. A longer time between a failure and its check went into other work, or a break."""
LONGEST_WORD = 200


def finding(kind: EventType[T], first: Turn, sources: tuple[str, ...], data: T, id_: str = "") -> Finding:
    plain = msgspec.json.decode(msgspec.json.encode(data))
    sources = tuple(dict.fromkeys((first.id, *sources)))
    return Finding(kind.name, id_ or stable_id(kind.name, first.id), sources, first.time, first.line, plain)


def symptom_of(run: Run) -> Symptom:
    command = short_command(run.command)
    return Symptom(command, run.error, run.excerpt, run.signature or "", signature.VERSION, run.exit_code)


def case_of(failed: Run, retry: Retry, real: float, reusable: float, diagnosis: str, interrupted: bool) -> Case:
    run, steps = retry.run, retry.fix.steps
    same = run.command == failed.command
    check = short_command(run.command) if same else working_part(retry.failed, run, retry.job)
    if retry.is_step and retry.job.program in steps[-1].text:
        check = steps[-1].text
    return Case(
        symptom_of(failed),
        steps,
        check if retry.checked else "",
        run.passed and retry.checked,
        doubt_about(retry, interrupted),
        diagnosis,
        chance=round(real, 2),
        reusable=reusable >= 0.5,
        wrong=_wrong(retry) if retry.corrects else "",
        difference=_difference(retry) if retry.corrects else (),
        seconds=_seconds(failed.turn, run.turn),
    )


def _wrong(retry: Retry) -> str:
    """Shortening can hide the difference, as when it lies in how a message was passed."""
    wrong = failing_part(retry.failed, retry.run, whole=retry.change.respelt)
    return cut(one_line(retry.failed.command), SHORT_COMMAND) if wrong == retry.fix.steps[0].text else wrong


def _difference(retry: Retry) -> tuple[str, ...]:
    """What makes two corrections the same. Where the manner changed, the files worked on are no part of it."""
    change, arguments = retry.change, ",".join(retry.failed.culprit[0].arguments).split(",")
    dropped = {word for word in change.dropped if word in arguments or not change.added}
    around = {word for word in change.manner if word not in (retry.job.program, *retry.job.arguments)}
    if around and not blamed(retry.failed, change):
        return tuple(sorted(f"+{word[:LONGEST_WORD]}" for word in around))
    dropped = dropped & blamed(retry.failed, change) or dropped
    if change.manner:
        dropped = {word for word in dropped if word[0] == "-" or word.replace(":", "").replace("-", "").isalpha()}
    words = [*(f"+{word}" for word in change.manner or change.added), *(f"-{word}" for word in dropped)]
    return tuple(sorted(word for word in words if len(word) <= LONGEST_WORD))


def _seconds(start: Turn, end: Turn) -> int:
    with suppress(ValueError):
        passed = datetime.fromisoformat(end.time) - datetime.fromisoformat(start.time)
        return min(max(int(passed.total_seconds()), 0), LONGEST_DETOUR)
    return 0
