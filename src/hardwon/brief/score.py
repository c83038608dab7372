"""How much a statement is worth to a colleague who was not there. The gate asks less: only whether it informs."""

import math
import re
from functools import cache
from pathlib import Path

from hardwon.gate.features import Reading, read_sentence
from hardwon.gate.spans import LEANS_BACK
from hardwon.gate.weights import Weights, load_weights
from hardwon.text.sentences import Sentence

SHIPPED = Path(__file__).with_name("weights.json")
LONGEST_LINE = 300
UNFINISHED = re.compile(r"[:：?？]\W{0,3}$|^[^\w`\[*\"“'「~./]|^\d")


@cache
def shipped_weights() -> Weights:
    return load_weights(SHIPPED)


def read_statement(text: str, role: str) -> Reading:
    """Its words alone, so that evidence from any gate, release or colleague is weighed alike."""
    reading = read_sentence(Sentence(0, len(text), text, "prose", True), "person" if role == "user" else "model")
    reading.features.extend(["relayed"] * (role == "relayed"))
    return reading


def worth(reading: Reading, weights: Weights) -> float:
    """Never 0, which stands for what must not be told."""
    return max(round(0.5 + math.tanh(weights.margin(reading.features, reading.words) / 2) / 2, 4), 0.0001)


def stands_alone(text: str) -> bool:
    """Whether it can be read without its conversation: no question, no lead-in, and no "it" that points back."""
    return len(text) <= LONGEST_LINE and not (UNFINISHED.search(text) or LEANS_BACK.match(text))
