"""Ranked points as Markdown within a budget: a memory (L1), and the brief (L2) made from the memories."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence

from hardwon.learn.synthesis.points import Point
from hardwon.learn.synthesis.statements import Digest
from hardwon.learn.synthesis.wording import shorten, tidy
from hardwon.text import count_tokens, one_line

MEMORY_TOKENS = 1024
BRIEF_TOKENS = 600
TITLES = {
    "conventions": "Conventions",
    "decisions": "Decisions and design",
    "root-causes": "Pitfalls and causes",
    "procedures": "Procedures",
}
"""In the order of the brief. A user's own queries follow, under their ids."""

FIT, PASSABLE, FEW = 1.1, -1.5, 6
CROWDING = 0.2
"""What each line costs the next one of its section, so that no section takes the whole brief."""
SAME_TOPIC = 2.5
SAME_HOUR = 0.5


def bullet(point: Point) -> str:
    statement = point.statement
    line = shorten(point.line)
    if not statement.curated and line[-1].isascii() and (line[-1].isalnum() or line[-1] in "`)"):
        line += "."
    if statement.context:
        line += f" (in reply to “{shorten(tidy(statement.context), 200)}”)"
    if statement.author:
        line += f" — {shorten(one_line(statement.author), 60)}"
    return f"- {line}\n"


def within_memory(points: Sequence[Point]) -> list[Point]:
    """The best points that fit into one memory."""
    kept, room = [], MEMORY_TOKENS
    for point in points:
        if (cost := count_tokens(bullet(point))) <= room:
            kept.append(point)
            room -= cost
        elif room < 40:
            break
    return kept


def write_memory(points: Sequence[Point]) -> Digest:
    parents = dict.fromkeys(parent for point in points for parent in point.parents)
    return Digest("".join(map(bullet, points)).rstrip(), tuple(parents))


def write_brief(memories: Mapping[str, Sequence[Point]]) -> Digest:
    chosen = _choose(memories)
    order = [standing for standing in (TITLES | dict.fromkeys(memories, "")) if standing in chosen]
    text = "".join(_heading(standing) + "".join(map(bullet, chosen[standing])) for standing in order)
    return Digest(text.strip(), tuple(order))


def _heading(standing: str) -> str:
    return f"\n## {TITLES.get(standing) or one_line(standing)}\n"


def _choose(memories: Mapping[str, Sequence[Point]]) -> dict[str, list[Point]]:
    """Take the best point again and again, each time marking down those that are like it."""
    everything = [(standing, point) for standing, points in memories.items() for point in points]
    spread = Counter(term for _, point in everything for term in point.terms)
    rarity = {term: math.log(1 + len(everything) / count) for term, count in spread.items()}
    # A young project's brief is better with its few weak lines than empty.
    everything.sort(key=lambda entry: -entry[1].worth)
    waiting = [entry for at, entry in enumerate(everything) if entry[1].worth >= (FIT if at >= FEW else PASSABLE)]
    values = [point.worth for _, point in waiting]
    chosen: dict[str, list[Point]] = {}
    room = BRIEF_TOKENS
    while waiting:
        best = values.index(max(values))
        values.pop(best)
        standing, point = waiting.pop(best)
        cost = count_tokens(bullet(point)) + (0 if standing in chosen else count_tokens(_heading(standing)))
        if cost > room or any(_restates(point, other) for points in chosen.values() for other in points):
            continue
        chosen.setdefault(standing, []).append(point)
        room -= cost
        for at, (other_standing, other) in enumerate(waiting):
            values[at] -= CROWDING * (other_standing == standing) + _likeness(point, other, rarity)
    return chosen


def _restates(point: Point, chosen: Point) -> bool:
    """The same words under another standing query, or an agent's echo of a person's rule."""
    shared = len(point.terms & chosen.terms)
    if point.statement.by_person:
        return point.line == chosen.line
    return shared >= 3 and shared >= 0.45 * min(len(point.terms), len(chosen.terms))


def _likeness(point: Point, other: Point, rarity: Mapping[str, float]) -> float:
    def weight(terms: frozenset[str]) -> float:
        return math.fsum(rarity[term] for term in terms)

    shared = weight(point.terms & other.terms) / max(min(weight(point.terms), weight(other.terms)), 1e-9)
    return SAME_TOPIC * shared + SAME_HOUR * (point.statement.time[:13] == other.statement.time[:13])
