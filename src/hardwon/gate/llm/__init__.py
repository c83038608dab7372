"""The LLM gate: the GRU-Mem loop over an OpenAI-compatible endpoint."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import product

from hardwon.errors import HardwonError
from hardwon.gate.llm.loop import Loop
from hardwon.gate.llm.prompts import VERSION
from hardwon.gate.llm.windows import Span, pack, piece_of
from hardwon.gate.spans import context_for
from hardwon.models.chat import Llm
from hardwon.text.sentences import split_sentences
from hardwon.types.gating import Chunk, Decision, Quote, StandingQuery

SCORE = 0.75
"""A model says yes or no and gives no confidence, so all its evidence ranks alike."""
LONGEST_EVIDENCE = 600
"""In characters. A quote grows to whole sentences only up to this size."""


class Undecided(HardwonError):
    """The model's reply was of no use. That says nothing about the chunk."""


class LlmGate:
    """Decides one chunk at a time. The exit gate is off, because a standing query is never answered for good."""

    version = VERSION

    def __init__(self, loop: Loop) -> None:
        self.loop = loop
        self.name = gate_name(loop.llm)

    def decide(self, chunk: Chunk, queries: Sequence[StandingQuery], memory: Mapping[str, str]) -> Decision:
        """Raises `Undecided` if a step failed and no other found evidence, since "no" would be a guess."""
        memories, quotes, verdicts = dict(memory), [], []
        for window, query in product(pack([piece_of(chunk)], self.loop.llm.step_tokens), queries):
            step = self.loop.step(query.question, window, memories.get(query.id, ""))
            memories[query.id] = step.memory
            quotes += quotes_of(chunk, query.id, step.spans)
            verdicts.append(step.verdict)
            if verdicts[-2:] == ["malformed", "malformed"]:
                break  # The model does not follow the format here, and more calls would be wasted.
        if not quotes and (failures := set(verdicts) - {"no"}):
            raise Undecided(f"the replies of {self.loop.llm.name} were {' or '.join(sorted(failures))}")
        return Decision("the model quoted evidence" if quotes else "the model found no evidence", tuple(quotes))


def gate_name(llm: Llm) -> str:
    return f"llm:{llm.name}"


def quotes_of(chunk: Chunk, standing: str, spans: Iterable[Span]) -> list[Quote]:
    """The chunk's spans as evidence that reads well: whole sentences, with those that overlap joined."""
    sentences = split_sentences(chunk.turn.text, chunk.start, chunk.end)
    quotes: list[Quote] = []
    for span in sorted(span for span in spans if span.id == chunk.id):
        touched = [span, *(each for each in sentences if each.start < span.end and span.start < each.end)]
        start, end = min(each.start for each in touched), max(each.end for each in touched)
        if end - start > LONGEST_EVIDENCE:
            start, end = span.start, span.end
        if quotes and start < quotes[-1].end:
            last = quotes.pop()
            start, end = min(start, last.start), max(end, last.end)
        context = context_for(chunk, chunk.turn.text[start:end]) if chunk.turn.role == "user" else ""
        quotes.append(Quote(standing, start, end, SCORE, context))
    return quotes
