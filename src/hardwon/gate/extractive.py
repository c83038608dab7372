"""The default gate: a linear model scores each sentence, and the best are kept verbatim."""

import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from hardwon.gate.classify import BUILT_IN_IDS, answers, built_in_standing, is_rule
from hardwon.gate.features import Reading, describe, read_chunk
from hardwon.gate.rules import is_lasting
from hardwon.gate.spans import choice_answered, context_for, widen
from hardwon.gate.weights import Weights, load_weights
from hardwon.text.words import terms
from hardwon.types.gating import Chunk, Decision, Quote, StandingQuery

MAX_COMMANDS = 2
MAX_SENTENCE = 700
"""Longer runs without a full stop are data, not prose."""
ON_TOPIC = -2.0
"""The margin for a command, or an answer to a user's own query. It shuts out little but narration."""
COMMANDS = frozenset({"absolute", "forbids", "duty", "should", "prefers", "how"})
NEVER = -math.inf
WORDING = {1: "is worded like what lasts", -1: "is worded like passing talk"}


class ExtractiveGate:
    """Needs no model and no memory: a decision follows from the chunk's message and the one before it.

    A reason never repeats the message's words, so that erasing them leaves no trace in the decision.
    """

    name = "extractive"
    version = 2

    def __init__(self, weights: Path | Weights | None = None) -> None:
        self._weights = weights if isinstance(weights, Weights) else load_weights(weights)

    def decide(self, chunk: Chunk, queries: Sequence[StandingQuery], memory: Mapping[str, str]) -> Decision:
        readings = read_chunk(chunk)
        margins = [self.margin(reading) for reading in readings]
        if not readings or max(margins) == NEVER:
            return Decision("Nothing kept: it holds only code, output, headings, pasted instructions or a bare task.")
        best = margins.index(max(margins))
        choice = choice_answered(chunk) if margins[best] < 0 and readings[0].voice == "person" else ""
        asked = {query.id for query in queries}
        if choice and "decisions" in asked:
            quotes = [Quote("decisions", readings[0].sentence.start, readings[-1].sentence.end, _score(0), choice)]
            reasons = ["Kept for decisions: the person answers a choice that the agent offered."]
        else:
            quotes = [quote for quote in _built_in_quotes(chunk, readings, margins) if quote.standing in asked]
            reasons = [self._kept(quotes, readings[best], margins[best])] if quotes else []
        for query in queries:
            if query.id not in BUILT_IN_IDS and (own := _own_quotes(chunk, readings, margins, query)):
                quotes += own
                reasons.append(f"Kept for {query.id}: it uses the terms of that question.")
        return Decision(" ".join(reasons) or self._refused(readings[best], margins[best]), tuple(quotes))

    def margin(self, reading: Reading) -> float:
        """How far a sentence is above the bar, in log odds."""
        if not reading.features or len(reading.sentence.text) > MAX_SENTENCE:
            return NEVER
        margin = self._weights.margin(reading.features, reading.words)
        if reading.voice == "pasted" and margin >= ON_TOPIC and _instructs(reading):
            return NEVER
        if _is_bare_task(reading):
            return NEVER
        return max(margin, _floor(reading)) if reading.voice == "person" else margin

    def _kept(self, quotes: Sequence[Quote], best: Reading, margin: float) -> str:
        standings = " and ".join(dict.fromkeys(quote.standing for quote in quotes))
        merits = self._weighed(best, 1) or "is over the bar"
        return f"Kept for {standings}: the best sentence scores {_score(margin):.2f}. It {merits}."

    def _refused(self, best: Reading, margin: float) -> str:
        if margin >= 0:
            return "Nothing kept: it answers none of the standing queries asked."
        against = self._weighed(best, -1) or "shows no rule, reason or finding"
        return f"Nothing kept: the best sentence scores {min(_score(margin), 0.49):.2f}, under 0.50. It {against}."

    def _weighed(self, reading: Reading, side: int) -> str:
        """The features that weighed most for (1) or against (-1) a sentence, in words."""
        weights = self._weights.features
        wording = self._weights.margin((), reading.words) - self._weights.bias
        weighed = {name: weights.get(name, 0.0) for name in reading.features} | {WORDING[side]: wording}
        ranked = sorted((-side * weight, name) for name, weight in weighed.items())
        *most, last = list(dict.fromkeys(describe(name) for weight, name in ranked if weight < -0.25))[:3] or [""]
        return f"{', '.join(most)} and {last}" if most else last


def _instructs(reading: Reading) -> bool:
    return ("fault" not in reading.cues and not reading.cues.isdisjoint(COMMANDS)) or is_lasting(reading.sentence.text)


def _is_bare_task(reading: Reading) -> bool:
    """A request of a few words and nothing more. It scores near the bar only because a person typed it."""
    text = reading.sentence.text
    is_request = reading.voice == "person" and reading.cues == {"asks"} and "brief message" in reading.features
    return is_request and 1 < len(terms(text)) <= 3 and not is_rule(text, reading.cues)


def _floor(reading: Reading) -> float:
    """The least margin of a person's rule or decision. No weights, shipped or refitted, can lose one."""
    if "lasting" in reading.cues or "withdraws" in reading.cues:
        return 2.0
    text = reading.sentence.text
    ruled = ("decided" in reading.cues and "question" not in reading.features) or is_rule(text, reading.cues)
    return 0.0 if ruled and len(terms(text)) >= 2 else NEVER


def _built_in_quotes(chunk: Chunk, readings: Sequence[Reading], margins: Sequence[float]) -> Iterator[Quote]:
    if max(margins) < 0:
        return
    kept = [at for at, margin in enumerate(margins) if margin >= 0]
    passages = _passages(readings, margins, kept)
    # "Run `make check`" is too plain to score well, yet it is what a newcomer asks first.
    passages += [
        (at, at, at)
        for at, reading in enumerate(readings)
        if margins[at] >= ON_TOPIC / 2 and "how" in reading.cues and "announces" not in reading.cues
        if "command" in reading.features
        if not any(first <= at <= last for _, first, last in passages)
    ][:MAX_COMMANDS]
    for at, first, last in sorted(passages):
        reading = readings[at]
        text = chunk.turn.text[reading.sentence.start : readings[last].sentence.end]
        standing = built_in_standing(text, reading.cues, by_person=reading.voice == "person")
        yield _quote(chunk, readings, standing, (first, last), margins[at])


def _own_quotes(
    chunk: Chunk, readings: Sequence[Reading], margins: Sequence[float], query: StandingQuery
) -> list[Quote]:
    about = [terms(reading.sentence.text) if reading.voice != "output" else frozenset() for reading in readings]
    kept = [
        at
        for at, margin in enumerate(margins)
        if margin >= ON_TOPIC or (readings[at].voice == "person" and margin > NEVER)
        if not {"question", "announces"}.intersection(readings[at].features)
        if answers(query, about[at], frozenset().union(*about[max(at - 1, 0) : at + 2]))
    ]
    return [
        _quote(chunk, readings, query.id, (first, last), margins[at] - ON_TOPIC / 2)
        for at, first, last in _passages(readings, margins, kept)
    ]


def _passages(readings: Sequence[Reading], margins: Sequence[float], kept: list[int]) -> list[tuple[int, int, int]]:
    """The `kept` sentences, each with the first and last sentence of its quote. No two overlap."""
    passages: list[tuple[int, int, int]] = []
    for at in kept:
        first, last = widen(readings, at)
        if first == last and readings[at].voice == "person" and _leads_into_list(readings, at):
            continue  # its items speak for themselves
        if not passages or first > passages[-1][2]:
            passages.append((at, first, last))
            continue
        best, start, end = passages[-1]
        if at > end and readings[at].sentence.form == "item":
            passages.append((at, at, last))
        else:
            passages[-1] = (at if margins[at] > margins[best] else best, min(start, first), max(end, last))
    return passages


def _leads_into_list(readings: Sequence[Reading], at: int) -> bool:
    return "lead-in" in readings[at].features and any(r.sentence.form == "item" for r in readings[at + 1 : at + 2])


def _quote(chunk: Chunk, readings: Sequence[Reading], standing: str, span: tuple[int, int], margin: float) -> Quote:
    first, last = readings[span[0]], readings[span[1]]
    start, end = first.sentence.start, last.sentence.end
    replying = first.voice == "person" and start < 80
    return Quote(
        standing, start, end, _score(margin), context_for(chunk, chunk.turn.text[start:end]) if replying else ""
    )


def _score(margin: float) -> float:
    return round(0.5 + math.tanh(margin / 2) / 2, 3)
