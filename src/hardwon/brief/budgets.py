"""Ranked points as Markdown within a budget: a memory (L1), and the brief (L2) made from the memories."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence

from hardwon.brief.points import Point
from hardwon.brief.statements import Digest
from hardwon.brief.wording import shorten, tidy
from hardwon.text.plain import count_tokens, one_line

MEMORY_TOKENS = 1024
BRIEF_TOKENS = 600
OVERVIEW = ""
TITLES = {
    OVERVIEW: "Overview",
    "conventions": "Conventions",
    "decisions": "Decisions and design",
    "root-causes": "Pitfalls and causes",
    "procedures": "Procedures",
}
"""In the order of the brief. A user's own queries follow, under their ids."""

FIT_FOR_BRIEF, FIT_FOR_MEMORY = 1.1, 0.5
FEW = 3
"""A young project is better off with this many weak lines than with none."""
CROWDING = 0.2
"""What each line costs the next one of its section, so that no section takes the whole brief."""
SAME_POINT = 0.35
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


def choose_memories(ranked: Mapping[str, Sequence[Point]]) -> dict[str, list[Point]]:
    """The points of each memory. It ends early rather than fill up with weak ones."""
    bar = _bar(FIT_FOR_MEMORY, ranked)
    chosen = {
        # The user asked their own query by name, and a weak answer is more use than none.
        standing: _within_memory([point for point in points if point.worth >= bar or standing not in TITLES])
        for standing, points in ranked.items()
    }
    return {standing: points for standing, points in chosen.items() if points}


def _bar(fit: float, ranked: Mapping[str, Sequence[Point]]) -> float:
    best = sorted((point.worth for points in ranked.values() for point in points), reverse=True)[:FEW]
    return min([fit, *best])


def _within_memory(points: Sequence[Point]) -> list[Point]:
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
    order = [section for section in (TITLES | dict.fromkeys(memories, "")) if section in chosen]
    text = "".join(_heading(section) + "".join(map(bullet, chosen[section])) for section in order)
    parents = dict.fromkeys(point.statement.standing for section in order for point in chosen[section])
    return Digest(text.strip(), tuple(parents))


def _heading(standing: str) -> str:
    return f"\n## {TITLES.get(standing) or one_line(standing)}\n"


def _choose(memories: Mapping[str, Sequence[Point]]) -> dict[str, list[Point]]:
    """Take the best point again and again, each time marking down those that are like it."""
    everything = [(OVERVIEW if p.overview else standing, p) for standing, points in memories.items() for p in points]
    spread = Counter(term for _, point in everything for term in point.terms)
    rarity = {term: math.log(1 + len(everything) / count) for term, count in spread.items()}
    bar = _bar(FIT_FOR_BRIEF, memories)
    waiting = sorted((entry for entry in everything if entry[1].worth >= bar), key=lambda entry: -entry[1].worth)
    values = [point.worth for _, point in waiting]
    chosen: dict[str, list[Point]] = {}
    room = BRIEF_TOKENS
    while waiting:
        best = values.index(max(values))
        values.pop(best)
        standing, point = waiting.pop(best)
        cost = count_tokens(bullet(point)) + (0 if standing in chosen else count_tokens(_heading(standing)))
        if cost > room or any(_restates(point, other, rarity) for points in chosen.values() for other in points):
            continue
        chosen.setdefault(standing, []).append(point)
        room -= cost
        for at, (other_standing, other) in enumerate(waiting):
            values[at] -= CROWDING * (other_standing == standing) + _likeness(point, other, rarity)
    return chosen


def _restates(point: Point, chosen: Point, rarity: Mapping[str, float]) -> bool:
    """The same point under another standing query, or an agent's echo of a person's rule."""
    if point.statement.curated or point.statement.standing == "conventions":
        return point.line == chosen.line
    return len(point.terms & chosen.terms) >= 3 and _overlap(point, chosen, rarity) >= SAME_POINT


def _likeness(point: Point, other: Point, rarity: Mapping[str, float]) -> float:
    same_hour = point.statement.time[:13] == other.statement.time[:13]
    return SAME_TOPIC * _overlap(point, other, rarity) + SAME_HOUR * same_hour


def _overlap(point: Point, other: Point, rarity: Mapping[str, float]) -> float:
    """The share of the shorter line's terms that the other has too, rare terms counting more."""

    def weight(terms: frozenset[str]) -> float:
        return math.fsum(rarity[term] for term in terms)

    shared = point.terms & other.terms
    return weight(shared) / min(weight(point.terms), weight(other.terms)) if shared else 0.0
