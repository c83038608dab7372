"""Statements (L0) into memories (L1) and a brief (L2). Pure: no clock, no model, and any order of input will do."""

from collections.abc import Iterable, Sequence

from hardwon.brief.budgets import choose_memories, write_brief, write_memory
from hardwon.brief.points import rank_points
from hardwon.brief.statements import Statement, Synthesis
from hardwon.brief.supersession import find_superseded
from hardwon.types.gating import StandingQuery


def synthesise(statements: Iterable[Statement], queries: Sequence[StandingQuery]) -> Synthesis:
    """A project's memories and brief. Statements for a standing query that is not in `queries` are left out."""
    asked = {query.id for query in queries}
    history = sorted((s for s in statements if s.standing in asked), key=lambda s: (s.time, s.id))
    superseded, overruled = find_superseded(history)
    live = [s for s in history if s.id not in superseded and s.id not in overruled]
    ranked = rank_points(live, replacing=set(superseded.values()))
    points = choose_memories(ranked)
    memories = {standing: write_memory(kept) for standing, kept in points.items()}
    return Synthesis(memories, superseded, write_brief(points))
