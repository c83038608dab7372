"""From a task to the few skills that it needs."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np

from hardwon.catalog.match.confidence import Weights, fitted_weights
from hardwon.catalog.match.skill_graph import SkillGraph
from hardwon.catalog.match.vectors import catalog_vectors, embed
from hardwon.catalog.read.words import split
from hardwon.catalog.types import MOST_SKILLS, NO_SKILLS, SKILL_BUDGET, Skill, SkillMatches
from hardwon.errors import HardwonError
from hardwon.models.embedder import Embedder
from hardwon.text.tokens import content_tokens, stems
from hardwon.types.answers import SkillHit

SIGNALS = {
    "words": "BM25 over its name, description and headings",
    "nearest_part": "the cosine with the part of the task that is most like it",
    "opening": "the cosine with its first part, which says what it is about",
    "named": "the share of its name that the task holds",
    "file_type": "the task names report.xlsx, and it is called xlsx",
}
GRAPH_WEIGHT = 6.0
FITS, FITS_BY_MEANING, CLEARLY_FITS = 0.2, 0.25, 0.45
"""The least cosine with some part of the task: with a word in common, without one, and for `strict`."""
PART_LENGTH, MOST_PARTS = 300, 16


class SkillMatcher:
    def __init__(
        self,
        skills: Sequence[Skill],
        embedder: Embedder | None,
        *,
        used_together: Iterable[Collection[str]] = (),
        graph: bool = False,
        cache: Path | None = None,
        weights: Weights | None = None,
    ) -> None:
        """`graph` lets related skills lift each other. Required skills come along either way."""
        # The same skill often lies in the folders of several agents.
        self._skills = list({(skill.name, skill.description): skill for skill in reversed(skills)}.values())[::-1]
        self._embedder, self._ranks_by_graph = embedder, graph
        self._weights = weights or fitted_weights("skills")
        self._graph = SkillGraph(self._skills, used_together)
        self._names = [split(skill.name) for skill in self._skills]
        texts = [
            f"{' '.join(name)}. {skill.description}" for name, skill in zip(self._names, self._skills, strict=True)
        ]
        self._vectors = catalog_vectors(texts, embedder, cache)
        self._counts = [Counter(_terms(" ".join([s.name, s.name, s.description, *s.headings]))) for s in self._skills]
        self._holders = Counter(term for counts in self._counts for term in counts)

    def match(
        self, task: str, *, k: int = MOST_SKILLS, budget: int = SKILL_BUDGET, strict: bool = False
    ) -> SkillMatches:
        """The best `k` whose files fit in `budget` tokens, and those they require. `strict` keeps only clear fits."""
        if not task.strip():
            raise HardwonError("the task is empty. Describe what is to be done.")
        if k < 1 or budget < 1:
            raise HardwonError(f"k is {k} and the budget is {budget}. Both must be at least 1.")
        if not self._skills:
            return NO_SKILLS
        scores, fitting = self._scored(task, strict)
        ranked = [place for place in np.argsort(-scores, kind="stable").tolist() if fitting[place]]
        chosen = self._chosen(ranked, k, budget)
        hits = [self._hit(place, scores, needing) for place, needing in chosen.items()]
        if ranked and ranked[0] not in chosen:
            best = self._skills[ranked[0]].name
            return SkillMatches(hits, f"{best} fits best, but with what it requires it is over {budget} tokens.")
        return SkillMatches(hits, None if hits else "No skill fits this task.")

    def signals(self, task: str) -> dict[str, np.ndarray]:
        """Each of `SIGNALS` for every skill, as measured."""
        terms, types = set(_terms(task)), set(re.findall(r"\w\.([a-z0-9]{2,5})\b", task.lower()))
        # A long task asks for several things, each in a sentence or two.
        cosines = embed(_parts(task), self._embedder) @ self._vectors.T
        return {
            "words": self._bm25(terms),
            "nearest_part": cosines.max(axis=0),
            "opening": cosines[0],
            "named": np.array([self._name_share(name, terms) for name in self._names]),
            "file_type": np.array([len(types & set(name)) / max(len(name), 1) for name in self._names]),
        }

    def _scored(self, task: str, strict: bool) -> tuple[np.ndarray, np.ndarray]:
        """A score for each skill, and whether it has anything to do with the task."""
        found = self.signals(task)
        scores = comparable(found) @ np.array([self._weights[name] for name in SIGNALS])
        shares_words = found["words"] > 0
        if strict:
            fitting = (found["nearest_part"] >= CLEARLY_FITS) & shares_words
        elif self._embedder:
            floor = np.where(shares_words, FITS, FITS_BY_MEANING)
            fitting = (found["nearest_part"] >= floor) | (found["named"] > 0.99) | (found["file_type"] > 0)
        else:
            fitting = shares_words
        if self._ranks_by_graph and fitting.any():
            lift = GRAPH_WEIGHT * self._graph.spread(_shares(np.where(fitting, scores, -np.inf)))
            scores, fitting = scores + lift, fitting if strict else fitting | (lift > 1)
        return scores, fitting

    def _bm25(self, terms: set[str]) -> np.ndarray:
        """Each term counts once: what a long task repeats most is its output format."""
        lengths = np.array([counts.total() for counts in self._counts])
        damping = 1.2 * (0.25 + 0.75 * lengths / max(lengths.mean(), 1))
        scores = np.zeros(len(self._skills))
        for term in sorted(terms & self._holders.keys()):
            found = np.array([counts[term] for counts in self._counts])
            scores += self._rarity(term) * found / (found + damping)
        return scores

    def _name_share(self, name: Sequence[str], terms: Collection[str]) -> float:
        weights = {term: self._rarity(term) for term in _terms(" ".join(name))}
        return sum(weight for term, weight in weights.items() if term in terms) / (sum(weights.values()) or 1)

    def _rarity(self, term: str) -> float:
        return math.log(1 + (len(self._skills) - self._holders[term] + 0.5) / (self._holders[term] + 0.5))

    def _chosen(self, ranked: Sequence[int], k: int, budget: int) -> dict[int, int | None]:
        """Each chosen skill, with the one that required it. A skill comes with all that it needs, or not at all."""
        chosen: dict[int, int | None] = {}
        for place in ranked:
            group = {p: needing for p, needing in [(place, None), *self._graph.required(place)] if p not in chosen}
            cost = sum(self._skills[member].tokens for member in group)
            if len(chosen) < k and cost <= budget:
                chosen, budget = chosen | group, budget - cost
        return chosen

    def _hit(self, place: int, scores: np.ndarray, needing: int | None) -> SkillHit:
        skill = self._skills[place]
        return SkillHit(
            name=skill.name,
            path=skill.path,
            score=round(float(scores[place]), 3),
            description=skill.description,
            tokens=skill.tokens,
            required_by=None if needing is None else self._skills[needing].name,
        )


def comparable(signals: Mapping[str, np.ndarray]) -> np.ndarray:
    """A row for each skill. Signals whose scale depends on the task are counted in standard deviations."""
    return np.array([signals[name] if name == "file_type" else _standard(signals[name]) for name in SIGNALS]).T


def _terms(text: str) -> list[str]:
    return stems(content_tokens(text))


def _parts(task: str) -> list[str]:
    parts: list[str] = []
    for sentence in filter(None, re.split(r"(?<=[.!?])\s+|\n+", task.strip())):
        if parts and len(parts[-1]) + len(sentence) <= PART_LENGTH:
            parts[-1] += " " + sentence
        else:
            parts.append(sentence)
    return parts[:MOST_PARTS]


def _standard(scores: np.ndarray) -> np.ndarray:
    return (scores - scores.mean()) / (scores.std() + 1e-6)


def _shares(scores: np.ndarray) -> np.ndarray:
    odds = np.exp(scores - scores.max())
    return odds / odds.sum()
