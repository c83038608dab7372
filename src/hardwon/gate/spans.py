"""What a kept sentence needs around it to be understood alone."""

import re
from collections.abc import Sequence

from hardwon.gate.classify import is_rule
from hardwon.gate.cues import find_cues
from hardwon.gate.features import Reading
from hardwon.text.sentences import Sentence, split_sentences
from hardwon.text.words import terms
from hardwon.types.gating import Chunk

MAX_SPAN = 450
MAX_CONTEXT = 200
TERSE = 160
FRAGMENT = 50
"""A list item shorter than this rarely says what it is an item of."""

LEANS_BACK = re.compile(
    r"""[*_]*(?:(?:so|but|and|however|instead|otherwise|then|also|therefore|for\ example|which|both|same
        |there(?!['’]s|\ is|\ are))\b
      | (?:this|that|these|those)\b(?!\ (?:repo|repository|project|codebase)\b) | (?:it|its|they|their)\b
      | それ|これ|这|那)""",
    re.VERBOSE | re.IGNORECASE,
)
REPLY = re.compile(r"(?:yes|yeah|yep|no|nope|sure|agreed|option \w|the (?:first|second|latter|former)|ja|nein)\b", re.I)
DANGLES = re.compile(r"^\W*(?:\w+\W+){0,3}?(?:it|that|this|those|them)\b(?! (?:repo|project|codebase))", re.IGNORECASE)
COLON = (":", ":**")
CHOICE = frozenset({"instead", "decided"})


def widen(readings: Sequence[Reading], at: int) -> tuple[int, int]:
    """The first and last sentence of the quote around `at`: its antecedent or lead-in, and what it leads to."""
    first = last = at
    while (earlier := _needed_before(readings, first)) is not None and _fits(readings, earlier, last):
        first = earlier
    if readings[at].sentence.text.endswith(COLON):
        while _introduced(readings, at, last + 1) and _fits(readings, first, last + 1):
            last += 1
    return first, last


def _fits(readings: Sequence[Reading], first: int, last: int) -> bool:
    return readings[last].sentence.end - readings[first].sentence.start <= MAX_SPAN


def _needed_before(readings: Sequence[Reading], at: int) -> int | None:
    if at == 0:
        return None
    this, previous = readings[at], readings[at - 1]
    sentence = this.sentence
    if "lasting" in this.cues and not DANGLES.match(sentence.text):
        return None
    if sentence.form == "item" and sentence.opens_line:
        needed = (sentence.text[0].islower() or len(sentence.text) < FRAGMENT) and not _stands_alone(this)
        return _lead_in(readings, at) if needed else None
    informs = previous.voice == this.voice and len(previous.sentence.text) > 25 and "announces" not in previous.cues
    return at - 1 if informs and LEANS_BACK.match(sentence.text) else None


def _lead_in(readings: Sequence[Reading], at: int) -> int | None:
    for earlier in range(at - 1, max(at - 12, -1), -1):
        reading = readings[earlier]
        if reading.voice != readings[at].voice:
            return None
        if reading.sentence.text.endswith(COLON):
            return earlier
        if reading.sentence.form != "item":
            return None
    return None


def _introduced(readings: Sequence[Reading], lead: int, at: int) -> bool:
    if at >= len(readings):
        return False
    form = readings[at].sentence.form
    if form == "code":
        return at == lead + 1 and readings[lead].voice == "model"
    return form == "item" and readings[at].voice == readings[lead].voice and not _stands_alone(readings[at])


def _stands_alone(reading: Reading) -> bool:
    """Each of a person's rules is its own quote, so that it can be replaced alone."""
    return reading.voice == "person" and is_rule(reading.sentence.text, reading.cues)


def context_for(chunk: Chunk, quote: str) -> str:
    """The agent's sentence that a person's terse reply is about, if the reply cannot stand without it."""
    if len(quote) > TERSE:
        return ""
    about = terms(quote)
    replies = bool(REPLY.match(quote) or DANGLES.match(quote))
    # "let's switch to tabs" does not say where.
    if not replies and not (len(about) <= 3 and "decided" in find_cues(quote)):
        return ""
    scored = [
        (
            len(about & terms(sentence.text)) + 1.5 * (replies and sentence.text.endswith("?")),
            sentence.start,
            sentence.text,
        )
        for sentence in _said_before(chunk)
    ]
    overlap, _, text = max(scored, default=(0, 0, ""))
    return text if overlap else ""


def choice_answered(chunk: Chunk) -> str:
    """The agent's closing question, if it offered a choice and the person's whole message is a short answer to it."""
    if len(chunk.turn.text) > TERSE or not REPLY.match(chunk.turn.text):
        return ""
    closing = [sentence.text for sentence in _said_before(chunk)[-2:] if sentence.text.endswith("?")]
    return next((question for question in closing if find_cues(question) & CHOICE), "")


def _said_before(chunk: Chunk) -> list[Sentence]:
    if chunk.before is None or chunk.before.role != "agent":
        return []
    text = chunk.before.text
    sentences = split_sentences(text, text.rfind("\n", 0, max(len(text) - 3000, 0)) + 1)
    return [
        s for s in sentences if s.form in ("prose", "item") and 25 < len(s.text) <= MAX_CONTEXT and s.text[-1] != ":"
    ]
