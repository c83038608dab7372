"""Reasons not to believe that the steps are what fixed a failure. A wrong fix is worse than none."""

import re
from collections.abc import Sequence

from hardwon.failures.mining.error_kinds import is_outside
from hardwon.failures.mining.purposes import Purpose
from hardwon.failures.mining.runs import Run
from hardwon.failures.mining.steps import FEW_STEPS, Fix, names_in
from hardwon.types.turns import Turn

_SKIP = re.compile(r"\.skip\b|\bt\.Skip|\bxit\(|xfail|@Ignore|@Disabled|#\[ignore|continue-on-error|allow_failure")
_TEST = re.compile(r"\b(?:def|func|fn|void) ([Tt]est\w+)|\b(?:it|test)\([\"'`]([^\"'`]+)")
_REMOVES_TEST = re.compile(r"\brm (?:-\w+ )*\S*?([\w.-]*(?:test|spec)[\w.-]*\.\w+)(?!\S)", re.I)
_OTHER_CODE = re.compile(r"git (?:stash|(?:checkout|switch) \w[\w/~^-]*(?! --|\S))")
_WELCOMED = re.compile(
    r"^\W*(?:perfect|excellent|great)\b|as (?:expected|intended|designed)|correctly (?:fail|reject|exit)", re.I
)


def doubt_about(fix: Fix, failed: Run, said: Sequence[Turn]) -> str:
    """Why the case should not be served as a known fix, or nothing. `said` is all that was said since the failure."""
    _, purpose = failed.culprit
    if _drops_test(fix, failed):
        return "the failing test was removed or skipped"
    if purpose in (Purpose.CHECK, Purpose.RUN) and any(_OTHER_CODE.search(step.text) for step in fix.steps):
        return "the check ran on another branch, or with the work stashed"
    if purpose is Purpose.RUN and said and said[0].role == "agent" and _WELCOMED.search(said[0].text[:200]):
        return "the failure seems to have been intended"
    if is_outside(failed.cause) and fix.only_edits and not _answers(fix, failed):
        return "the cause lay outside the files that were edited"
    if sum(step.kind == "command" for step in fix.steps) > FEW_STEPS:
        return "too many commands ran to tell which one helped"
    interrupted = any(turn.role == "user" for turn in said)
    if not fix.related and (
        interrupted or fix.candidates > FEW_STEPS or (purpose is Purpose.RECORD and fix.only_edits)
    ):
        return "no step names anything in the error"
    return ""


def _answers(fix: Fix, failed: Run) -> bool:
    """Does a diff hold a name or a number, such as a port, from the error's own line?"""
    diff = "\n".join(step.text.partition("\n")[2] for step in fix.steps)
    numbers = re.findall(r"\b\d{4,5}\b", failed.cause)
    return bool(names_in(failed.cause) & names_in(diff)) or any(number in diff for number in numbers)


def _drops_test(fix: Fix, failed: Run) -> bool:
    removed_files = (name for step in fix.steps if step.kind == "command" for name in _REMOVES_TEST.findall(step.text))
    if any(name in failed.excerpt for name in removed_files):
        return True
    for path in {change.path for change in fix.changes if change.path}:
        lines = [line for change in fix.changes if change.path == path for line in change.text.split("\n")]
        added, removed = ("\n".join(line for line in lines if line[:1] == sign) for sign in "+-")
        new_tests, old_tests = (["".join(name) for name in _TEST.findall(text)] for text in (added, removed))
        if len(new_tests) <= len(old_tests) and len(_SKIP.findall(added)) > len(_SKIP.findall(removed)):
            return True
        if len(new_tests) < len(old_tests) and any(name in failed.excerpt for name in set(old_tests) - set(new_tests)):
            return True
    return False
