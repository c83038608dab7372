"""Reasons not to believe a fix that are facts, and need no weighing."""

import re

from hardwon.failures.abridge import names_in
from hardwon.failures.mining.alignment import advised
from hardwon.failures.mining.error_kinds import is_guard, is_outside
from hardwon.failures.mining.intent import TEST_DEFINITION
from hardwon.failures.mining.purposes import Purpose
from hardwon.failures.mining.retries import Retry
from hardwon.failures.mining.runs import Run
from hardwon.failures.mining.steps import FEW_STEPS, Fix

_SKIP = re.compile(r"\.skip\b|\bt\.Skip|\bxit\(|xfail|@Ignore|@Disabled|#\[ignore|continue-on-error|allow_failure")
_REMOVES_TEST = re.compile(r"\brm (?:-\w+ )*\S*?([\w.-]*(?:test|spec)[\w.-]*\.\w+)(?!\S)", re.I)
_OTHER_CODE = re.compile(r"git (?:stash|(?:checkout|switch) \w[\w/~^-]*(?! --|\S))")


def doubt_about(retry: Retry, interrupted: bool) -> str:
    """Why the case should not be served as a known fix, or nothing. `interrupted`: the person has spoken since."""
    fix, failed = retry.fix, retry.failed
    if _drops_test(fix, failed):
        return "the failing test was removed or skipped"
    checks_code = failed.culprit[1] in (Purpose.CHECK, Purpose.RUN) and not re.search("branch|stash", failed.error)
    if checks_code and any(_OTHER_CODE.search(step.text) for step in fix.steps if step.kind == "command"):
        return "the check ran on another branch, or with the work stashed"
    if is_guard(failed.cause) and not advised(failed, retry.change):
        return "it gets round a guard in a way that the guard did not suggest"
    if is_outside(failed.cause) and fix.only_edits and not _answers(fix, failed):
        return "the cause lay outside the files that were edited"
    flaky = failed.about_code and is_outside(failed.error)
    weak = fix.bearing <= interrupted and not retry.corrects and (fix.candidates or not retry.is_step)
    if weak and (interrupted or flaky or fix.candidates > FEW_STEPS):
        return "no step names anything in the error"
    return ""


def _answers(fix: Fix, failed: Run) -> bool:
    """Does a diff hold names or a number, such as a port, from the error's own line?"""
    diff = "\n".join(step.text.partition("\n")[2] for step in fix.steps)
    numbers = re.findall(r"\b\d{4,5}\b", failed.cause)
    return len(names_in(failed.cause) & names_in(diff)) > 1 or any(number in diff for number in numbers)


def _drops_test(fix: Fix, failed: Run) -> bool:
    removed_files = (name for step in fix.steps if step.kind == "command" for name in _REMOVES_TEST.findall(step.text))
    if any(name in failed.excerpt for name in removed_files):
        return True
    for path in {change.path for change in fix.changes if change.path}:
        lines = [line for change in fix.changes if change.path == path for line in change.text.split("\n")]
        added, removed = ("\n".join(line for line in lines if line[:1] == sign) for sign in "+-")
        new_tests, old_tests = (["".join(name) for name in TEST_DEFINITION.findall(text)] for text in (added, removed))
        if len(new_tests) <= len(old_tests) and len(_SKIP.findall(added)) > len(_SKIP.findall(removed)):
            return True
        if len(new_tests) < len(old_tests) and any(name in failed.excerpt for name in set(old_tests) - set(new_tests)):
            return True
    return False
