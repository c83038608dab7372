"""What the default gate sees of a sentence: its cues, its common words, its shape and its place, never its subject."""

import re

from msgspec import Struct

from hardwon.gate.classify import COMMAND
from hardwon.gate.cues import CUES, find_cues, tokenise, without_narration
from hardwon.gate.pasted import Voice, voices
from hardwon.gate.rules import rule_cues
from hardwon.text.sentences import Sentence, split_sentences
from hardwon.text.words import IDEOGRAPHS
from hardwon.types.gating import Chunk

SHAPES = {
    "lasting": "sets a lasting rule",
    "occasion": "is for one occasion",
    "withdraws": "takes a rule back",
    "code": "names something in code",
    "command": "gives a command",
    "name": "names something",
    "location": "cites a line or a commit",
    "ideographs": "is in another script than the Latin one",
    "question": "is a question",
    "lead-in": "leads into something else",
    "fragment": "is a fragment",
    "tiny": "is very short",
    "short": "is short",
    "long": "is a full statement",
    "very long": "is very long",
    "deep": "is far down a long message",
    "brief message": "is in a short message",
    "long message": "is in a long message",
    "conceded": "follows a correction",
    "after cause": "follows a cause",
    "under cause": "stands under a cause or a decision",
    "under chores": "stands under a list of changes or checks",
    "person": "is the person's own",
    "pasted": "was pasted",
    "relayed": "is from a plan or a summary",
    "subagent": "is a subagent's",
}
PERSON = "person: "
"""A person's "should" is not an agent's "should", so cues and lengths have a second weight under this prefix."""
ENDINGS = {"?": "question", "？": "question", ":": "lead-in", "：": "lead-in", ".": "", "!": "", "。": "", "！": ""}
NAME = re.compile(r"[A-Z_./-](?:(?<=[a-z][A-Z_])|(?<=\w[./])\w\w|(?<=--)\w|(?<= [A-Z])\w)")
"""`maxSize`, `a.py`, `--all` or a capital inside the sentence. It starts at the rare character, for speed."""
OTHER_ALPHABET = re.compile(r"[\u0400-\u0e7f]{3}")
LOCATION = re.compile(r"(?:ine |ines |:\d|#)~?\d")
UNDER_CAUSE = re.compile(r"cause|problem|\bbug|context|\bwhy|decision|approach|finding|rule|because|note|goal")
UNDER_CHORES = re.compile(r"verif|test|files|next|remaining|status|todo|option|example|step")
SCOPING = 40
"""A sentence no longer than this, such as "Just for today.", names the occasion of those after it."""


class Reading(Struct, frozen=True, gc=False):
    """A sentence with all that the gate knows of it."""

    sentence: Sentence
    voice: Voice
    cues: set[str] = set()
    features: list[str] = []
    words: set[str] = set()


def read_chunk(chunk: Chunk) -> list[Reading]:
    """One reading for each sentence of the chunk. Code, logs, headings and tables have no features."""
    sentences = split_sentences(chunk.turn.text, chunk.start, chunk.end)
    setting = _setting(chunk)
    readings: list[Reading] = []
    section: list[str] = []
    occasion = False
    for sentence, voice in zip(sentences, voices(chunk, sentences), strict=True):
        leads = sentence.form == "heading" or sentence.text.endswith((":", ":**"))
        if voice == "output" or sentence.form in ("heading", "row"):
            readings.append(Reading(sentence, voice))
        else:
            reading = read_sentence(sentence, voice, occasion)
            reading.features.extend(setting + section + _place(chunk, readings))
            readings.append(reading)
            occasion = occasion or ("occasion" in reading.cues and (leads or len(sentence.text) <= SCOPING))
        if leads:
            section = _section(sentence.text.lower())
    return readings


def read_sentence(sentence: Sentence, voice: Voice, occasion: bool = False) -> Reading:
    """With those features that do not depend on the message around it."""
    claim = without_narration(sentence.text) if voice == "model" else sentence.text
    tokens = tokenise(claim)
    cues = find_cues(claim, tokens)
    if voice == "person":
        cues |= {"occasion"} if occasion else rule_cues(claim)
    features = [*cues, *_shape(claim, tokens)]
    if voice == "person":
        features += [PERSON + name for name in features]
    if voice != "model":
        features.append(voice)
    return Reading(sentence, voice, cues, features, {*tokens, "^" + tokens[0]} if tokens else set())


def describe(feature: str) -> str:
    """Complete "The sentence …" for a feature."""
    name = feature.removeprefix(PERSON)
    return CUES[name].says if name in CUES else SHAPES.get(name, name)


def _setting(chunk: Chunk) -> list[str]:
    size = len(chunk.turn.text)
    found = ["brief message"] if size < 500 else ["long message"] if size > 2000 else []
    return found + ["relayed"] * (chunk.turn.role == "relayed") + ["subagent"] * chunk.subagent


def _place(chunk: Chunk, earlier: list[Reading]) -> list[str]:
    found = ["deep"] if chunk.start or len(earlier) > 12 else []
    if earlier and "cause" in earlier[-1].cues:
        found.append("after cause")
    if earlier and "concedes" in earlier[0].cues:
        found.append("conceded")
    return found


def _shape(text: str, tokens: list[str]) -> list[str]:
    codes = tokens.count("`")
    # Inline code and ideographs say more than their one token, or none, suggests.
    ideographs = 0 if text.isascii() else len(IDEOGRAPHS.findall(text))
    foreign = not text.isascii() and (ideographs or OTHER_ALPHABET.search(text))
    size = len(tokens) * 4 // 3 + codes * 2 + ideographs
    length = "tiny" if size < 8 else "short" if size < 16 else "" if size < 26 else "long" if size < 70 else "very long"
    found = (
        length,
        foreign and "ideographs",
        ENDINGS.get(text.rstrip('*_)"”')[-1:], "fragment"),
        "code" if codes else NAME.search(text) and "name",
        codes and COMMAND.search(text) and "command",
        LOCATION.search(text) and "location",
    )
    return [name for name in found if name]


def _section(title: str) -> list[str]:
    if UNDER_CAUSE.search(title):
        return ["under cause"]
    return ["under chores"] if UNDER_CHORES.search(title) else []
