"""Does a later run show that a failure is gone, and can the steps before it be believed?"""

import re
from collections.abc import Sequence
from enum import Enum

from hardwon.learn.cases.purposes import Purpose
from hardwon.learn.cases.runs import Run, novelties, same_task
from hardwon.learn.cases.steps import FEW_STEPS, Change, Fix

SOON = 3
"""A corrected command follows its mistake within this many commands."""

# The command was wrong, and the work was never tried: "unknown flag: --json", "no such file or directory".
_MISUSE = re.compile(
    r"not found|no such|unknown|unrecogni[sz]ed|invalid|usage:|permi(?:ssion|tted)|not allowed|denied|missing script"
    r"|(?:cannot|can't|could not|unable to) (?:run|find|open|exec|access|stat)|exec format|not a (?:git|dir)|requires?\b",
    re.I,
)
# The run stopped before it could reach the earlier error: "SyntaxError", "undefined: cfg", "timed out".
_EARLY = re.compile(
    r"syntax ?error|parse error|indentationerror|unexpected token|build failed|setup failed|compil\w+ (?:error|fail)"
    r"|could not compile|undefined: |not used|importerror|modulenotfound|cannot find module|command not found|timed out",
    re.I,
)
_SKIP = re.compile(r"(?m)^\+.*(?:\.skip\b|\bt\.Skip|\bxit\(|xfail|@Ignore|@Disabled|#\[ignore)")
_TEST_NAME = re.compile(r"\b[Tt]est_?[A-Za-z]\w{3,}")


class Verdict(Enum):
    NONE = "none"
    """The run says nothing about the failure."""
    PASSED = "passed"
    CORRECTED = "corrected"
    """A different form of the command worked."""
    MOVED_ON = "moved on"
    """The same work got past the error and stopped at another."""
    EVADED = "evaded"
    """It passed with the check switched off."""


def judge(run: Run, failed: Run, distance: int) -> Verdict:
    """`distance` counts the commands since the failure, looking around aside."""
    job = run.repeats(failed)
    if run.passed:
        corrected = job is None and distance <= SOON and _corrects(run, failed)
        if job is None and not corrected:
            return Verdict.NONE
        return Verdict.EVADED if run.evades(failed) else Verdict.CORRECTED if corrected else Verdict.PASSED
    if job is None or not run.signature or run.signature == failed.signature or run.still_shows(failed):
        return Verdict.NONE
    order = [goal for goal, _ in run.goals]
    reached = order.index(job) <= order.index(run.culprit[0])
    hidden = _EARLY.search(run.error) and not _EARLY.search(failed.excerpt)
    return Verdict.MOVED_ON if reached and not hidden else Verdict.NONE


def is_own_fix(run: Run, failed: Run, verdict: Verdict, changes: Sequence[Change]) -> bool:
    """Is the run itself a step, because it changes something or is the failed command put right?"""
    if verdict is Verdict.CORRECTED:
        return True
    before = {job.text for job, _ in failed.jobs}
    if any(purpose is Purpose.CHANGE and job.text not in before for job, purpose in run.jobs):
        return True
    job = run.repeats(failed)
    if job is None or not novelties(run, job, failed):
        return False
    return bool(_MISUSE.search(failed.error)) or not any(change.certain for change in changes)


def doubt_about(fix: Fix, failed: Run, passed: bool, interrupted: bool) -> str:
    if _drops_test(fix, failed):
        return "the failing test was removed or skipped"
    if not fix.related and not passed:
        return "another error may only have hidden this one"
    if not fix.related and (interrupted or len(fix.steps) + fix.left_out > FEW_STEPS):
        return "no step names anything in the error"
    return ""


def _drops_test(fix: Fix, failed: Run) -> bool:
    diff = "\n".join(step.text for step in fix.steps if step.kind == "edit")
    return bool(_SKIP.search(diff)) or any(
        re.search(rf"(?m)^-.*\b(?:def|func|fn|void) {name}\b", diff)
        and not re.search(r"(?m)^\+.*\b[Tt]est_?\w+\(", diff)
        for name in set(_TEST_NAME.findall(failed.excerpt))
    )


def _corrects(run: Run, failed: Run) -> bool:
    """The same task, asked for in other words, after an error about how it was asked for."""
    culprit, purpose = failed.culprit
    if not _MISUSE.search(failed.error) or purpose is Purpose.RECORD:
        return False
    for job, _ in run.goals:
        dropped = set(culprit.arguments) - set(job.arguments)
        if same_task(job, culprit) and any(word.strip("-") in failed.error for word in dropped if len(word) > 2):
            return True
    return False
