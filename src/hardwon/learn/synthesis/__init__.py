"""Statements (L0) into memories (L1) and a brief (L2)."""

from collections.abc import Iterable, Sequence

from hardwon.learn.synthesis.statements import Digest, Statement, Synthesis
from hardwon.types.gating import StandingQuery

__all__ = ["Digest", "Statement", "Synthesis", "synthesise"]


def synthesise(statements: Iterable[Statement], queries: Sequence[StandingQuery]) -> Synthesis:
    ranked = sorted(statements, key=lambda s: (-s.score, s.time, s.id))
    memories = {}
    for query in queries:
        if best := [s for s in ranked if s.standing == query.id][:3]:
            memories[query.id] = Digest("\n".join(f"- {s.text[:150]}" for s in best), tuple(s.id for s in best))
    return Synthesis(memories, {}, Digest("\n".join(m.text for m in memories.values()), tuple(memories)))
