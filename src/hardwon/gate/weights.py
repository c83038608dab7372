"""A linear model of sentences, and the JSON file that holds it."""

import json
import math
import os
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

import msgspec

from hardwon.errors import HardwonError

SHIPPED = Path(__file__).with_name("weights.json")


class Weights(msgspec.Struct, frozen=True):
    """A sentence whose features' weights and the bias add up to zero or more opens the gate."""

    bias: float
    features: dict[str, float]
    words: dict[str, float] = {}
    """Only words that nearly every project uses, so that none is a project's subject. `^` marks a first word."""

    def margin(self, features: Iterable[str], words: Iterable[str] = ()) -> float:
        """How far above the bar a sentence is. The sum is exact, so the order of the features cannot change it."""
        found = chain(map(self.features.get, features), map(self.words.get, words))
        return self.bias + math.fsum(filter(None, found))


def load_weights(path: Path | None = None) -> Weights:
    """The weights in `path`, or those that come with hardwon."""
    path = path or SHIPPED
    try:
        return msgspec.json.decode(path.read_bytes(), type=Weights)
    except (OSError, msgspec.DecodeError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise HardwonError(
            f"Cannot read the gate's weights in {path}: {cause}. "
            "Fit them again with `mem train gate`, or stop naming that file to use the default weights."
        ) from error


def save_weights(weights: Weights, path: Path) -> None:
    """Write atomically, the strongest reason to keep a sentence first."""
    features, words = (
        dict(sorted(part.items(), key=lambda item: (-item[1], item[0]))) for part in (weights.features, weights.words)
    )
    draft = path.with_name(f"{path.name}.{os.getpid()}.tmp")
    text = json.dumps({"bias": weights.bias, "features": features, "words": words}, indent=1, ensure_ascii=False)
    draft.write_text(text + "\n", encoding="utf-8", newline="\n")
    draft.replace(path)
