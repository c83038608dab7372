"""Choosing, among all that was done after a failure, the few steps that bear on it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from msgspec import Struct

from hardwon.failures.abridge import LONGEST_COMMAND, short_command, short_diff, without_message
from hardwon.failures.mining.alignment import ESCALATED
from hardwon.failures.mining.error_kinds import is_outside, is_untidy
from hardwon.failures.mining.purposes import Purpose, edits_files, only_asks, purpose_of
from hardwon.failures.mining.runs import Run
from hardwon.failures.types import Step
from hardwon.redact import redact
from hardwon.text.shell import Job, jobs_of
from hardwon.types.turns import Turn

MOST_STEPS = 5
FEW_STEPS = 3
DIFF_LINES = 8
LINE_LENGTH = 160
SHORT_STEP = 120
"""A longer command also loses the checks that it runs."""
NAMES_THE_FILE = 4

_ASIDE = re.compile(r"\.(?:md|rst|adoc)$|(?:^|/)(?:CHANGELOG|LICENSE)|^(?:/private)?/tmp/[^/]+$", re.I)
_SCRATCH_COMMAND = re.compile(r"(?:>|\b(?:rm|mkdir)(?: -\w+)? ) ?/tmp/([\w.-]+)")
_SCRIBBLERS = frozenset({"cat", "echo", "printf", "head", "tail", "rm", "mkdir"})
# Loops, groups and here-documents, whose jobs cannot be taken apart.
_NESTED = re.compile(r"[({`]|<<|(?:^|[;\n])\s*(?:do|then)\b")
_QUOTED = re.compile(r"""'[^']*'|"(?:[^"\\]|\\.)*\"""", re.S)
_UNBUILT = re.compile(r"\b(?:dist|build|target|out)[/:]|cannot find module|no exported member|provide an export", re.I)


class Attempt(Struct, frozen=True):
    """An edit, or a command that may have changed something."""

    turn: Turn
    text: str
    path: str = ""
    """Set for an edit."""
    purpose: Purpose = Purpose.CHANGE


@dataclass
class Fix:
    groups: Sequence[Sequence[Attempt]]
    """For each step: a command, or the edits to one file."""
    failed: Run
    bearing: int
    """How closely the best of them, the check aside, touches a file or a name that the failure mentions."""
    loose: int
    """How many of them touch next to nothing."""
    candidates: int
    """How many steps there were to choose from."""

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        return tuple(_step(group, self.failed.names, self.failed.turn.place.folder) for group in self.groups)

    @property
    def changes(self) -> list[Attempt]:
        return [change for group in self.groups for change in group]

    @property
    def related(self) -> bool:
        return self.bearing > 0

    @cached_property
    def only_edits(self) -> bool:
        return all(group[0].path or is_edit(Step("command", group[0].text)) for group in self.groups)


def is_edit(step: Step) -> bool:
    return step.kind == "edit" or any(map(edits_files, jobs_of(step.text)))


def change_of(run: Run) -> Attempt | None:
    """The run as a possible step for the failures before it."""
    if not run.is_shell:
        return None
    if not (run.passed or run.conflicted):
        changed = any(purpose is Purpose.CHANGE for _, purpose in run.before_culprit)
        return Attempt(run.turn, _doing_part(run)) if changed else None
    for purpose in (Purpose.CHANGE, Purpose.FORMAT, Purpose.RUN, Purpose.RECORD):
        if any(does is purpose and (does is Purpose.CHANGE or not only_asks(job)) for job, does in run.jobs):
            return Attempt(run.turn, _doing_part(run), purpose=purpose)
    if run.jobs and all(purpose is Purpose.PREPARE for _, purpose in run.jobs):
        return Attempt(run.turn, run.command, purpose=Purpose.PREPARE)
    return None


def _doing_part(run: Run) -> str:
    """Without the looking around, and the asking for versions."""
    idle = {Purpose.LOOK, Purpose.CHECK} if len(run.command) > SHORT_STEP else {Purpose.LOOK}
    return part_of(run, [job for job, purpose in run.jobs if purpose not in idle and "--version" not in job.arguments])


def working_part(failed: Run, run: Run, job: Job, *, whole: bool = False, with_job: bool = True) -> str:
    """Of a run that worked: the job that stands for the failed one, and what is newly done before it."""
    done = {other.text for other, _ in failed.before_culprit}
    before = run.before(job)
    new = [
        other for other, purpose in before if purpose not in (Purpose.LOOK, Purpose.CHECK) and other.text not in done
    ]
    if not with_job:  # staging files again is part of the repeated work, unless it is all that was done
        new = [other for other in new if purpose_of(other) is not Purpose.RECORD] or new
    requoted = job.typed != failed.culprit[0].typed
    wanted = [*new, job] if with_job or not new or len(run.command) <= SHORT_STEP // 2 else new
    text = short_command(
        run.command if whole and not requoted and not new else part_of(run, wanted),
        failed.command,
        LONGEST_COMMAND - 100,
    )
    if run.call.path and run.call.path != failed.call.path:
        text = f"cd {run.call.path} && {text}"
    return f"{text}  # {ESCALATED}" if run.call.escalated and not failed.call.escalated else text


def failing_part(failed: Run, run: Run, *, whole: bool) -> str:
    requoted = all(job.typed != failed.culprit[0].typed for job, _ in run.jobs)
    return short_command(
        failed.command if whole and not requoted else part_of(failed, [failed.culprit[0]]), run.command
    )


def part_of(run: Run, wanted: Sequence[Job]) -> str:
    """Those jobs as they were typed, each with what is piped into it. All of the command if that cannot be done."""
    kept: list[Job] = []
    feeds = False
    for job, _ in reversed(run.jobs):
        if job in wanted or feeds:
            kept.append(job)
            feeds = job.piped
    if len(kept) in (0, len(run.jobs)) or _NESTED.search(_QUOTED.sub("", without_message(run.command))):
        return run.command
    joint = " && " if "&&" in run.command else "; "
    typed = {job.typed: job.piped for job in reversed(kept)}
    line = "".join(f"{' | ' if piped else joint}{text.removesuffix(' 2>&1')}" for text, piped in typed.items())
    return line.removeprefix(joint).removeprefix(" | ")


def choose(changes: Sequence[Attempt], failed: Run, last: Attempt | None = None, only_related: bool = False) -> Fix:
    """One step for each file or command, in their order. If there are many, those that bear most on the failure.

    `last` is the check, where that is a step too.
    """
    groups: dict[str, list[Attempt]] = {}
    for change in _plausible(changes, failed):
        if not last or (change.purpose in (Purpose.CHANGE, Purpose.RECORD) or not (only_related or failed.about_code)):
            groups.setdefault(change.path or change.text, []).append(change)
    groups = {key: group for key, group in groups.items() if not _undone(group)}
    bearing = {key: _bearing(group, failed) for key, group in groups.items()}
    ranked = sorted(groups, key=lambda key: -bearing[key])[: MOST_STEPS - bool(last)]
    unrelated = 0 if only_related else FEW_STEPS
    best = {key for rank, key in enumerate(ranked) if bearing[key] > only_related or rank < unrelated}
    kept = [group for key, group in groups.items() if key in best and not (last and key == last.text)]
    kept += [[last]] if last else []
    loose = sum(bearing[key] < 2 for key in best)
    return Fix(kept, failed, max(bearing.values(), default=0), loose, len(groups))


def _plausible(changes: Sequence[Attempt], failed: Run) -> list[Attempt]:
    """Sure changes. Only where there is none can formatting, a build or a commit have been the fix."""
    if not changes:
        return []
    wanted = {Purpose.CHANGE, Purpose.FORMAT} if is_untidy(failed.excerpt) else {Purpose.CHANGE}
    records = failed.culprit[0].program == "git" or failed.culprit[1] is Purpose.RECORD
    relevant = [change for change in changes if not is_aside(change, failed)]
    return (
        [change for change in relevant if change.purpose in wanted or _supplies(change, failed)]
        or [change for change in relevant if change.purpose in (Purpose.FORMAT, Purpose.PREPARE)]
        or [change for change in relevant if change.purpose is Purpose.RUN]
        or (relevant if records and not is_outside(failed.error) else [])
    )


def _undone(group: Sequence[Attempt]) -> bool:
    """Edits to one file that add up to nothing, as a debugging line does once it is taken out again."""
    if len(group) < 2 or not group[0].path:
        return False
    lines = [line for change in group for line in change.text.split("\n") if line[1:].strip()]
    added, removed = (Counter(line[1:] for line in lines if line[0] == sign) for sign in "+-")
    return bool(added) and added == removed and len(lines) <= 2 * DIFF_LINES


def is_aside(change: Attempt, failed: Run) -> bool:
    """Notes and scratch files fix nothing, unless the failure is about them. No edit supplies a missing program."""
    if not change.path:
        scratch = _SCRATCH_COMMAND.findall(change.text)
        if not scratch or any(name in failed.excerpt + failed.command + failed.turn.place.folder for name in scratch):
            return False
        changers = [job.program for job in jobs_of(change.text) if purpose_of(job) is Purpose.CHANGE]
        return 0 < len(changers) <= len(scratch) and _SCRIBBLERS.issuperset(changers)
    if failed.missing_program:
        return failed.missing_program not in change.text
    return bool(_ASIDE.search(change.path)) and file_name(change.path) not in failed.turn.text + failed.command


def _supplies(change: Attempt, failed: Run) -> bool:
    """A build is a step where something that it makes was missing or stale."""
    return change.purpose is Purpose.RUN and "build" in change.text and bool(_UNBUILT.search(failed.error))


def _bearing(group: Sequence[Attempt], failed: Run) -> int:
    name = file_name(group[0].path)
    stem = re.sub(r"^test_|[._](?:test|spec)$", "", name.rpartition(".")[0])
    score = 0
    if name and name in failed.error:
        score += NAMES_THE_FILE
    elif name and (name in failed.turn.text or (len(stem) > 3 and stem in failed.error + failed.command)):
        score += 2
    if not name and f"{failed.culprit[0].program} " in group[0].text and failed.culprit[1] is not Purpose.CHECK:
        score += 1
    text = "\n".join(change.text[:2000] for change in group)
    low = text.lower()
    shared = {name for name in failed.names if name in low}
    quoted = any(f"{mark}{name}" in failed.error.lower() for name in shared for mark in "'\"`")
    # In a long text a word or two of the error turn up by chance, but hardly the name that it quotes.
    return score + max(2 * quoted, min(3, len(shared)) - len(text) // 1000)


def _step(group: Sequence[Attempt], names: set[str], folder: str) -> Step:
    path = group[0].path
    if not path:
        return Step("command", short_command(group[0].text))
    if folder and path.startswith(folder) and path[len(folder) : len(folder) + 1] in ("/", "\\"):
        path = path[len(folder) + 1 :]
    return Step("edit", "\n".join([path, *_short_diff(group, names)]))


def _short_diff(group: Sequence[Attempt], names: set[str]) -> list[str]:
    text = "\n".join(change.text for change in group)
    lines = [line for line in redact(text[:20_000]).split("\n") if line[:1] in "+-" and line[1:].strip()]
    lines = [f"{line[0]} {line[1:].strip()}" for line in lines]
    added, removed = ({line[1:] for line in lines if line[0] == sign} for sign in "+-")
    moved = added & removed
    # Lines that were only moved or indented say little, unless that is all there is.
    return short_diff([line for line in lines if line[1:] not in moved] or lines, names, DIFF_LINES, LINE_LENGTH)


def file_name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2]
