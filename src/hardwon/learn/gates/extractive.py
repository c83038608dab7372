"""The default gate: scores sentences and keeps the best ones verbatim."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from hardwon.types.gating import Chunk, Decision, Quote, StandingQuery

CUES = (("conventions", r"\b(always|never|from now on)\b"), ("root-causes", r"\b(because|root cause)\b"),
        ("decisions", r"\b(decided|instead of)\b"))


class ExtractiveGate:
    name = "extractive"
    version = 1

    def __init__(self, weights: Path | None = None) -> None:
        self._weights = weights

    def decide(self, chunk: Chunk, queries: Sequence[StandingQuery], memory: Mapping[str, str]) -> Decision:
        asked = {query.id for query in queries} - (set() if chunk.turn.role == "user" else {"conventions"})
        quotes = []
        for found in re.finditer(r"\S.*?(?:[.!?](?=\s)|$)", chunk.text, re.M):
            for standing, cue in CUES:
                if standing in asked and re.search(cue, found[0], re.I):
                    quotes.append(Quote(standing, chunk.start + found.start(), chunk.start + found.end(), 0.5))
                    break
        return Decision("cue words" if quotes else "no cue words", tuple(quotes))
