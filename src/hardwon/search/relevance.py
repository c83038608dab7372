"""The relevance floor. A rank says which passage is best; relevance says whether even the best is any good."""

import math

from hardwon.errors import Unavailable
from hardwon.search.route import Route, name_terms
from hardwon.store.protocols import LexicalIndex
from hardwon.text.plain import one_line
from hardwon.text.tokens import stems, tokens
from hardwon.types.indexed import MEMORY, REFERENCE

FLOORS = {MEMORY: 0.35, REFERENCE: 0.42}
"""A manual covers so many subjects that something in it comes closer to any question."""
OF_FLOOR, OF_BEST = 0.7, 0.55
"""Once one hit reaches the floor, the others need only these shares of the floor and of that hit's relevance."""
WORDS = 0.4
"""The share of relevance that comes from the query's words. The rest is the cosine."""
NAME = 2
"""What a word of an identifier weighs: other words have synonyms, and a name has none."""
LARGE = 1000
"""From about this many entries on, a word that an index lacks says something about the query."""


class Relevance:
    """From 0 to 1, and on one scale for stores of any size."""

    def __init__(self, route: Route, index: LexicalIndex) -> None:
        self._literals = [literal.casefold() for literal in route.literals if route.plan.strategy == "lexical"]
        try:
            total, counts = index.frequencies(route.terms)
        except Unavailable:
            total, counts = LARGE, [1] * len(route.terms)
        names = name_terms(route)
        rarities = [
            math.log((total + LARGE) / (count + 1)) * (NAME if term in names else 1)
            for term, count in zip(route.terms, counts, strict=True)
        ]
        self._rarity = dict(zip(stems(route.terms), rarities, strict=True))
        known = sum(rarity for rarity, count in zip(rarities, counts, strict=True) if count) / (sum(rarities) or 1.0)
        # A long history that never said "Bluetooth" knows nothing about it, however close its nearest passage is.
        self._familiar = max(known, 0.1) ** (total / (total + LARGE))
        # Among few passages, none comes close by chance.
        self._scarce = max(total, 3) ** -0.4

    def of(self, text: str, cosine: float | None) -> float:
        if any(literal in one_line(text).casefold() for literal in self._literals):
            return 1.0
        words = self._coverage(text)
        if cosine is None:
            relevance = words * self._familiar * (1 + self._scarce / 2)
        else:
            relevance = (WORDS * words + (1 - WORDS) * max(cosine, 0.0)) * self._familiar**0.5 * (1 + self._scarce)
        return round(min(relevance, 1.0), 4)

    def _coverage(self, text: str) -> float:
        """The share of the query's words that the text holds, each weighed by its rarity."""
        held = set(stems(set(tokens(text))))
        return sum(rarity for stem, rarity in self._rarity.items() if stem in held) / (sum(self._rarity.values()) or 1)
