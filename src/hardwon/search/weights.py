"""The fitted weights. `benchmarks/recall.py --fit` writes them, and reports on projects that were left out."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import msgspec
from msgspec import Struct

PATH = Path(__file__).with_name("weights.json")
Signals = Mapping[str, float]
"""By name. One that is missing is 0."""


class Weights(Struct, frozen=True):
    ranking: dict[str, float]
    """The log-odds that a sentence states the answer, against the other sentences that were read."""
    confidence: dict[str, float]
    """The log-odds that the hits hold the answer."""
    confidence_by_words: dict[str, float]
    """The same where no vectors were searched."""


@cache
def fitted() -> Weights:
    return msgspec.json.decode(PATH.read_bytes(), type=Weights)


def weighed(signals: Signals, weights: Signals) -> float:
    return sum([value * weights[name] for name, value in signals.items() if value and name in weights])
