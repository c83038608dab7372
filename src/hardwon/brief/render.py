"""Points as Markdown, within a budget."""

from collections.abc import Iterable, Sequence

from hardwon.text.plain import count_tokens
from hardwon.types.points import Kind, Point

HEADINGS: dict[Kind, str] = {
    "rule": "Conventions",
    "command": "Commands that work here",
    "trap": "Traps",
    "decision": "Decisions and design",
    "pitfall": "Pitfalls and causes",
    "procedure": "Procedures",
}
"""In the order of the brief."""


def in_sections(points: Iterable[Point]) -> tuple[Point, ...]:
    return tuple(sorted(points, key=lambda point: list(HEADINGS).index(point.kind)))


def bullets(points: Iterable[Point]) -> str:
    return "\n".join(f"- {point.text}" for point in points)


def brief_text(points: Sequence[Point]) -> str:
    sections = ((heading, [point for point in points if point.kind == kind]) for kind, heading in HEADINGS.items())
    return "\n\n".join(f"## {heading}\n{bullets(lines)}" for heading, lines in sections if lines)


def within(tokens: int, points: Iterable[Point], *, headings: bool = False) -> list[Point]:
    """The first that fit."""
    kept, kinds = [], set()
    for point in points:
        cost = count_tokens(f"- {point.text}\n")
        cost += count_tokens(f"\n## {HEADINGS[point.kind]}\n") if headings and point.kind not in kinds else 0
        if cost <= tokens:
            kept.append(point)
            kinds.add(point.kind)
            tokens -= cost
        elif tokens < 40:
            break
    return kept
