"""What the default gate sees of a sentence: its cues, its shape and its place, never its subject."""

import re

from msgspec import Struct

from hardwon.gate.classify import COMMAND
from hardwon.gate.cues import CUES, find_cues, tokenise, without_narration
from hardwon.gate.pasted import Voice, voices
from hardwon.text.sentences import Sentence, split_sentences
from hardwon.text.words import IDEOGRAPHS
from hardwon.types.gating import Chunk

SHAPES = {
    "code": "names something in code",
    "much code": "is mostly code",
    "command": "gives a command",
    "name": "names something",
    "number": "gives a figure",
    "location": "cites a line or a commit",
    "tick": "is ticked off",
    "question": "is a question",
    "lead-in": "leads into something else",
    "fragment": "is a fragment",
    "impersonal": "states something plainly",
    "several reasons": "reasons in several ways",
    "code acts": "says what some code does",
    "conceded": "follows a correction",
    "label": "starts with a label",
    "tiny": "is very short",
    "short": "is short",
    "long": "is a full statement",
    "very long": "is very long",
    "item": "is a list item",
    "opening": "opens the message",
    "deep": "is far down a long message",
    "brief message": "is in a short message",
    "long message": "is in a long message",
    "answer": "answers the person",
    "after finding": "follows a finding",
    "under cause": "stands under a cause or a decision",
    "under chores": "stands under a list of changes or checks",
    "person": "is the person's own",
    "pasted": "was pasted",
    "relayed": "is from a plan or a summary",
    "subagent": "is a subagent's",
}
PERSON = "person: "
"""A person's "should" is not an agent's "should", so cues and lengths have a second weight under this prefix."""

NAME = re.compile(r"[a-z][A-Z_]|\w[./]\w\w|--\w| [A-Z]\w")
NUMBER = re.compile(r"\d")
LOCATION = re.compile(r"[Ll]ines? ~?\d|:\d{2,}|\#\d|\b(?=[a-f]*\d)[0-9a-f]{7,40}\b")
TICK = re.compile("[✅✓✔❌✗🎉🎯🔧🚀]")
UNDER_CAUSE = re.compile(r"cause|problem|\bbug|context|\bwhy|decision|approach|finding|rule|because|contract|note|goal")
UNDER_CHORES = re.compile(r"verif|test|files|next|remaining|status|todo|option|example|step")
CODE_ACTS = re.compile(r"`\*{0,2} (?:\w+ly |only |now |always |never )?(?:[a-z]+[^su\W]s|is|has|does|doesn.t|can)\b")
PERSONAL = frozenset({"announces", "busy", "myself", "order", "asks", "offers", "status", "guess", "presents", "you"})
REASONS = frozenset({"because", "cause", "so", "instead", "purpose", "negates", "limit", "absolute", "fault", "duty"})


class Reading(Struct, frozen=True):
    """A sentence with all that the gate knows of it."""

    sentence: Sentence
    voice: Voice
    cues: set[str]
    features: list[str]


def read_chunk(chunk: Chunk) -> list[Reading]:
    """One reading for each sentence of the chunk. Code, logs, headings and tables have no features."""
    sentences = split_sentences(chunk.turn.text, chunk.start, chunk.end)
    setting = _setting(chunk)
    readings: list[Reading] = []
    section: list[str] = []
    for sentence, voice in zip(sentences, voices(chunk, sentences), strict=True):
        if voice == "output" or sentence.form in ("heading", "row"):
            readings.append(Reading(sentence, voice, set(), []))
        else:
            cues, features = sentence_features(sentence, voice)
            readings.append(Reading(sentence, voice, cues, features + setting + section + _place(chunk, readings)))
        if sentence.form == "heading" or sentence.text.endswith((":", ":**")):
            section = _section(sentence.text.lower())
    return readings


def sentence_features(sentence: Sentence, voice: Voice) -> tuple[set[str], list[str]]:
    """The cues of a sentence, and those of its features that do not depend on the message around it."""
    claim = without_narration(sentence.text) if voice == "model" else sentence.text
    tokens = tokenise(claim)
    cues = find_cues(claim, tokens)
    features = [*cues, *_shape(claim, tokens, cues)]
    if sentence.form == "item":
        features.append("item")
    if voice == "person":
        features += [PERSON + name for name in features]
    if voice != "model":
        features.append(voice)
    return cues, features


def describe(feature: str) -> str:
    """Complete "The sentence …" for a feature."""
    name = feature.removeprefix(PERSON)
    return CUES[name].says if name in CUES else SHAPES.get(name, name)


def _setting(chunk: Chunk) -> list[str]:
    size, before = len(chunk.turn.text), chunk.before
    holds = {
        "brief message": size < 500,
        "long message": size > 2000,
        "relayed": chunk.turn.role == "relayed",
        "subagent": chunk.subagent,
        "answer": chunk.turn.role == "agent" and before is not None and before.role == "user",
    }
    return [name for name, true in holds.items() if true]


def _place(chunk: Chunk, earlier: list[Reading]) -> list[str]:
    found = ["deep"] if chunk.start or len(earlier) > 12 else ["opening"] if len(earlier) < 3 else []
    if earlier and not earlier[-1].cues.isdisjoint(("cause", "finding", "concedes")):
        found.append("after finding")
    if earlier and "concedes" in earlier[0].cues:
        found.append("conceded")
    return found


def _shape(text: str, tokens: list[str], cues: set[str]) -> list[str]:
    codes, plain = tokens.count("`"), text.isascii()
    ending = text.rstrip('*_)"”')[-1:]
    # Inline code and ideographs say more than their one token, or none, suggests.
    size = len(tokens) * 4 // 3 + codes * 2 + (0 if plain else len(IDEOGRAPHS.findall(text)))
    digits = NUMBER.search(text)
    holds = (
        ("code", codes),
        ("much code", codes * 4 > len(tokens)),
        ("code acts", codes and CODE_ACTS.search(text)),
        ("command", codes and COMMAND.search(text)),
        ("name", not codes and NAME.search(text)),
        ("number", digits),
        ("location", digits and LOCATION.search(text)),
        ("tick", not plain and TICK.search(text)),
        ("question", ending in ("?", "？")),
        ("lead-in", ending == ":"),
        ("fragment", ending not in ".!?:。！？"),
        ("label", text.startswith("**")),
        ("impersonal", size >= 8 and ending not in ":?？" and cues.isdisjoint(PERSONAL)),
        ("several reasons", len(cues & REASONS) >= 2),
        ("tiny", size < 8),
        ("short", 8 <= size < 16),
        ("long", 26 <= size < 70),
        ("very long", size >= 70),
    )
    return [name for name, true in holds if true]


def _section(title: str) -> list[str]:
    if UNDER_CAUSE.search(title):
        return ["under cause"]
    return ["under chores"] if UNDER_CHORES.search(title) else []
