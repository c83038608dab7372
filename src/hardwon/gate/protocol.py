"""Gates: each decides for a chunk whether it holds evidence for a standing query."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from hardwon.types.gating import Chunk, Decision, StandingQuery


class Gate(Protocol):
    """A gate's name and version are logged with each of its decisions."""

    name: str
    version: int

    def decide(self, chunk: Chunk, queries: Sequence[StandingQuery], memory: Mapping[str, str]) -> Decision:
        """Quote the evidence in `chunk` for `queries`. `memory` holds each query's memory so far, by its id."""
        ...
