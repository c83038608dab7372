"""Fitting the default gate's weights: logistic regression, pulled towards what was believed before."""

import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from hardwon.errors import HardwonError
from hardwon.gate.extractive import ExtractiveGate
from hardwon.gate.features import PERSON, Reading, read_chunk
from hardwon.gate.weights import Weights
from hardwon.types.gating import Chunk

Span = tuple[int, int]

KEEP, DROP, UNLABELLED = 3.0, 5.0, 0.1
"""How much a sentence counts. Most unlabelled ones are not worth keeping, but labels are sparse, so many are."""
PULL = 8.0
"""How strongly each weight is held to its prior: about as much as a few labels that disagree."""
STEPS = 25

LEANINGS = (
    (0.5, "", "lasting decided cause because duty instead absolute limit negates so purpose behaves how finding"),
    (0.5, "", "forbids command"),
    (-0.5, "", "announces busy offers status moment chores praise presents order option inquires"),
    (-1.0, "", "guess myself"),
    (-0.5, "", "question location tick tiny"),
    (0.5, PERSON, "lasting decided duty should forbids prefers we instead correction absolute limit"),
    (0.5, PERSON, "announces option question moment"),
    (1.0, PERSON, "guess myself"),
    (-0.25, PERSON, "asks order inquires"),
)
"""Which way each feature is expected to point, for a fit from nothing. Some of a person's undo
penalties meant for agents: people state their rules as "I think we could…?"."""


class Example(Struct, frozen=True):
    """A chunk with spans of its whole message. A `keep` span holds something worth keeping; a `drop` span does not."""

    chunk: Chunk
    keep: tuple[Span, ...] = ()
    drop: tuple[Span, ...] = ()


def fit_weights(examples: Iterable[Example], prior: Weights | None = None) -> Weights:
    """Weights that agree with the examples.

    With a `prior`, only labelled sentences count, and the result moves from it as far as they justify. Without one,
    unlabelled sentences stand in for the background, and the bias is not yet a bar: set it with `with_update_rate`.
    """
    rows = [row for example in examples for row in _rows(example, prior)]
    if prior is None and not any(target for _, target, _ in rows):
        raise HardwonError("Cannot fit the gate: no example marks a sentence to keep. Label some evidence first.")
    start = prior or Weights(0.0, {prefix + name: lean for lean, prefix, row in LEANINGS for name in row.split()})
    names = sorted({name for features, _, _ in rows for name in features} | start.features.keys())
    column = {name: at for at, name in enumerate(names, 1)}
    matrix = np.zeros((len(rows), len(names) + 1))
    for at, (features, _, _) in enumerate(rows):
        matrix[at, [0, *(column[name] for name in features)]] = 1
    bias, *fitted = (
        _regress(
            matrix,
            targets=np.array([row[1] for row in rows]),
            counts=np.array([row[2] for row in rows]),
            centre=np.array([start.bias, *(start.features.get(name, 0.0) for name in names)]),
            pull=np.array([PULL if prior else 0.01] + [PULL] * len(names)),
        )
        .round(2)
        .tolist()
    )
    return Weights(bias, {name: weight for name, weight in zip(names, fitted, strict=True) if weight})


def with_update_rate(weights: Weights, chunks: Sequence[Chunk], rate: float) -> Weights:
    """The same weights, with the bias at which about `rate` of the chunks hold a sentence above the bar."""
    gate = ExtractiveGate(Weights(weights.bias + 100, weights.features))  # so high that no floor applies
    best = sorted((max(map(gate.margin, read_chunk(chunk)), default=-math.inf) for chunk in chunks), reverse=True)
    scored = [margin for margin in best if margin > -math.inf]
    return Weights(round(weights.bias + 100 - scored[min(int(rate * len(best)), len(scored) - 1)], 2), weights.features)


def _rows(example: Example, prior: Weights | None) -> Iterator[tuple[list[str], float, float]]:
    """Each sentence's features, its target and how much it counts."""
    readings = [reading for reading in read_chunk(example.chunk) if reading.features]
    kept = {reading.sentence.start for span in example.keep for reading in _meant(readings, span, prior)}
    dropped = {reading.sentence.start for span in example.drop for reading in _meant(readings, span, prior)}
    for reading in readings:
        if reading.sentence.start in kept:
            yield reading.features, 1.0, KEEP
        elif reading.sentence.start in dropped:
            yield reading.features, 0.0, DROP
        elif prior is None:
            yield reading.features, 0.0, UNLABELLED


def _meant(readings: Sequence[Reading], span: Span, prior: Weights | None) -> list[Reading]:
    """A verdict on several sentences is about the best of them, which is the one that opens the gate."""
    inside = [r for r in readings if r.sentence.start < span[1] and span[0] < r.sentence.end]
    return [max(inside, key=lambda reading: prior.margin(reading.features))] if prior and inside else inside


def _regress(
    matrix: NDArray[np.float64],
    targets: NDArray[np.float64],
    counts: NDArray[np.float64],
    centre: NDArray[np.float64],
    pull: NDArray[np.float64],
) -> NDArray[np.float64]:
    """Newton's method. Steps are capped, because labels that all contradict a confident prior make it overshoot."""
    weights = centre.copy()
    for _ in range(STEPS):
        chance = 0.5 + np.tanh(matrix @ weights / 2) / 2
        slope = matrix.T @ (counts * (chance - targets)) + pull * (weights - centre)
        curve = (matrix.T * (counts * chance * (1 - chance))) @ matrix + np.diag(pull)
        step = np.linalg.solve(curve, slope)
        shift = np.abs(matrix @ step).max(initial=0.0)
        weights -= step * min(1.0, 2.0 / max(shift, 1e-9))
        if shift < 1e-3:
            break
    return weights
