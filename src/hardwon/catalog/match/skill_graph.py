"""Which skills require, mention or are used with which."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import permutations

import numpy as np

from hardwon.catalog.types import Skill

REQUIRES, MENTIONS, MENTIONED_BY, USED_WITH = 3.0, 1.0, 0.5, 1.0
RESTART = 0.5  # the chance, at each step of the walk, of going back to what the search found
STEPS = 12


class SkillGraph:
    def __init__(self, skills: Sequence[Skill], used_together: Iterable[Collection[str]] = ()) -> None:
        """`used_together` holds the names of the skills that each transcript used."""
        places = {name: place for place, skill in enumerate(skills) for name in skill.names}
        self._size = len(skills)
        self._requires = [[places[name] for name in skill.requires if name in places] for skill in skills]
        weights: dict[tuple[int, int], float] = {}
        for place, skill in enumerate(skills):
            for other in (places[name] for name in skill.mentions if name in places):
                weights[place, other] = max(weights.get((place, other), 0), MENTIONS)
                weights[other, place] = max(weights.get((other, place), 0), MENTIONED_BY)
            weights |= {(place, other): REQUIRES for other in self._requires[place]}
        uses = ({places[name] for name in map(str.lower, names) if name in places} for names in used_together)
        for pair, transcripts in Counter(pair for used in uses for pair in permutations(used, 2)).items():
            weights[pair] = weights.get(pair, 0) + USED_WITH * transcripts**0.5
        self._edges = {pair: weight for pair, weight in sorted(weights.items()) if pair[0] != pair[1]}

    def required(self, place: int) -> list[tuple[int, int]]:
        """All that a skill needs, directly or not, each with the skill that needs it."""
        needed_by, queue = {place: place}, [place]
        for needing in queue:
            for other in self._requires[needing]:
                if other not in needed_by:
                    needed_by[other] = needing
                    queue.append(other)
        return list(needed_by.items())[1:]

    def spread(self, seeds: np.ndarray) -> np.ndarray:
        """Personalised PageRank from `seeds`, less the seeds' own share: what each skill gets from the others."""
        if not self._edges:
            return np.zeros(self._size)
        sources, targets = np.array(list(self._edges)).T
        weights = np.array(list(self._edges.values()))
        shares = weights / np.bincount(sources, weights, self._size)[sources]
        rank = RESTART * seeds
        for _ in range(STEPS):
            rank = RESTART * seeds + (1 - RESTART) * np.bincount(targets, rank[sources] * shares, self._size)
        return rank - RESTART * seeds
