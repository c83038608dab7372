"""Statements into points: each thing said once, ranked."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec import Struct

from hardwon.learn.synthesis.statements import Statement
from hardwon.learn.synthesis.wording import wording
from hardwon.learn.synthesis.worth import worth
from hardwon.learn.words import terms

CANDIDATES = 400
"""How many distinct statements of a standing query are weighed. A memory has room for about thirty."""
CURATED = 100.0
MAX_PARENTS = 5


class Point(Struct):
    """The best wording of one thing, and every statement that says it, that wording's first."""

    line: str
    terms: frozenset[str]
    worth: float
    statements: list[Statement]

    @property
    def statement(self) -> Statement:
        return self.statements[0]

    @property
    def parents(self) -> list[str]:
        return [statement.id for statement in self.statements[:MAX_PARENTS]]


def rank_points(statements: Sequence[Statement]) -> list[Point]:
    """The points of one standing query's statements, which come in order of time. The most valuable is first."""
    said: dict[tuple[str, str], list[Statement]] = defaultdict(list)
    for statement in reversed(statements):
        said[statement.text, statement.author].append(statement)
    groups = [sorted(group, key=_promise, reverse=True) for group in said.values()]
    groups.sort(key=lambda group: _promise(group[0]) + _recurrence(group), reverse=True)
    points = _collapse(sorted(filter(None, map(_point, groups[:CANDIDATES])), key=lambda point: -point.worth))
    for point in points:
        point.worth += _recurrence(point.statements)
    return sorted(points, key=lambda point: -point.worth)


def _promise(statement: Statement) -> float:
    """A cheap guess at the worth."""
    return CURATED * (statement.curated + statement.pinned) + statement.by_person / 2 + statement.score


def _recurrence(statements: Iterable[Statement]) -> float:
    """What comes up again on other days matters. Repeats within a day are only the agent's summaries."""
    return 0.5 * math.log2(len({statement.time[:10] for statement in statements}))


def _point(group: list[Statement]) -> Point | None:
    best = group[0]
    if best.curated:
        # A person chose these words, so they stay as they are. Among them, the newest is first.
        line, value = " ".join(best.text.split()), CURATED * (1 + best.pinned)
    else:
        line = wording(best.text, by_person=best.by_person)
        value = worth(best, line)
    return Point(line, terms(line), value, group) if line else None


def _collapse(points: Iterable[Point]) -> list[Point]:
    kept: list[Point] = []
    for point in points:
        for better in kept:
            if len(shared := better.terms & point.terms) >= min(len(point.terms), 3) and _repeats(point, better, shared):
                better.statements += point.statements
                break
        else:
            kept.append(point)
    return kept


def _repeats(point: Point, better: Point, shared: frozenset[str]) -> bool:
    """A person's rule is only folded into one that has all its terms: a single word may be what it is about."""
    if point.statement.by_person:
        return bool(shared) and shared == point.terms and len(shared) * 3 >= len(better.terms) * 2
    return len(shared) >= 0.6 * min(len(point.terms), len(better.terms)) > 0
