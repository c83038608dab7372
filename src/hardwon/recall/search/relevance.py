"""The relevance floor. A rank says which passage is best; relevance says whether even the best is any good."""

import math

from hardwon.errors import Unavailable
from hardwon.projections.protocols import LexicalIndex
from hardwon.projections.tokens import stems, tokens
from hardwon.recall.search.route import Route
from hardwon.text import one_line

FLOOR = 0.35
FOLLOWERS = 0.7
"""Once one hit reaches the floor, the others need only this share of it."""
IMAGINED_ENTRIES = 1000
"""Added to an index's size, so that in a tiny store a word which it lacks does not outweigh all that it has."""
WORDS = 0.5


class Relevance:
    """From 0 to 1, and the same scale in a store of any size."""

    def __init__(self, route: Route, index: LexicalIndex) -> None:
        self._route = route
        try:
            total, counts = index.frequencies(route.terms)
        except Unavailable:
            total, counts = 0, [0] * len(route.terms)
        rarities = (math.log((total + IMAGINED_ENTRIES) / (count + 1)) for count in counts)
        self._rarity = dict(zip(stems(route.terms), rarities, strict=True))

    def of(self, text: str, cosine: float | None) -> float:
        words = self.coverage(text)
        if cosine is None:
            return round(words, 4)
        return round(WORDS * words + (1 - WORDS) * max(cosine, 0.0), 4)

    def coverage(self, text: str) -> float:
        """The share of the query's words that the text holds, each weighed by its rarity."""
        if self._route.meaning.casefold() in one_line(text).casefold():
            return 1.0
        held = set(stems(set(tokens(text))))
        found = math.fsum(rarity for stem, rarity in self._rarity.items() if stem in held)
        return found / (math.fsum(self._rarity.values()) or 1.0)
