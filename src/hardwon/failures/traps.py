"""Traps: failures that came back in several conversations, each in one line with what to do instead."""

import re
from collections import defaultdict
from collections.abc import Iterable

from hardwon.failures.fix_text import instead
from hardwon.failures.symptoms import task_words
from hardwon.failures.types import KnownFailure, KnownFix
from hardwon.text.plain import clip, one_line
from hardwon.types.points import Applies, Point

FEWEST_CONVERSATIONS = 2
LONGEST_LINE = 260
LONGEST_ERROR = 80
LONGEST_STEP = 80


def traps(known: Iterable[KnownFailure]) -> list[Point]:
    """Of one project, those met in the most conversations first. None holds a harmful step."""
    lines: dict[str, list[tuple[KnownFailure, str]]] = defaultdict(list)
    for failure in known:
        fix = failure.cases[0] if failure.cases else None
        if fix and failure.conversations >= FEWEST_CONVERSATIONS and 0 < len(line := _line(fix)) <= LONGEST_LINE:
            lines[fix.steps[0].text].append((failure, line))
    chosen = [max(alike, key=lambda found: _weight(found[0])) for alike in lines.values()]
    return [
        _point(failure, line) for failure, line in sorted(chosen, key=lambda found: _weight(found[0]), reverse=True)
    ]


def _weight(failure: KnownFailure) -> tuple[int, int, str, str]:
    return failure.conversations, failure.seen, failure.time, failure.signature


def _line(fix: KnownFix) -> str:
    """A brief is read anywhere, so a fix that holds for one namespace, host or database is no trap."""
    if fix.doubt or fix.harm or not (fix.reusable and fix.check) or fix.needs.startswith("@") or len(fix.steps) != 1:
        return ""
    step = fix.steps[0]
    if step.kind != "command" or "\n" in step.text or "`" in step.text:
        return ""
    error = clip(one_line(fix.error.partition("\n")[0]), LONGEST_ERROR)
    if both := instead(fix):
        # The files that both commands happened to work on are no part of the lesson.
        for path in sorted(set(fix.wrong.split()) & set(step.text.split()), key=len, reverse=True):
            both = both.replace(f" {path}", " …") if path.count("/") > 2 else both
        return re.sub("(?: …)+", " …", both).replace("` fails here;", f"` fails here ({error});", 1)
    # A long step holds the arguments of its own day.
    return f'When a command fails with "{error}", `{step.text}` fixes it.' if len(step.text) <= LONGEST_STEP else ""


def _point(failure: KnownFailure, line: str) -> Point:
    fix = failure.cases[0]
    return Point(fix.id, "trap", line, time=failure.time, cites=(fix.id,), applies=Applies(commands=(_task(fix),)))


def _task(fix: KnownFix) -> str:
    return task_words(fix.wrong or fix.command)
