"""Traps: failures that came back in several conversations, each in one line with what to do instead."""

from collections import defaultdict
from collections.abc import Iterable

from hardwon.failures.types import KnownFailure, KnownFix
from hardwon.text.plain import clip, one_line
from hardwon.types.points import Point

FEWEST_CONVERSATIONS = 2
LONGEST_COMMAND = 110


def traps(known: Iterable[KnownFailure]) -> list[Point]:
    """Of one project, those met in the most conversations first. None holds a harmful step."""
    alike: dict[str, list[tuple[KnownFailure, KnownFix]]] = defaultdict(list)
    for failure in known:
        fix = failure.cases[0] if failure.cases else None
        if fix and failure.conversations >= FEWEST_CONVERSATIONS and (line := _line(fix)):
            alike[line].append((failure, fix))
    ranked = sorted(alike.items(), key=lambda item: max((one.conversations, one.time) for one, _ in item[1]))
    return [
        Point(group[0][1].id, "trap", line, time=max(one.time for one, _ in group), cites=(group[0][1].id,))
        for line, group in reversed(ranked)
    ]


def _line(fix: KnownFix) -> str:
    if fix.doubt or fix.harm or len(fix.steps) > 1 or fix.steps[0].kind != "command":
        return ""
    failing, working = one_line(fix.command), one_line(fix.steps[0].text)
    if len(working) > LONGEST_COMMAND:
        return ""
    return f'`{clip(failing, LONGEST_COMMAND)}` fails with "{clip(one_line(fix.error), 80)}"; `{working}` fixes it.'
