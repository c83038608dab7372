"""Hints: the fixes that a hook may tell an agent unasked."""

from collections.abc import Iterator
from typing import NamedTuple

from hardwon.failures.fix_text import case_text, shortened
from hardwon.failures.fold import failures
from hardwon.store.records import Records

HINT_TOKENS = 300
MOST_HINTS = 5
"""For one signature. They differ in where they apply."""


class Hint(NamedTuple):
    signature: str
    project: str
    case: str
    author: str
    rank: int
    """From 0 within a signature and project. The first that `fit.fits` is the one to tell."""
    lead: int
    """How much more often it worked than failed."""
    needs: str
    text: str


def hints(records: Records, project: str) -> Iterator[Hint]:
    """Harmful fixes are withheld: only someone who asks sees them, with a warning."""
    for failure in failures(records, project=project):
        safe = [fix for fix in failure.cases if not (fix.doubt or fix.harm)]
        for rank, fix in enumerate(safe[:MOST_HINTS]):
            text = case_text(shortened(fix, HINT_TOKENS) or fix)
            yield Hint(failure.signature, project, fix.id, fix.author, rank, fix.worked - fix.failed, fix.needs, text)
