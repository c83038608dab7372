"""Traps: failures that came back in several conversations, each in one line with what to do instead."""

import re
from collections import defaultdict
from collections.abc import Iterable

from msgspec.structs import replace

from hardwon.failures.fix_text import instead
from hardwon.failures.symptoms import task_words
from hardwon.failures.types import KnownFailure, KnownFix
from hardwon.text.plain import clip, one_line
from hardwon.types.points import Applies, Point

FEWEST_CONVERSATIONS = 2
LONGEST_LINE = 260
LONGEST_ERROR = 80
LONGEST_STEP = 80
OF_ITS_DAY = re.compile(r"""\s(?:-m|--message|--title|--body)[ =]|\b(?=[a-f]*\d)[0-9a-f]{7,40}\b|\s#?\d{3,}\b|/tmp/""")
"""A message, a commit, the number of a process or a ticket, a scratch file: the step cannot be run again as it is."""
LONG_PATH = re.compile(r"(?<![\w:/])~?(?:/[^\s/:]+){4,}")
READERS = ("cat ", "sed ", "head ", "tail ", "nl ", "ls ")


def traps(known: Iterable[KnownFailure]) -> list[Point]:
    """Of one project, those met in the most conversations first. None holds a harmful step."""
    lines: dict[str, list[tuple[KnownFailure, str]]] = defaultdict(list)
    for failure in known:
        fix = failure.cases[0] if failure.cases else None
        if fix and failure.conversations >= FEWEST_CONVERSATIONS and 0 < len(line := _line(fix)) <= LONGEST_LINE:
            lines[_lesson(fix)].append((failure, line))
    ranked = sorted(lines.values(), key=lambda alike: max(_weight(failure) for failure, _ in alike), reverse=True)
    # The shortest has the fewest arguments of its own day.
    return [_point(*min(alike, key=lambda found: (len(found[1]), found[0].signature))) for alike in ranked]


def _lesson(fix: KnownFix) -> str:
    """The same words added to the same program teach the same."""
    step, wrong = fix.steps[0].text, fix.wrong.split()
    added = [word for word in step.split() if word not in wrong]
    return " ".join([wrong[0], *added]) if wrong and added else step


def _weight(failure: KnownFailure) -> tuple[int, int, str, str]:
    return failure.conversations, failure.seen, failure.time, failure.signature


def _line(fix: KnownFix) -> str:
    """A brief is read anywhere, so a fix that holds for one namespace, host or database is no trap."""
    if fix.doubt or fix.harm or not (fix.reusable and fix.check) or fix.needs.startswith("@") or len(fix.steps) != 1:
        return ""
    step = fix.steps[0]
    if step.kind != "command" or "\n" in step.text or "`" in step.text:
        return ""
    if fix.wrong.startswith(READERS) and "No such file" in fix.error:
        return ""  # a wrong guess at where one file is
    error = clip(LONG_PATH.sub("…", one_line(fix.error.partition("\n")[0])), LONGEST_ERROR)
    if both := instead(_last_stage(fix)):
        # The files that both commands happened to work on are no part of the lesson.
        for path in sorted(set(fix.wrong.split()) & set(step.text.split()), key=len, reverse=True):
            both = both.replace(f" {path}", " …") if path.count("/") > 2 else both
        return re.sub("(?: …)+", " …", both).replace("` fails here;", f"` fails here ({error});", 1)
    if len(step.text) > LONGEST_STEP or OF_ITS_DAY.search(step.text):
        return ""
    return f'When a command fails with "{error}", `{step.text}` fixes it.'


def _last_stage(fix: KnownFix) -> KnownFix:
    """Without what both commands pipe into the part that differs."""
    (before, _, wrong), (same, _, right) = fix.wrong.partition(" | "), fix.steps[0].text.partition(" | ")
    if before != same or not (wrong and right) or before.count("'") % 2 or before.count('"') % 2:
        return fix
    return replace(fix, wrong=wrong, steps=(replace(fix.steps[0], text=right),))


def _point(failure: KnownFailure, line: str) -> Point:
    fix = failure.cases[0]
    return Point(fix.id, "trap", line, time=failure.time, cites=(fix.id,), applies=Applies(commands=(_task(fix),)))


def _task(fix: KnownFix) -> str:
    return task_words(fix.wrong or fix.command)
