"""A user's own standing queries."""

import re
from collections.abc import Iterable

from hardwon.archive.chunks import archived_chunks
from hardwon.config import did_you_mean
from hardwon.errors import HardwonError, NotFound
from hardwon.gate.configured import default_gate, gate_weights
from hardwon.gate.events import EVIDENCE, REGATE, STANDING, RegateData, StandingData
from hardwon.gate.guard import CycleGuard
from hardwon.gate.recording import decision_draft, evidence_drafts
from hardwon.store.clock import later
from hardwon.store.events import TRANSCRIPT
from hardwon.store.store import Store
from hardwon.text.plain import one_line, printable
from hardwon.types.events import SHARED, Draft, Event, new_id, now
from hardwon.types.gating import BRIEF, BUILT_IN, StandingQuery


def queries_of(store: Store, project: str) -> list[StandingQuery]:
    """With `SHARED`, those that every project has."""
    events = store.indexes.records.events(STANDING)
    return standing_queries(event for event in events if event.project in (project, SHARED))


def add_standing(store: Store, query_id: str, question: str, project: str = SHARED) -> int:
    """Add or reword a query, and run it over the archive. Returns how much evidence that found."""
    if not re.fullmatch(r"[a-z0-9][a-z0-9-]{0,39}", query_id):
        raise HardwonError(f'"{query_id}" is no id for a standing query: use up to 40 small letters, digits and "-".')
    if query_id in (BRIEF, *(query.id for query in BUILT_IN)):
        raise HardwonError(f'"{query_id}" is built in. Choose another id.')
    if not (question := one_line(printable(question))):
        raise HardwonError("A standing query needs a question.")
    with store.writing():
        run = new_id()
        store.append(project, [STANDING.draft(run, StandingData(question), query_id, time=_next_time(store, project))])
        return _run_over_archive(store, StandingQuery(query_id, question), None if project == SHARED else project, run)


def remove_standing(store: Store, query_id: str, project: str = SHARED) -> None:
    """Its evidence leaves the memory, and the archive stays as it is."""
    with store.writing():
        own = [query.id for query in queries_of(store, project) if query not in BUILT_IN]
        if query_id in (query.id for query in BUILT_IN):
            raise HardwonError(f'"{query_id}" is built in, and cannot be removed.')
        if query_id not in own:
            raise NotFound(f'There is no standing query "{query_id}"{did_you_mean(query_id, own)}.')
        store.append(project, [STANDING.draft(new_id(), StandingData(""), query_id, time=_next_time(store, project))])


def _next_time(store: Store, project: str) -> str:
    return later(store.records, project, STANDING)


def _run_over_archive(store: Store, query: StandingQuery, project: str | None, run: str) -> int:
    gate, guard, found = default_gate(gate_weights(store)), CycleGuard(store), 0
    # What an earlier wording of the question found counts only if this one finds it too.
    earlier = {e.data.chunk for e in store.records.events(EVIDENCE) if e.data.standing == query.id}
    with store.reporter.task("Reading the archive", store.records.count_events(TRANSCRIPT, project)) as advance:
        for transcript, chunks in archived_chunks(store.records, project):
            memory: list[Draft] = []
            archive: list[Draft] = []
            for chunk in chunks:
                decision = guard.filter(chunk, gate.decide(chunk, [query], {}))
                evidence = evidence_drafts(transcript.data, chunk, decision.quotes, gate.name, gate.version)
                if evidence:
                    archive.append(
                        decision_draft(transcript.data, chunk, decision, evidence, gate.name, gate.version, run)
                    )
                if chunk.id in earlier:
                    verdict = RegateData((query.id,), tuple(draft.id for draft in evidence))
                    memory.append(REGATE.draft(new_id(), verdict, chunk.id, (chunk.turn.id,), now()))
                memory += evidence
                found += len(evidence)
            store.append(transcript.project, memory)
            store.append(transcript.project, archive)
            advance(1)
    return found


def standing_queries(events: Iterable[Event[StandingData]]) -> list[StandingQuery]:
    """The built-in ones, then the user's. `events` are in time order."""
    questions = {query.id: query.question for query in BUILT_IN} | {e.about: e.data.question for e in events}
    return [StandingQuery(id_, question) for id_, question in questions.items() if question]
