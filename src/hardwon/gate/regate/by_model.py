"""The LLM gate over one project's pending chunks. The store is locked only to commit, never during a call."""

from msgspec import Struct

from hardwon.errors import Unavailable
from hardwon.gate.guard import CycleGuard
from hardwon.gate.llm import gate_name, quotes_of
from hardwon.gate.llm.events import STEP, StepData
from hardwon.gate.llm.loop import LoopStep
from hardwon.gate.llm.prompts import VERSION
from hardwon.gate.llm.replies import with_quotes
from hardwon.gate.llm.usage import Meter
from hardwon.gate.llm.windows import pack, piece_of
from hardwon.gate.recording import decision_draft, evidence_drafts
from hardwon.gate.regate.overruling import Overruling
from hardwon.gate.regate.steps import Backlog, Batch
from hardwon.store.store import Store
from hardwon.types.events import Draft, new_id, now
from hardwon.types.gating import Decision, StandingQuery

PATIENCE = 12
"""Useless replies in a row, after which the model is taken not to know the format."""


class _Found(Struct):
    """The events of one query's pass over a batch."""

    evidence: list[Draft] = []
    verdicts: list[Draft] = []
    decisions: list[Draft] = []
    chunks: dict[str, tuple[str, ...]] = {}
    refused: bool = False
    """Whether a rule threw out one of the model's quotes."""


class ModelPass:
    def __init__(self, store: Store, meter: Meter, backlog: Backlog) -> None:
        self._store, self._meter, self._backlog = store, meter, backlog
        self._loop, self._gate = meter.loop, gate_name(meter.loop.llm)
        self._guard, self._verdicts = CycleGuard(store), Overruling(store, backlog.project)
        self._useless = 0

    def restore(self) -> None:
        """Make this model's logged verdicts count again, where another gate has overruled them since."""
        decided = self._backlog.decided.items()
        drafts = [draft for (chunk, query), keep in decided for draft in self._verdicts.overrule(chunk, query, keep)]
        self._store.append(self._backlog.project, drafts)

    def decide(self, batch: Batch) -> None:
        """Whatever was answered is committed, even if a later call fails."""
        for query in batch.queries:
            step = self._read(batch, query)
            with self._store.writing():
                self._commit(batch, query, step)
                self._meter.log()
            self._useless = 0 if step.decided else self._useless + 1
            if self._useless >= PATIENCE:
                raise Unavailable(
                    f"{PATIENCE} replies of {self._loop.llm.name} in a row were of no use. Choose a stronger or a "
                    "trained model, or turn its reasoning off with llm.request"
                )

    def _read(self, batch: Batch, query: StandingQuery) -> LoopStep:
        """All of the batch's windows as one step, which fails if any of them does."""
        memory, spans = self._backlog.memory(query), ()
        for window in pack(map(piece_of, batch.chunks), self._loop.llm.step_tokens):
            step = self._loop.step(query.question, window, memory)
            if not step.decided:
                return step
            memory, spans = step.memory, (*spans, *step.spans)
        return LoopStep("yes" if spans else "no", memory, spans)

    def _commit(self, batch: Batch, query: StandingQuery, step: LoopStep) -> None:
        """The step comes last, so that an interruption leaves the chunks pending rather than without evidence."""
        project, event_id = self._backlog.project, new_id()
        sources = (*dict.fromkeys(chunk.turn.id for chunk in batch.chunks), batch.transcript.key)
        found = self._found(batch, query, step, event_id) if step.decided else _Found()
        memory = self._memory_after(query, step, found)
        if memory and (earlier := self._backlog.memories.get(query.id)):
            sources += (earlier.id,)
        data = StepData(step.verdict, {chunk.id: found.chunks.get(chunk.id, ()) for chunk in batch.chunks}, memory)
        # Forgetting a piece of evidence must reach the memory that repeats it.
        sources += tuple(draft.id for draft in found.evidence)
        self._store.append(project, [*found.evidence, *found.verdicts])
        logged = STEP.draft(event_id, data, self._backlog.reading(query), sources, now())
        self._store.append(project, [*found.decisions, logged])
        if event := self._store.records.event(event_id, StepData):
            self._backlog.take(query, event)

    def _found(self, batch: Batch, query: StandingQuery, step: LoopStep, run: str) -> _Found:
        found = _Found()
        for chunk in batch.chunks:
            quotes = tuple(quotes_of(chunk, query.id, step.spans))
            reason = (
                f"Kept for {query.id}: the model quoted it." if quotes else f"The model kept nothing for {query.id}."
            )
            decision = self._guard.filter(chunk, Decision(reason, quotes))
            evidence = evidence_drafts(batch.transcript, chunk, decision.quotes, self._gate, VERSION)
            forgotten = self._store.records.erased(draft.id for draft in evidence)
            evidence = [draft for draft in evidence if draft.id not in forgotten]
            found.chunks[chunk.id] = tuple(draft.id for draft in evidence)
            found.refused |= len(evidence) < len(quotes)
            found.evidence += evidence
            if verdicts := self._verdicts.overrule(chunk.id, query.id, found.chunks[chunk.id]):
                found.verdicts += verdicts
                found.decisions.append(
                    decision_draft(batch.transcript, chunk, decision, evidence, self._gate, VERSION, run)
                )
        return found

    def _memory_after(self, query: StandingQuery, step: LoopStep, found: _Found) -> str:
        """Empty if it is unchanged. A candidate that rests on a refused quote would let that in by the back door."""
        if not found.evidence:
            return ""
        if not found.refused:
            return step.memory
        quotes = (draft.data.text for draft in found.evidence)
        return with_quotes(self._backlog.memory(query), quotes, self._loop.llm.memory_tokens)
