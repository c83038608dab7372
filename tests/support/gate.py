"""Builders for the tests of the default gate and of synthesis."""

from hardwon.archive.chunker import Chunker
from hardwon.brief.statements import Statement
from hardwon.gate.extractive import ExtractiveGate
from hardwon.gate.rules import is_lasting, withdraws
from hardwon.types.gating import BUILT_IN, Chunk
from hardwon.types.turns import Turn


def chunks_of(text, role="user", before="", subagent=False) -> list[Chunk]:
    chunker = Chunker(subagent)
    chunker.feed(Turn("before", "agent" if role == "user" else "user", before, "", 1))
    chunker.feed(Turn("message", role, text, "", 2))
    return chunker.flush()


def kept(text, role="user", before="", subagent=False, queries=BUILT_IN, gate=None) -> list[tuple[str, str, str]]:
    """The standing query, the words and the context of each quote."""
    gate = gate or ExtractiveGate()
    return [
        (quote.standing, text[quote.start : quote.end], quote.context)
        for chunk in chunks_of(text, role, before, subagent)
        for quote in gate.decide(chunk, queries, {}).quotes
    ]


def said(text, day=1, role="user", standing="conventions", score=0.9, **more) -> Statement:
    time = f"2026-{1 + day // 28:02}-{1 + day % 28:02}T09:00:00.000Z"
    own = "withdrawal" if withdraws(text) else "rule" if is_lasting(text) else "line"
    more.setdefault("use", {"user": own, "agent": "line", "relayed": "memory"}.get(role, "note"))
    more.setdefault("worth", 0.5)
    return Statement(more.pop("id", f"{day}:{role}:{text}"), standing, text, time, role, score, **more)
