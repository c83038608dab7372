"""From a gate's decision to the events that record it."""

from collections.abc import Sequence

from hardwon.gate.events import DECISION, EVIDENCE, DecisionData, EvidenceData
from hardwon.ids import stable_id
from hardwon.types.events import Draft
from hardwon.types.gating import Chunk, Decision, Quote
from hardwon.types.turns import Place, Transcript


def decision_id(chunk: Chunk, run: str = "") -> str:
    """`run` tells later passes, of another gate or for a new standing query, from the one at ingest."""
    return stable_id(chunk.id, "decision", run)


def evidence_id(chunk: Chunk, quote: Quote) -> str:
    return stable_id(chunk.turn.id, "evidence", quote.standing, quote.start, quote.end)


def speaker(chunk: Chunk) -> str:
    """A subagent's "user" is a model."""
    return "relayed" if chunk.subagent and chunk.turn.role == "user" else chunk.turn.role


def evidence_drafts(
    transcript: Transcript, chunk: Chunk, quotes: Sequence[Quote], gate: str, version: int
) -> list[Draft]:
    """For the memory stream. Whatever the gate says, only a person's own words become a convention."""
    turn, drafts = chunk.turn, []
    place = Place(
        "", *(getattr(turn.place, name) or getattr(transcript.place, name) for name in Place.__struct_fields__[1:])
    )
    for quote in quotes:
        if quote.standing == "conventions" and speaker(chunk) != "user":
            continue
        data = EvidenceData(
            standing=quote.standing,
            text=turn.text[quote.start : quote.end],
            role=speaker(chunk),
            score=round(quote.score, 3),
            agent=transcript.agent,
            line=turn.line,
            start=quote.start,
            end=quote.end,
            chunk=chunk.id,
            gate=gate,
            context=quote.context,
            place=place,
        )
        sources = (turn.id, *([chunk.before.id] if quote.context and chunk.before else []), transcript.key)
        drafts.append(EVIDENCE.draft(evidence_id(chunk, quote), data, transcript.key, sources, turn.time, version))
    return drafts


def decision_draft(
    transcript: Transcript,
    chunk: Chunk,
    decision: Decision,
    evidence: Sequence[Draft],
    gate: str,
    version: int,
    run: str = "",
) -> Draft:
    """For the archive."""
    data = DecisionData(chunk.id, gate, decision.reason, chunk.start, chunk.end, tuple(draft.id for draft in evidence))
    turn = chunk.turn
    return DECISION.draft(decision_id(chunk, run), data, turn.id, (turn.id, transcript.key), turn.time, version)
