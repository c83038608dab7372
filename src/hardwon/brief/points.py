"""Statements into points: each thing said once, ranked."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence

from msgspec import Struct

from hardwon.brief.score import PASSABLE, worth
from hardwon.brief.statements import Statement
from hardwon.brief.wording import wording
from hardwon.text.words import terms

CANDIDATES = 300
"""How many distinct statements of a standing query are weighed. A memory has room for about thirty."""
NAME = re.compile(r"(?<!\w)`([\w.-]*\w)|\b([A-Za-z]+[A-Z]\w*|[^\W_]+[-_.][\w.-]*\w)")
"""The first word of inline code, or a word that is shaped like an identifier."""
NEGATION = re.compile(r"(?i)\b(?:never|not?|stop)\b|n['’]t\b")
CURATED = 100.0
OVERVIEW = 3.0
CHANGE = 2.0
MAX_PARENTS = 5
RARE = 25
"""A term in more statements than this does not tell one topic from another."""


class Point(Struct):
    """The best wording of one thing, and every statement that says it, that wording's first."""

    line: str
    terms: frozenset[str]
    worth: float
    statements: list[Statement]
    overview: bool = False
    """It says what the project is, and opens the brief."""

    @property
    def statement(self) -> Statement:
        return self.statements[0]

    @property
    def parents(self) -> list[str]:
        return [statement.id for statement in self.statements[:MAX_PARENTS]]


def rank_points(statements: Sequence[Statement], replacing: Container[str] = ()) -> dict[str, list[Point]]:
    """The points of each standing query, the most valuable first.

    The statements come in order of time. `replacing` holds the ids of those that superseded another.
    """
    said: dict[str, dict[tuple[str, str], list[Statement]]] = defaultdict(lambda: defaultdict(list))
    for statement in reversed(statements):
        said[statement.standing][statement.text, statement.author].append(statement)
    candidates = {standing: _candidates(said[standing].values()) for standing in sorted(said)}
    found = [point for points in candidates.values() for point in points if not point.statement.curated]
    days = _days_by_name(found)
    for point, concludes, established in zip(found, _conclusions(found), _established(found, days), strict=True):
        # However much its topic matters, a line that reads badly is of no use.
        point.worth += (concludes + established) * min(max(point.worth, 0), 1)
        # Whoever remembers the old rule must hear of the change, however it was put.
        if point.statement.by_person and any(statement.id in replacing for statement in point.statements):
            point.worth = max(point.worth, CHANGE)
    if overview := _overview(found, days):
        overview.worth, overview.overview = overview.worth + OVERVIEW, True
    ranked = {}
    for standing, points in candidates.items():
        points = _collapse(sorted(points, key=lambda point: -point.worth))
        for point in points:
            point.worth += _recurrence(point.statements)
        ranked[standing] = sorted(points, key=lambda point: -point.worth)
    return ranked


def _candidates(repeats: Iterable[list[Statement]]) -> list[Point]:
    groups = [sorted(group, key=_promise, reverse=True) if len(group) > 1 else group for group in repeats]
    groups.sort(key=lambda group: _promise(group[0]) + _recurrence(group), reverse=True)
    return [point for group in groups[:CANDIDATES] if (point := _point(group))]


def _conclusions(points: Sequence[Point]) -> list[float]:
    """A matter that was worked on matters, and the last word on it is more often right than the first guess.

    So a point gains from earlier ones on its topic, and most if a person raised it.
    """
    spread = Counter(term for point in points for term in point.terms)
    seen: dict[str, list[int]] = defaultdict(list)
    gains = [0.0] * len(points)
    for at, point in sorted(enumerate(points), key=lambda entry: entry[1].statement.time):
        rare = [term for term in point.terms if spread[term] <= RARE]
        shared = Counter(earlier for term in rare for earlier in seen[term])
        related = [
            points[earlier].statement
            for earlier, count in shared.items()
            if count >= 2 and count * 4 >= min(len(point.terms), len(points[earlier].terms))
            if points[earlier].statement.time != point.statement.time
        ]
        raised = any(statement.standing == "conventions" for statement in related)
        gains[at] = 0.25 * math.log2(1 + min(len(related), 7)) + 0.3 * raised
        for term in rare:
            seen[term].append(at)
    return gains


def _established(points: Sequence[Point], days: Mapping[str, set[str]]) -> list[float]:
    """A name that comes up on several days is part of the project. It counts most as the line's subject."""
    established = {name for name, seen in days.items() if len(seen) > 1}
    return [
        0.6 * bool(established & _names(" ".join(point.line.split()[:4])))
        + 0.2 * bool(established & _names(point.line))
        if point.worth > 0
        else 0.0
        for point in points
    ]


def _overview(points: Sequence[Point], days: Mapping[str, set[str]]) -> Point | None:
    """The fullest line that says what the project's most constant name is or does: "tides predicts …"."""
    name = max(sorted(days), key=lambda name: len(days[name]), default="")
    if not name or len(days[name]) < 3:
        return None
    describes = re.compile(rf"(?i)`?{re.escape(name)}`? (?:is an?|(?!does|has|was|needs)[a-z]{{2,}}s) ")
    found = [point for point in points if point.worth >= -0.5 and describes.match(point.line)]
    return max(found, key=lambda point: point.worth + len(point.terms) / 10, default=None)


def _days_by_name(points: Sequence[Point]) -> dict[str, set[str]]:
    days: dict[str, set[str]] = defaultdict(set)
    for point in points:
        for name in _names(point.line):
            days[name].update(statement.time[:10] for statement in point.statements)
    return days


def _names(text: str) -> set[str]:
    return {(code or name).lower() for code, name in NAME.findall(text)}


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
            if len(shared := better.terms & point.terms) >= min(len(point.terms), 3) and _repeats(
                point, better, shared
            ):
                better.statements += point.statements
                break
        else:
            if point.worth >= PASSABLE:
                kept.append(point)
    return kept


def _repeats(point: Point, better: Point, shared: frozenset[str]) -> bool:
    """A person's rule is only folded into one that has all its terms: a single word may be what it is about."""
    if point.statement.by_person:
        same_way = bool(NEGATION.search(point.line)) == bool(NEGATION.search(better.line))
        return same_way and bool(shared) and shared == point.terms and len(shared) * 3 >= len(better.terms) * 2
    return len(shared) >= 0.6 * min(len(point.terms), len(better.terms)) > 0
