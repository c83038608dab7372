"""The two models behind search/weights.json: linear, with each weight held to the sign that makes sense."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from msgspec import Struct

RANKING = {
    1: "words, meaning, coverage, telling words, follows a match, conversation's words, conversation's meaning,"
    " conversation's coverage, newer, evidence, person, opening, case, own coverage, echo, names code, limits, obliges,"
    " gives the reason, gives the finding, gives the number",
    -1: "call, relayed, depth, sentences, short, narrates, asks, no word, heading, row, code",
}
CONFIDENCE = {
    1: "close, closest, words found, explains, gives the reason, person, echo",
    -1: "lacks the number, no word, own coverage",
    0: "always",
}
"""A sentence with all of the words that were found, while others were not, most often only names the subject."""
ANY = 0.6
"""The share of the ranking's loss that one answering sentence satisfies. The rest wants all of them high."""
STEPS, PULL = 150, 4.0
Gradient = Callable[[np.ndarray], np.ndarray]


class Example(Struct, frozen=True):
    signals: Mapping[str, float]
    answers: bool


def fit_ranking(questions: Sequence[Sequence[Example]]) -> dict[str, float]:
    """A softmax over each question's sentences."""
    questions = [lines for lines in questions if any(line.answers for line in lines)]
    examples, sizes = [line for lines in questions for line in lines], list(map(len, questions))
    starts, right = np.cumsum([0, *sizes[:-1]]), np.array([line.answers for line in examples], float)

    def shares(values: np.ndarray) -> np.ndarray:
        return values / np.repeat(np.add.reduceat(values, starts), sizes)

    def gradient(scores: np.ndarray) -> np.ndarray:
        odds = np.exp(scores)
        return shares(odds) - ANY * shares(odds * right) - (1 - ANY) * shares(right)

    return _fit(examples, RANKING, gradient, len(questions))


def fit_confidence(examples: Sequence[Example]) -> dict[str, float]:
    """Logistic regression, in which questions with and without an answer count the same in all."""
    right = np.array([example.answers for example in examples], float)
    counts = np.where(right, 0.5 / right.mean(), 0.5 / (1 - right.mean()))
    return _fit(examples, CONFIDENCE, lambda scores: counts * (1 / (1 + np.exp(-scores)) - right), len(examples))


def _fit(examples: Sequence[Example], signs: Mapping[int, str], gradient: Gradient, size: int) -> dict[str, float]:
    """Projected gradient descent with momentum. `gradient` is that of the loss, by the examples' scores."""
    sign_of = {name: sign for sign, names in signs.items() for name in names.split(", ")}
    sign = np.array(list(sign_of.values()))
    values = np.array([[example.signals.get(name, 0.0) for name in sign_of] for example in examples], float)
    mean, spread = values.mean(0) * (sign != 0), np.where(sign, values.std(0) + 0.05, 1.0)
    values, weights, speed = (values - mean) / spread, np.zeros(len(sign)), np.zeros(len(sign))
    for _ in range(STEPS):
        speed = 0.9 * speed - 0.1 * (values.T @ gradient(values @ weights) + PULL * weights * (sign != 0)) / size
        weights = np.where((weights + speed) * sign < 0, 0.0, weights + speed)
    weights /= spread
    weights[sign == 0] -= weights @ mean
    return {name: round(float(weight), 3) for name, weight in zip(sign_of, weights, strict=True) if weight}
