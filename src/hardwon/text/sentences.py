"""A Markdown message as sentences, each with its exact span and its place in the layout."""

import re
from collections.abc import Iterator
from typing import Literal, cast

from msgspec import Struct

Form = Literal["prose", "item", "heading", "row", "quoted", "code"]

FENCE = "```"
MARKER = re.compile(
    r"""[ \t]*(?:
        (?P<heading>\#{1,6}[ \t]+)
      | (?P<item>(?:[-*+•]|\d{1,3}[.)])[ \t]+(?:\[[ x]\][ \t]+)?)
      | (?P<quoted>>[ \t]*)
      | (?P<row>(?=\|))
    )?""",
    re.VERBOSE,
)
STOP = re.compile(
    r"""[`.!?。！？।](?:(?<=`)[^`\n]{1,300}`|(?P<stop>(?<=[.!?])["'”’)*_]{0,3}(?=\s)|(?<=[。！？।])」?))"""
)
"""Inline code is matched only to be stepped over. With one set of first characters, `re` can skip ahead."""
NO_STOP = ("e.g.", "i.e.", "vs.", "etc.", "cf.", "..", "z.B.", "approx.")
BOLD_LINE = re.compile(r"\*\*[^*]{1,70}\*\*:?")
WRAPPED = range(60, 125)
"""Lengths at which a line may have been broken by an editor or a terminal, not by its author."""


class Sentence(Struct, frozen=True, gc=False):
    """The span `start:end` of a message. A fenced block counts as one sentence."""

    start: int
    end: int
    text: str
    form: Form
    opens_line: bool


def split_sentences(message: str, start: int = 0, end: int | None = None) -> list[Sentence]:
    """The sentences in `message[start:end]`, without list markers."""
    sentences: list[Sentence] = []
    for first, last, form in _lines(message, start, len(message) if end is None else end):
        spans = _spans(message, first, last) if form in ("prose", "item", "quoted") else [(first, last)]
        sentences += [Sentence(a, b, message[a:b], form, a == first) for a, b in spans]
    return sentences


def _lines(message: str, start: int, end: int) -> list[tuple[int, int, Form]]:
    """Logical lines: a fenced block is one, and so is a hard-wrapped paragraph."""
    lines: list[tuple[int, int, Form]] = []
    fence = start if message.count(FENCE, 0, start) % 2 else None
    width, fenced = 0, FENCE in message
    for first, last in _physical_lines(message, start, end):
        toggles = fenced and message.count(FENCE, first, last) % 2
        if fence is not None:
            if toggles:
                lines.append((fence, last, "code"))
                fence = None
        elif toggles:
            fence = message.index(FENCE, first, last)
            if lead := message[first:fence].strip():
                lines.append((message.index(lead, first), message.index(lead, first) + len(lead), "prose"))
        else:
            line = _line(message, first, last)
            if lines and width in WRAPPED and _continues(message, lines[-1], line):
                lines[-1] = (lines[-1][0], last, lines[-1][2])
            elif line[0] < last:
                lines.append(line)
        width = last - first
    if fence is not None:
        lines.append((fence, end, "code"))
    return lines


def _physical_lines(message: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    for line in message[start:end].split("\n"):
        # Claude Code leaves a backslash where a person asked for a new line.
        if length := len(line.rstrip().rstrip("\\").rstrip()):
            yield start, start + length
        start += len(line) + 1


def _line(message: str, first: int, last: int) -> tuple[int, int, Form]:
    marker = MARKER.match(message, first, last)
    assert marker, "every part of the pattern is optional"
    first = marker.end()
    if form := marker.lastgroup:
        return first, last, cast(Form, form)
    return first, last, "heading" if BOLD_LINE.fullmatch(message, first, last) else "prose"


def _continues(message: str, above: tuple[int, int, Form], line: tuple[int, int, Form]) -> bool:
    return (
        above[2] in ("prose", "item")
        and line[2] == "prose"
        and message[above[1] - 1] not in ".!?:"
        and message[line[0]].islower()
        and message.count("\n", above[1], line[0]) == 1
    )


def _spans(message: str, first: int, last: int) -> list[tuple[int, int]]:
    spans = []
    for found in STOP.finditer(message, first, last):
        stop = found.end()
        # A bare number before the full stop is a list marker inside the line: "**2. Tilde paths**".
        if (
            not found.lastgroup
            or message.endswith(NO_STOP, first, stop)
            or (stop - first <= 5 and _is_number(message[first:stop]))
        ):
            continue
        spans.append((first, stop))
        first = stop
        while first < last and message[first].isspace():
            first += 1
    return [*spans, (first, last)] if first < last else spans


def _is_number(text: str) -> bool:
    return text.strip("*_.").isdigit()
