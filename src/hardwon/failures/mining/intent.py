"""Whether the agent wanted the failure: a test written to fail first, or an error path tried on purpose."""

import re
from collections.abc import Sequence

from hardwon.failures.mining.purposes import Purpose
from hardwon.failures.mining.runs import Run
from hardwon.types.turns import Turn

TEST_DEFINITION = re.compile(r"\b(?:def|func|fn|void) ([Tt]est\w+)|\b(?:it|test)\([\"'`]([^\"'`]+)")
_TEST_FILE = re.compile(r"(?i)(?:^|[/\\._-])(?:tests?|specs?)[/\\._-]|(?-i:Tests?\.)")
# "This should fail:", "Let me confirm that the new test fails", "RED phase"
_ANNOUNCED = re.compile(
    r"(?:\bshould|\bexpect\w*(?: \w+){0,2} to) (?:now |still )?(?:fail|be rejected)|\bred (?:phase|step)|(?-i:\bRED\b)"
    r"|\b(?:verify|confirm|see|watch|prove|make sure)\w* (?:that )?(?:it|they|this|the(?: \w+){1,3}) fails?\b"
    r"|\b(?:write|writing|add|adding)(?: an?| the)? failing\b",
    re.I,
)
# "It fails as expected.", "The validator correctly rejects it."
_WELCOMED = re.compile(
    r"\b(?:fail|red|reject|error)\w*[^.\n]{0,40}\bas (?:expected|intended|designed)|\bas expected[^.\n]{0,40}\bfail"
    r"|correctly (?:fail|reject|exit|catch|caught)|\bred (?:is )?confirmed|\bfor the (?:right|expected) reason",
    re.I,
)
_PLEASED = re.compile(r"\W*(?:perfect|excellent|great)\b", re.I)


def announces(message: str) -> bool:
    ending = f" {message[-400:]} ".lower()
    return any(word in ending for word in ("fail", " red ", "(red", "reject")) and bool(
        _ANNOUNCED.search(message[-400:])
    )


def is_test(path: str) -> bool:
    return bool(_TEST_FILE.search("/".join(re.split(r"[/\\]", path)[-3:])))


def was_expected(run: Run, lead_up: Sequence[Turn]) -> bool:
    """`lead_up` holds the edits since the last check, and the messages that announce a failure."""
    if any(turn.call is None for turn in lead_up):
        return True
    edits = [turn.call for turn in lead_up if turn.call]
    if not (edits and all(is_test(edit.path) for edit in edits) and run.culprit[1] is Purpose.CHECK):
        return False
    added = ("\n".join(line for line in edit.text.split("\n") if line[:1] == "+") for edit in edits)
    return any(map(TEST_DEFINITION.search, added))


def welcomes(message: str, run: Run) -> bool:
    """Is this, the first thing said after the failure, content with it?"""
    return bool(_WELCOMED.search(message[:300]) or (run.culprit[1] is Purpose.RUN and _PLEASED.match(message)))
