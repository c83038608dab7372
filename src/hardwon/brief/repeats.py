"""Statements into groups that each say one thing, the most valuable first."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from msgspec import Struct

from hardwon.brief.statements import Statement
from hardwon.text.words import terms

NEGATION = re.compile(r"(?i)\b(?:never|not?|stop)\b|n['’]t\b")
SAME = 0.6
"""The share of the shorter statement's terms that an agent's repeat has in common with the other."""


class Said(Struct):
    """Every statement that says one thing, the best wording first."""

    terms: frozenset[str]
    statements: list[Statement]

    @property
    def best(self) -> Statement:
        return self.statements[0]

    @property
    def time(self) -> str:
        return max(statement.time for statement in self.statements)

    @property
    def conversations(self) -> int:
        return len({statement.conversation for statement in self.statements})


def gathered(statements: Iterable[Statement]) -> list[Said]:
    found: list[Said] = []
    with_term: dict[tuple[str, str], list[int]] = defaultdict(list)
    for statement in sorted(statements, key=precedence, reverse=True):
        about = terms(statement.text)
        shared = Counter(at for term in about for at in with_term.get((statement.standing, term), ()))
        alike = sorted(at for at, count in shared.items() if count >= min(len(about), 3))
        if same := next((found[at] for at in alike if _repeats(statement, about, found[at])), None):
            same.statements.append(statement)
            continue
        for term in about:
            with_term[statement.standing, term].append(len(found))
        found.append(Said(about, [statement]))
    return found


def precedence(statement: Statement) -> tuple[int, float, str, str]:
    """Pins, a person's notes, their rules and an agent's notes, each the newest first; then the rest by worth."""
    sure = (statement.use == "note", statement.use == "rule", statement.curated, statement.pinned)
    level = max((level for level, holds in enumerate(sure, 1) if holds), default=0)
    return level, 0.0 if level else statement.worth, statement.time, statement.id


def overlap(one: frozenset[str], other: frozenset[str]) -> float:
    return len(one & other) / max(min(len(one), len(other)), 1)


def _repeats(statement: Statement, about: frozenset[str], better: Said) -> bool:
    """A person's words are only folded into ones that have all their terms: a single word may be the point."""
    if statement.curated:
        return (statement.text, statement.author) == (better.best.text, better.best.author)
    if not statement.by_person:
        return statement.use != "note" and overlap(about, better.terms) >= SAME
    same_way = len(NEGATION.findall(statement.text)) == len(NEGATION.findall(better.best.text))
    same_speaker = better.best.by_person and statement.author == better.best.author
    return same_way and same_speaker and about <= better.terms and len(about) * 3 >= len(better.terms) * 2
