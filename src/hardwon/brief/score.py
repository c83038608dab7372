"""How much a statement is worth to a colleague who was not there. The gate asks less: only whether it informs."""

import math
import re
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from hardwon.gate.features import PERSON, Reading, read_sentence
from hardwon.gate.spans import LEANS_BACK
from hardwon.gate.weights import Weights, load_weights
from hardwon.text.sentences import Sentence, split_sentences
from hardwon.text.words import terms

SHIPPED = Path(__file__).with_name("weights.json")
LONGEST_LINE = 300
UNFINISHED = re.compile(r"[:：?？]\W{0,3}$|^[^\w`\[*\"“'「~./]|^\d|^[A-Z][a-z]+ing (?:to|the|an?) ")
"""A lead-in, a question, a scrap of a list, or a step that is being taken."""
POINTS_AT = re.compile(r"(?i)\b(?:this|these|those|here|as well|before that)\b(?! (?:repo|project|codebase))")
DEFINITE = frozenset({"the", "it", "that", "them"})
PASSING = frozenset({"guess", "announces", "moment", "changed", "recounts"})
OF_A_PERSON = frozenset(
    PERSON + name
    for name in ("forbids", "question", "should", "duty", "prefers", "absolute", "moment", "correction", "meant")
)
"""There are too few labels for a second weight of every cue."""


@cache
def shipped_weights() -> Weights:
    return load_weights(SHIPPED)


def read_statement(text: str, role: str) -> Reading:
    """Its words alone, so that evidence from any gate, release or colleague is weighed alike."""
    reading = read_sentence(Sentence(0, len(text), text, "prose", True), "person" if role == "user" else "model")
    # A long sentence informs more often, which is the gate's concern. It makes no better line.
    features = [f for f in reading.features if not f.endswith("long") and (f in OF_A_PERSON or PERSON not in f)]
    return replace(reading, features=features + ["relayed"] * (role == "relayed"))


def worth(reading: Reading, weights: Weights) -> float:
    """Never 0, which stands for what must not be told."""
    return max(round(0.5 + math.tanh(weights.margin(reading.features, reading.words) / 2) / 2, 4), 0.0001)


def is_whole(reading: Reading) -> bool:
    """One finished sentence of a line's length, which does not go on from the one before."""
    text = reading.sentence.text
    if len(text) > LONGEST_LINE or UNFINISHED.search(text) or LEANS_BACK.match(text):
        return False
    return len(split_sentences(text)) == 1


def stands_alone(reading: Reading) -> bool:
    """One whole sentence that needs no conversation: no question, guess or report of work, no "it" that points back."""
    text = reading.sentence.text
    if not PASSING.isdisjoint(reading.cues) or POINTS_AT.search(text):
        return False
    # "Don't run the tests" is for now, and "Don't push to main" is not.
    if len(terms(text)) < 3 and ("person" not in reading.features or not DEFINITE.isdisjoint(reading.words)):
        return False
    return is_whole(reading)
