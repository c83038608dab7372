"""Choosing, among all that was done after a failure, the few steps that bear on it."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec import Struct

from hardwon.failures.mining.error_kinds import is_outside
from hardwon.failures.mining.purposes import Purpose, purpose_of
from hardwon.failures.mining.runs import Run
from hardwon.failures.types import Step
from hardwon.redact import redact
from hardwon.text.plain import clip
from hardwon.text.shell import jobs_of
from hardwon.types.turns import Turn

MOST_STEPS = 6
FEW_STEPS = 4
DIFF_LINES = 12
LINE_LENGTH = 200
COMMAND_LENGTH = 600

_NAME = re.compile(r"[A-Za-z_][\w-]{3,}")
_COMMON_WORDS = """error errors fail failed failure fatal warning test tests expected unexpected received assert
    assertionerror with from that this have does cannot could should must been were want found file files line code exit
    status true false none null type name value string return import const self undefined defined used users home"""
_COMMON = frozenset(_COMMON_WORDS.split())
_ASIDE = re.compile(r"\.(?:md|rst|adoc)$|(?:^|/)(?:CHANGELOG|LICENSE)|^(?:/private)?/tmp/[^/]+$", re.I)
_SCRATCH_COMMAND = re.compile(r"(?:>|\b(?:rm|mkdir)(?: -\w+)? ) ?/tmp/([\w.-]+)")
_SCRIBBLERS = frozenset({"cat", "echo", "printf", "head", "tail", "rm", "mkdir"})
_UNTIDY = re.compile(r"format|fmt|prettier|indent|whitespace|\bsort|style", re.I)
_UNBUILT = re.compile(r"\b(?:dist|build|target|out)[/:]|cannot find module|no exported member|provide an export", re.I)


class Attempt(Struct, frozen=True):
    """An edit, or a command that may have changed something."""

    turn: Turn
    text: str
    path: str = ""
    """Set for an edit."""
    purpose: Purpose = Purpose.CHANGE


class Fix(Struct, frozen=True):
    steps: tuple[Step, ...]
    changes: tuple[Attempt, ...]
    """Those that the steps quote."""
    related: bool
    """Some step touches a file or a name that the failure mentions."""
    candidates: int
    """How many steps there were to choose from."""

    @property
    def only_edits(self) -> bool:
        return all(step.kind == "edit" for step in self.steps)


def change_of(run: Run) -> Attempt | None:
    """The run as a possible step for the failures before it."""
    if not (run.passed or run.conflicted):
        return Attempt(run.turn, run.command) if run.changed_before_failing else None
    for purpose in (Purpose.CHANGE, Purpose.FORMAT, Purpose.RUN, Purpose.RECORD):
        if run.does(purpose):
            return Attempt(run.turn, run.command, purpose=purpose)
    if run.jobs and all(purpose is Purpose.PREPARE for _, purpose in run.jobs):
        return Attempt(run.turn, run.command, purpose=Purpose.PREPARE)
    return None


def choose(changes: Sequence[Attempt], failed: Run) -> Fix:
    """One step for each file or command, in their order. If there are many, those that bear most on the failure."""
    names = names_in(failed.error)
    groups: dict[str, list[Attempt]] = {}
    for change in _plausible(changes, failed):
        groups.setdefault(change.path or change.text, []).append(change)
    groups = {key: group for key, group in groups.items() if not _undone(group)}
    bearing = {key: _bearing(group, failed, names) for key, group in groups.items()}
    ranked = sorted(groups, key=lambda key: -bearing[key])
    best = {key for rank, key in enumerate(ranked[:MOST_STEPS]) if bearing[key] or rank < FEW_STEPS}
    kept = [group for key, group in groups.items() if key in best]
    steps = tuple(_step(group, names, failed.turn.place.folder) for group in kept)
    return Fix(steps, tuple(change for group in kept for change in group), any(bearing.values()), len(groups))


def _plausible(changes: Sequence[Attempt], failed: Run) -> list[Attempt]:
    """Sure changes. Only where there is none can formatting, a build or a commit have been the fix."""
    wanted = {Purpose.CHANGE, Purpose.FORMAT} if _UNTIDY.search(failed.error) else {Purpose.CHANGE}
    relevant = [change for change in changes if not _is_aside(change, failed)]
    return (
        [change for change in relevant if change.purpose in wanted or _supplies(change, failed)]
        or [change for change in relevant if change.purpose in (Purpose.FORMAT, Purpose.PREPARE)]
        or [change for change in relevant if change.purpose is Purpose.RUN]
        or (relevant if failed.culprit[0].program == "git" and not is_outside(failed.error) else [])
    )


def _undone(group: Sequence[Attempt]) -> bool:
    """Edits to one file that add up to nothing, as a debugging line does once it is taken out again."""
    if len(group) < 2 or not group[0].path:
        return False
    lines = [line for change in group for line in change.text.split("\n") if line[1:].strip()]
    added, removed = (Counter(line[1:] for line in lines if line[0] == sign) for sign in "+-")
    return bool(added) and added == removed and len(lines) <= DIFF_LINES


def _is_aside(change: Attempt, failed: Run) -> bool:
    """Notes and scratch files fix nothing, unless the failure is about them. No edit supplies a missing program."""
    if not change.path:
        scratch = _SCRATCH_COMMAND.findall(change.text)
        if not scratch or any(name in failed.excerpt + failed.command + failed.turn.place.folder for name in scratch):
            return False
        changers = [job.program for job in jobs_of(change.text) if purpose_of(job) is Purpose.CHANGE]
        return 0 < len(changers) <= len(scratch) and _SCRIBBLERS.issuperset(changers)
    if failed.missing_program:
        return failed.missing_program not in change.text
    return bool(_ASIDE.search(change.path)) and _file_name(change.path) not in failed.excerpt + failed.command


def _supplies(change: Attempt, failed: Run) -> bool:
    """A build is a step where something that it makes was missing or stale."""
    return change.purpose is Purpose.RUN and "build" in change.text and bool(_UNBUILT.search(failed.error))


def names_in(text: str) -> set[str]:
    return {name.lower() for name in _NAME.findall(text)} - _COMMON


def command_text(command: str) -> str:
    return cut(command.strip(), COMMAND_LENGTH)


def cut(text: str, limit: int) -> str:
    """Redact before cutting: half a secret would no longer be recognised."""
    return text if len(text) <= limit else clip(redact(text[: limit + 4000]), limit)


def _bearing(group: Sequence[Attempt], failed: Run, names: set[str]) -> int:
    name = _file_name(group[0].path)
    stem = re.sub(r"^test_|[._](?:test|spec)$", "", name.rpartition(".")[0])
    score = 0
    if name and name in failed.error:
        score += 4
    elif name and (name in failed.excerpt or (len(stem) > 3 and stem in failed.error + failed.command)):
        score += 2
    if not name and f"{failed.culprit[0].program} " in group[0].text and failed.culprit[1] is not Purpose.CHECK:
        score += 1
    return score + min(3, len(names & names_in("\n".join(change.text[:2000] for change in group))))


def _step(group: Sequence[Attempt], names: set[str], folder: str) -> Step:
    path = group[0].path
    if not path:
        return Step("command", command_text(group[0].text))
    if folder and path.startswith(folder) and path[len(folder) : len(folder) + 1] in ("/", "\\"):
        path = path[len(folder) + 1 :]
    return Step("edit", "\n".join([path, *_short_diff(group, names)]))


def _short_diff(group: Sequence[Attempt], names: set[str]) -> Iterable[str]:
    """The changed lines; of a long diff, those that name something in the error and their neighbours."""
    text = "\n".join(change.text for change in group)
    lines = [line for line in redact(text[:20_000]).split("\n") if line[:1] in "+-" and line[1:].strip()]
    added, removed = ({line[1:].strip() for line in lines if line[0] == sign} for sign in "+-")
    moved = added & removed
    # Lines that were only moved or indented say little, unless that is all there is.
    lines = [line for line in lines if line[1:].strip() not in moved] or lines
    hits = [index for index, line in enumerate(lines) if names & names_in(line)] or [0]
    nearest = sorted(range(len(lines)), key=lambda index: min(abs(index - hit - 0.4) for hit in hits[:20]))
    before = -1
    for index in sorted(nearest[:DIFF_LINES]):
        if index != before + 1:
            yield "…"
        yield clip(f"{lines[index][0]} {lines[index][1:].strip()}", LINE_LENGTH)
        before = index
    if before != len(lines) - 1:
        yield "…"


def _file_name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2]
