"""Traps: failures that came back in several conversations, each in one line with what to do instead."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct

from hardwon.failures.types import KnownFailure, KnownFix
from hardwon.text.plain import clip, one_line

FEWEST_CONVERSATIONS = 2
LONGEST_COMMAND = 110


class Trap(Struct, frozen=True):
    text: str
    case: str
    """The id of the case node that it cites."""
    conversations: int
    time: str
    """When it was last met."""


def traps(known: Iterable[KnownFailure]) -> list[Trap]:
    """Of one project, those met in the most conversations first. None holds a harmful step."""
    alike: dict[str, list[tuple[KnownFailure, KnownFix]]] = defaultdict(list)
    for failure in known:
        fix = failure.cases[0] if failure.cases else None
        if fix and failure.conversations >= FEWEST_CONVERSATIONS and (line := _line(fix)):
            alike[line].append((failure, fix))
    found = [
        Trap(line, group[0][1].id, max(one.conversations for one, _ in group), max(one.time for one, _ in group))
        for line, group in alike.items()
    ]
    return sorted(found, key=lambda trap: (trap.conversations, trap.time, trap.text), reverse=True)


def _line(fix: KnownFix) -> str:
    if fix.doubt or fix.harm or len(fix.steps) > 1 or fix.steps[0].kind != "command":
        return ""
    failing, working = one_line(fix.command), one_line(fix.steps[0].text)
    if len(working) > LONGEST_COMMAND:
        return ""
    return f'`{clip(failing, LONGEST_COMMAND)}` fails with "{clip(one_line(fix.error), 80)}"; `{working}` fixes it.'
