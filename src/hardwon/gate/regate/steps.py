"""The LLM gate's logged steps, and the work that they leave."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from msgspec import Struct

from hardwon.archive.chunks import archived_chunks
from hardwon.gate.events import DECISION
from hardwon.gate.extractive import ExtractiveGate
from hardwon.gate.llm import gate_name
from hardwon.gate.llm.events import STEP, StepData
from hardwon.gate.llm.prompts import VERSION
from hardwon.gate.standing import queries_of
from hardwon.ids import stable_id
from hardwon.models.chat import Llm
from hardwon.store.store import Store
from hardwon.text.plain import count_tokens
from hardwon.types.events import Event
from hardwon.types.gating import Chunk, StandingQuery
from hardwon.types.turns import Transcript

ATTEMPTS = 2
"""After this many useless replies, a chunk waits for `mem regate`. Each ingest would pay for the same reply."""


class Batch(Struct, frozen=True):
    """Chunks of one transcript that are decided together, for the queries that have not read them."""

    transcript: Transcript
    chunks: list[Chunk]
    queries: tuple[StandingQuery, ...]


class Backlog:
    """What one model has decided in a project, and what is pending."""

    def __init__(self, store: Store, llm: Llm, project: str, *, retry: bool) -> None:
        self.project, self.queries = project, queries_of(store, project)
        self._store, self._llm, self._retry = store, llm, retry
        self.decided: dict[tuple[str, str], tuple[str, ...]] = {}
        """The evidence by chunk and standing query."""
        self.memories: dict[str, Event[StepData]] = {}
        self._failures: Counter[tuple[str, str]] = Counter()
        for query in self.queries:
            for event in store.records.events(STEP, project=project, about=self.reading(query)):
                self.take(query, event)
        # The default gate has decided each chunk that is closed.
        decisions = store.records.events(DECISION, project=project)
        first = [event.data for event in decisions if event.data.gate == ExtractiveGate.name]
        self.closed = {decision.chunk for decision in first}
        self.shown = {decision.chunk for decision in first if decision.evidence} if llm.prefilter else self.closed

    def reading(self, query: StandingQuery) -> str:
        """Another model, prompt or wording of the question reads everything anew."""
        return stable_id(gate_name(self._llm), VERSION, query.id, query.question)

    def take(self, query: StandingQuery, step: Event[StepData]) -> None:
        for chunk, evidence in step.data.chunks.items():
            if step.data.verdict in ("yes", "no"):
                self.decided[chunk, query.id] = evidence
            else:
                self._failures[chunk, query.id] += 1
        if step.data.memory:
            self.memories[query.id] = step

    def memory(self, query: StandingQuery) -> str:
        return step.data.memory if (step := self.memories.get(query.id)) else ""

    def pending(self, queries: Sequence[StandingQuery] | None = None) -> set[str]:
        return {
            chunk for query in queries or self.queries for chunk in self.shown if (chunk, query.id) not in self.decided
        }

    def batches(self) -> list[Batch]:
        """The oldest first, so that a memory ends with what is true now."""
        if not any(map(self._due, self.shown)):
            return []
        batches = [
            Batch(transcript.data, together, queries)
            for transcript, chunks in archived_chunks(self._store.records, self.project)
            for queries, alike in groupby((c for c in chunks if self._due(c.id)), lambda chunk: self._due(chunk.id))
            for together in _fitting(alike, self._llm.step_tokens)
        ]
        return sorted(batches, key=lambda batch: batch.chunks[0].turn.time)

    def _due(self, chunk: str) -> tuple[StandingQuery, ...]:
        return tuple(
            query
            for query in (self.queries if chunk in self.shown else ())
            if (chunk, query.id) not in self.decided and (self._retry or self._failures[chunk, query.id] < ATTEMPTS)
        )


def _fitting(chunks: Iterator[Chunk], tokens: int) -> Iterator[list[Chunk]]:
    """Whole chunks up to `tokens`. One that is larger stands alone, and takes several steps."""
    together: list[Chunk] = []
    used = 0
    for chunk in chunks:
        size = count_tokens(chunk.text)
        if together and used + size > tokens:
            yield together
            together, used = [], 0
        together.append(chunk)
        used += size
    if together:
        yield together
