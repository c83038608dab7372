"""Fitting a linear model of sentences: logistic regression, pulled towards what was believed before."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from hardwon.gate.features import PERSON, Reading, read_chunk
from hardwon.gate.weights import Weights
from hardwon.types.gating import Chunk

Span = tuple[int, int]
Vector = NDArray[np.float64]

KEEP, DROP = 3.0, 5.0
"""How many sentences of the shipped fit a person's own verdict counts for."""
PULL, PERSON_PULL, WORD_PULL = 4.0, 8.0, 50.0
"""How strongly each weight is held to its prior: about as much as that many labels that disagree."""
STEPS = 25


class Example(Struct, frozen=True):
    """A chunk with spans of its whole message. A `keep` span holds something worth keeping; a `drop` span does not."""

    chunk: Chunk
    keep: tuple[Span, ...] = ()
    drop: tuple[Span, ...] = ()


class Sample(NamedTuple):
    """One sentence."""

    features: Collection[str]
    words: Collection[str]
    target: float
    counts: float = 1.0


def fit_weights(examples: Iterable[Example], prior: Weights) -> Weights:
    """Only labelled sentences count, and the result moves from `prior` as far as they justify."""
    return regress([row for example in examples for row in _rows(example, prior)], prior, PERSON_PULL)


def regress(rows: Sequence[Sample], prior: Weights, bias_pull: float = 0.01, word_pull: float = WORD_PULL) -> Weights:
    """Only the words of `prior` get a weight, so that no label can make a subject count."""
    names = sorted({name for row in rows for name in row.features} | prior.features.keys())
    words = sorted(prior.words)
    name_at, word_at = {n: at for at, n in enumerate(names, 1)}, {w: at for at, w in enumerate(words, len(names) + 1)}
    columns = [[0, *map(name_at.__getitem__, row.features), *filter(None, map(word_at.get, row.words))] for row in rows]
    centre = np.array([prior.bias, *(prior.features.get(name, 0.0) for name in names), *map(prior.words.get, words)])
    pull = [bias_pull, *(PERSON_PULL if name.startswith(PERSON) else PULL for name in names), *[word_pull] * len(words)]
    targets, counts = np.array([row.target for row in rows]), np.array([row.counts for row in rows])
    fitted = (_newton(columns, targets, counts, centre, np.array(pull)) if rows else centre).round(2).tolist()
    features, words = ({name: fitted[at] for name, at in part.items() if fitted[at]} for part in (name_at, word_at))
    return Weights(fitted[0], features, words)


def _rows(example: Example, prior: Weights) -> Iterator[Sample]:
    readings = [reading for reading in read_chunk(example.chunk) if reading.features]
    for spans, target, counts in ((example.keep, 1.0, KEEP), (example.drop, 0.0, DROP)):
        for reading in filter(None, (_meant(readings, span, prior) for span in spans)):
            yield Sample(reading.features, reading.words, target, counts)


def _meant(readings: Sequence[Reading], span: Span, prior: Weights) -> Reading | None:
    """A verdict on several sentences is about the best of them, which is the one that opens the gate."""
    inside = [r for r in readings if r.sentence.start < span[1] and span[0] < r.sentence.end]
    return max(inside, key=lambda reading: prior.margin(reading.features, reading.words), default=None)


def _newton(columns: Sequence[list[int]], targets: Vector, counts: Vector, centre: Vector, pull: Vector) -> Vector:
    """Steps are capped, because labels that all contradict a confident prior make them overshoot."""
    sizes = np.array([len(row) for row in columns])
    flat, starts = np.concatenate(columns), np.cumsum(sizes) - sizes

    def by_row(weights: Vector) -> Vector:
        return np.add.reduceat(weights[flat], starts)

    def by_column(values: Vector) -> Vector:
        return np.bincount(flat, values.repeat(sizes), len(centre)).astype(np.float64)

    weights = centre.copy()
    for _ in range(STEPS):
        chance = 0.5 + np.tanh(by_row(weights) / 2) / 2
        slope, bend = by_column(counts * (chance - targets)) + pull * (weights - centre), counts * chance * (1 - chance)
        step = _solve(lambda v, bend=bend: by_column(bend * by_row(v)) + pull * v, slope, by_column(bend) + pull)
        shift = np.abs(by_row(step)).max()
        weights -= step * min(1.0, 3.0 / max(shift, 1e-9))
        if shift < 0.02:
            break
    return weights


def _solve(times: Callable[[Vector], Vector], wanted: Vector, diagonal: Vector) -> Vector:
    """Conjugate gradients, since the matrix of thousands of sentences is nearly empty."""
    found, rest = np.zeros_like(wanted), wanted.copy()
    way = rest / diagonal
    first = size = rest @ way
    while size > max(first / 100, 1e-12):
        bent = times(way)
        found += (length := size / (way @ bent)) * way
        rest -= length * bent
        size, before = rest @ (rest / diagonal), size
        way = rest / diagonal + size / before * way
    return found
