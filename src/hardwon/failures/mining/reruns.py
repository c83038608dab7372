"""What a later run says about an earlier failure."""

import re
from collections.abc import Sequence
from enum import Enum

from hardwon.failures.mining.error_kinds import is_misuse, is_outside, stops_early
from hardwon.failures.mining.purposes import Purpose, purpose_of
from hardwon.failures.mining.runs import Run
from hardwon.failures.mining.scope import includes, places_of, scope_of
from hardwon.failures.mining.steps import Attempt
from hardwon.text.shell import Job

SOON = 3
"""A corrected command follows its mistake within this many commands."""
ALIKE = 0.6

# git commit --no-verify, mvn -DskipTests, pytest --deselect, ansible-playbook --syntax-check
_EVASION = re.compile(
    r"--no-verify|\bHUSKY=0|\bSKIP=|skip-?tests?\b|test\.skip| -x test\b|--deselect|--ignore[ =]|-exec[ =]|passWithNo"
    r"|--(?:syntax-check|dry-run|collect-only|no-run|list-?\w*|markers|new-from-\w+|exit-zero)\b",
    re.I,
)
_CONCLUDES = re.compile(r"git (?:\S+ --continue|commit)\b")


class Rerun(Enum):
    NONE = "none"
    """The run says nothing about the failure."""
    PASSED = "passed"
    CORRECTED = "corrected"
    """A different form of the command worked, or the merge that it began was concluded."""
    MOVED_ON = "moved on"
    """The same work got past the error and stopped at another."""


def judge(run: Run, failed: Run, distance: int) -> Rerun:
    """`distance` counts the commands since the failure, looking around aside."""
    if failed.conflicted and run.passed and any(_CONCLUDES.match(job.text) for job, _ in run.goals):
        return Rerun.CORRECTED
    job = run.repeats(failed)
    if job is None:
        corrected = run.passed and distance <= SOON and _corrects(run, failed) and not _evades(run, failed)
        return Rerun.CORRECTED if corrected else Rerun.NONE
    if (
        _evades(run, failed)
        or _runs_elsewhere(run, job, failed)
        or _filters_out(run, failed)
        or run.still_shows(failed)
    ):
        return Rerun.NONE
    if run.passed:
        return Rerun.PASSED
    if not run.signature or run.signature == failed.signature:
        return Rerun.NONE
    order = [other for other, _ in run.jobs]
    reached = order.index(job) <= order.index(run.culprit[0])
    hidden = run.missing_program or (stops_early(run.error) and not stops_early(failed.excerpt))
    return Rerun.MOVED_ON if reached and not hidden else Rerun.NONE


def is_own_fix(run: Run, failed: Run, verdict: Rerun, changes: Sequence[Attempt]) -> bool:
    """Is the run itself a step, because it changes something or is the failed command put right?"""
    if verdict is Rerun.CORRECTED:
        return True
    before = {(job.text, job.script) for job, _ in failed.jobs}
    changed = any(change.purpose is Purpose.CHANGE for change in changes)
    changing = {Purpose.CHANGE} if changed or is_outside(failed.error) else {Purpose.CHANGE, Purpose.FORMAT}
    if not changed and failed.culprit[1] is Purpose.RECORD and not is_outside(failed.error):
        changing.add(Purpose.RECORD)
    job = run.repeats(failed)
    if any(
        purpose in changing and other != job and (other.text, other.script) not in before for other, purpose in run.jobs
    ):
        return True
    if job is None:
        return False
    culprit, purpose = failed.culprit
    if purpose is Purpose.CHECK and purpose_of(job) in changing:
        return True
    if job.program != culprit.program:
        return job.tool == culprit.tool and not changed
    targets, old_targets = scope_of(job).targets, scope_of(culprit).targets
    if _misused(failed):
        return _manner(run, job) != _manner(failed, culprit) or (not changed and targets != old_targets)
    if not changes and job.text == culprit.text and _variables(job) != _variables(culprit):
        return True
    whole = verdict is Rerun.PASSED and includes(targets, old_targets)
    return whole and not changed and bool(_manner(run, job) - _manner(failed, culprit))


def _manner(run: Run, job: Job) -> set[str]:
    """What could make the same work succeed or fail: variables, launchers, folders and flags."""
    prepared = {other.text for other, purpose in run.jobs if purpose is Purpose.PREPARE}
    return prepared | (set(job.setting) - {"env", "time"}) | scope_of(job).flags


def _variables(job: Job) -> set[str]:
    return {word for word in job.setting if "=" in word}


def _misused(failed: Run) -> bool:
    return is_misuse(failed.error, failed.excerpt, failed.culprit[0].program)


def _evades(run: Run, failed: Run) -> bool:
    return bool(_EVASION.search(run.command)) and not _EVASION.search(failed.command)


def _runs_elsewhere(run: Run, job: Job, failed: Run) -> bool:
    """In another folder or namespace, or without a switch such as `E2E=1`, the same words may be other work."""
    places, old_places = places_of(job), places_of(failed.culprit[0])
    left = [value for flag, value in old_places.items() if places.get(flag, value) != value]
    if _misused(failed):
        return any(value not in failed.error for value in left)
    switches = {word for word in failed.culprit[0].setting if re.fullmatch(r"\w+=(?:1|true|yes|on)", word)}
    here, there = _folder(run), _folder(failed)
    apart = here and there and not (here.endswith(there) or there.endswith(here) or there.startswith(here))
    return bool(apart or left or switches - set(job.setting))


def _filters_out(run: Run, failed: Run) -> bool:
    """After `| grep x` or `| wc -l`, would the failure have shown if it had still been there?"""
    for job, _ in run.jobs:
        if job.piped and job.program == "wc":
            return run.turn.text.strip() != "0"
        if job.piped and job.program in ("grep", "rg") and not any(re.match(r"-\w*v", word) for word in job.arguments):
            wanted = re.findall(r"[a-z_][\w-]+", " ".join(word for word in job.arguments if word[:1] != "-").lower())
            if wanted and not any(word in failed.turn.text.lower() for word in wanted):
                return True
    return False


def _folder(run: Run) -> str:
    return next((job.arguments[-1].rstrip("/") for job, _ in run.jobs if job.program == "cd" and job.arguments), "")


def _corrects(run: Run, failed: Run) -> bool:
    """The same thing, asked for in other words, after an error about how it was asked for."""
    culprit, _ = failed.culprit
    if not _misused(failed):
        return False
    for job in run.rivals(failed):
        if job.program != culprit.program:
            renamed = job.program.startswith(culprit.program) or (job.arguments and job.arguments == culprit.arguments)
            wrapped = job.text.endswith(f" {culprit.text}") or culprit.text.endswith(f" {job.text}")
            if wrapped or (renamed and culprit.program == failed.missing_program):
                return True
        elif scope_of(job).task == scope_of(culprit).task and "--help" not in job.arguments:
            old, new = set(culprit.arguments), set(job.arguments)
            names = (word.strip("-/").rpartition("/")[2] for word in old - new)
            blamed = any(name in failed.cause for name in names if len(name) > 2)
            advised = any(word in failed.excerpt for word in new - old if len(word) > 2)
            if blamed or (advised and old <= new) or _likeness(job, culprit) >= ALIKE:
                return True
    return False


def _likeness(job: Job, other: Job) -> float:
    words, others = (set(re.findall(r"\w+", f"{one.text} {one.script}")) for one in (job, other))
    return len(words & others) / max(1, len(words | others))
