"""Statements (L0) into memories (L1) and a brief (L2). Pure: no clock, no model, and any order of input will do."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice

from msgspec import Struct
from msgspec.structs import replace

from hardwon.brief.render import in_sections, within
from hardwon.brief.repeats import Said, gathered, overlap
from hardwon.brief.statements import SHORTLIST_SIZE, Ranking, Statement, Written
from hardwon.brief.supersession import find_superseded
from hardwon.brief.wording import point_of
from hardwon.failures.harm import harm_in
from hardwon.gate.classify import BUILT_IN_IDS
from hardwon.gate.rules import is_lasting
from hardwon.text.plain import count_tokens
from hardwon.types.gating import StandingQuery
from hardwon.types.points import Point

MEMORY_TOKENS, BRIEF_TOKENS = 1024, 600
WRITTEN_TOKENS = 900
"""The room that a model's points get on top."""
FIT_FOR_MEMORY = 0.1
BEST_FEW, AGENTS_NOTES = 5, 3
FROM_ONE_TALK = 2
"""More than these from one conversation are the details of its task."""
SAME_TOPIC, RIVAL = 0.3, 0.5
"""Shares of terms from which a second line adds too little, and from which two rules may disagree."""
UNSURE = ("line", "recurring", "memory")
MOST_RULES = 60
"""More than fit into the brief."""


class Choices(Struct, frozen=True):
    """What the person decided, by the id of a statement or a point."""

    pinned: frozenset[str] = frozenset()
    dropped: Mapping[str, str] = {}
    """When."""
    corrected: Mapping[str, str] = {}
    """By which correction."""


class Synthesis(Struct, frozen=True):
    ranking: Ranking
    memories: dict[str, list[Point]]
    """By standing query. A query with nothing to say has no entry."""
    superseded: dict[str, str]
    """The id of each replaced statement, with the id of the one that replaced it."""


def synthesise(
    statements: Iterable[Statement],
    queries: Sequence[StandingQuery],
    observed: Sequence[Point] = (),
    written: Written = Written(),
    choices: Choices = Choices(),
) -> Synthesis:
    """`observed` are the commands and traps. Statements for a standing query that is not asked are left out."""
    asked = {query.id for query in queries}
    history = sorted(
        (s for s in statements if s.standing in asked and s.id not in choices.corrected), key=lambda s: (s.time, s.id)
    )
    history = [s for s in history if s.use != "none" or s.pinned]
    superseded, overruled = find_superseded([s for s in history if s.id not in choices.dropped])
    gone = superseded.keys() | overruled | choices.corrected.keys()
    # Whoever knew the old rule must hear of the change, however it was put.
    changes = {superseded[s.id] for s in history if s.id in superseded and (s.use == "rule" or s.curated)}
    history = [replace(s, use="rule") if s.id in changes and s.use in UNSURE else s for s in history]
    said = gathered(s for s in history if s.id not in gone and (s.use != "withdrawal" or s.pinned))
    out = [each for each in said if _is_dropped(each, choices.dropped)]
    said = [each for each in said if not _is_dropped(each, choices.dropped)]
    gone |= {statement.id for each in out for statement in each.statements}

    def standing(points: Iterable[Point]) -> list[Point]:
        lasting = (p for p in points if p.id in choices.pinned or not (p.cites and gone.issuperset(p.cites)))
        return [point for point in lasting if point.id not in choices.dropped and point.id not in choices.corrected]

    modelled = standing((*written.brief, *written.narrow))
    for_brief = {point.id for point in written.brief} | choices.pinned
    told = [point for point in modelled if point.id in for_brief]
    seen = written.seen if modelled else frozenset()
    lines = _lines(said, standing(observed), seen, out if not modelled else None)
    room = BRIEF_TOKENS + min(sum(count_tokens(point.text) + 8 for point in told), WRITTEN_TOKENS)
    curated = sum(each.best.curated for each in said[:MOST_RULES])
    brief = in_sections(within(room, chain(islice(lines, curated), told, lines), headings=True))
    narrow = tuple(point for point in modelled if point not in brief)
    dropped = [point for point in (*observed, *written.brief, *written.narrow) if point.id in choices.dropped]
    dropped += [_as_dropped(each, choices.dropped) for each in out]
    shortlist = tuple(replace(each.best, repeats=each.conversations) for each in said[:SHORTLIST_SIZE])
    memories = {query.id: points for query in queries if (points := _memory(query.id, (*brief, *narrow), said))}
    return Synthesis(Ranking(brief, narrow, tuple(dropped), shortlist), memories, superseded)


def _is_dropped(said: Said, dropped: Mapping[str, str]) -> bool:
    """A line stays out in any of its wordings, until the person says it again."""
    when = max(dropped.get(statement.id, "") for statement in said.statements)
    return bool(when) and not any(s.by_person and s.time > when and s.id not in dropped for s in said.statements)


def _as_dropped(said: Said, dropped: Mapping[str, str]) -> Point:
    """Under the id that was dropped, which is the one that brings it back."""
    return point_of(sorted(said.statements, key=lambda statement: statement.id not in dropped))


def _lines(
    said: Sequence[Said], observed: Sequence[Point], seen: frozenset[str], rejected: Sequence[Said] | None
) -> Iterator[Point]:
    """In the order in which they get room. Without `rejected`, a model has chosen the other lines."""
    sure = [
        each
        for each in said[:MOST_RULES]
        if each.best.curated or (each.best.use == "rule" and each.best.id not in seen)
    ]
    points = [point_of(each.statements, dated=_has_rival(each, sure)) for each in sure]
    curated = sum(each.best.curated for each in sure)
    yield from points[:curated]
    yield from (point for point in observed if point.kind == "command")
    yield from points[curated:]
    yield from (point for point in observed if point.kind != "command")
    noted = [each for each in said if each.best.use == "note" and not each.best.curated and not harm_in(each.best.text)]
    others = [] if rejected is None else _best_few(said, [*sure, *noted, *rejected])
    yield from (point_of(each.statements, dated=True) for each in [*noted[:AGENTS_NOTES], *others])


def _has_rival(rule: Said, rules: Sequence[Said]) -> bool:
    """Two rules that may disagree are both told, the newer first, and their dates let the reader choose."""
    return any(o is not rule and o.time != rule.time and overlap(rule.terms, o.terms) >= RIVAL for o in rules)


def _best_few(said: Sequence[Said], told: Sequence[Said]) -> list[Said]:
    chosen: list[Said] = []
    for each in said:
        best = each.best
        fits = best.use == "line" or (best.use == "recurring" and each.conversations > 1)
        if not fits or best.pinned or len(chosen) == BEST_FEW:
            continue
        # An agent does not set rules, and one that seems to may be repeating what it read.
        if not best.by_person and (is_lasting(best.text) or harm_in(best.text)):
            continue
        if sum(other.best.conversation == best.conversation for other in chosen) == FROM_ONE_TALK:
            continue
        if all(overlap(each.terms, other.terms) < SAME_TOPIC for other in (*told, *chosen)):
            chosen.append(each)
    return chosen


def _memory(standing: str, chosen: Sequence[Point], said: Sequence[Said]) -> list[Point]:
    """It ends early rather than fill up. The user asked their own query by name, so there a weak answer will do."""
    first = [point for point in chosen if point.standing == standing]
    known = {id_ for point in first for id_ in point.cites}
    rest = (
        point_of(each.statements)
        for each in said
        if each.best.standing == standing and each.best.id not in known
        if each.best.worth >= FIT_FOR_MEMORY
        or each.best.pinned
        or each.best.use == "rule"
        or standing not in BUILT_IN_IDS
    )
    return within(MEMORY_TOKENS, chain(first, rest))
