"""How likely a statement is to bear on a prompt: a linear model over a few signals. `benchmarks/hooks.py` fits it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct

from hardwon.hook.statements import line, worth
from hardwon.hook.wording import Item, text_of
from hardwon.types.nodes import Node

if TYPE_CHECKING:
    import numpy as np

SHIPPED = Path(__file__).with_name("weights.json")
MOST, CHARACTERS = 3, 1200
BEHIND = 0.7
"""How far, in log odds, a statement may be behind the floor and still come along with one that is above it."""
OUTCLASSED = 2.0
"""Nor is one told that is so far behind the best."""
RELATED, PARAPHRASE, SAME_THING = 0.35, 0.55, 0.75
"""Cosines: from the first, one shared word will do; from the second, none; above the third, a repeat."""


class Candidate(Struct, frozen=True):
    node: Node
    signals: dict[str, float]
    shared: list[str]
    """Its words that the prompt has too."""
    vector: np.ndarray | None = None

    @property
    def is_related(self) -> bool:
        """One word is shared by chance, above all with a note or a point, which has no passage to bear it out."""
        cosine, alone = self.signals["meaning"], self.node.kind != "evidence"
        return cosine >= PARAPHRASE or len(self.shared) >= (2 if alone and cosine < RELATED else 1)


class Model(Struct, frozen=True):
    weights: dict[str, float]
    bias: float
    floor: float
    """The log odds from which a statement is told."""

    def margin(self, candidate: Candidate) -> float:
        return self.bias + sum(weight * candidate.signals[name] for name, weight in self.weights.items())


class Models(Struct, frozen=True):
    meaning: Model
    """With the default embedder."""
    words: Model
    """Without one, or with another, whose cosines these weights do not fit."""


def shipped() -> Models:
    return msgspec.json.decode(SHIPPED.read_bytes(), type=Models)


def chosen(candidates: Sequence[Candidate], model: Model, stricter: float = 0.0) -> list[tuple[Candidate, float]]:
    """The few to tell, each with its probability. `stricter` raises the floor, by half for what was kept on purpose."""
    kept: list[tuple[Candidate, float]] = []
    for candidate in sorted(candidates, key=lambda each: (-model.margin(each), each.node.id)):
        margin = model.margin(candidate)
        floor = model.floor + stricter / (2 if worth(candidate.node) == 1 else 1) - BEHIND * bool(kept)
        if len(kept) == MOST or (kept and margin < model.margin(kept[0][0]) - OUTCLASSED):
            break
        told = [each for each, _ in kept]
        if margin >= floor and not any(_repeats(candidate, each) for each in told) and _fit([*told, candidate]):
            kept.append((candidate, round(1 / (1 + math.exp(-margin)), 3)))
    return kept


def _fit(candidates: Sequence[Candidate]) -> bool:
    return len(text_of("prompt", [Item(each.node.id, line(each.node)) for each in candidates])) <= CHARACTERS


def _repeats(one: Candidate, other: Candidate) -> bool:
    if one.node.text in other.node.text or one.node.id in other.node.parents or other.node.id in one.node.parents:
        return True
    return one.vector is not None and other.vector is not None and float(one.vector @ other.vector) > SAME_THING
