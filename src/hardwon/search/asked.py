"""A query's words as an index knows them, and the kind of answer that it asks for."""

import math
import re
from collections.abc import Iterable

from hardwon.errors import Unavailable
from hardwon.search.route import Route
from hardwon.store.protocols import LexicalIndex
from hardwon.text.tokens import stems, tokens

LARGE = 1000
"""From about this many entries on, a word that an index lacks says something about the query."""
_REASON = re.compile(r"(?i)\bwhy\b|\b(?:cause|reason)|なぜ|[為为]什[麼么]|почему|зачем")
_NUMBER = re.compile(r"(?i)\bhow (?:long|many|much|high|often|large|big|old|far)\b|多[少久]|сколько")


class Asked:
    def __init__(self, route: Route, index: LexicalIndex) -> None:
        try:
            self.entries, counts = index.frequencies(route.terms)
        except Unavailable:
            self.entries, counts = LARGE, [1] * len(route.terms)
        self.route = route
        self.counts = dict(zip(stems(route.terms), counts, strict=True))
        """By stem, how many entries hold it."""
        self.rarity = {stem: math.log((self.entries + LARGE) / (count + 1)) for stem, count in self.counts.items()}
        self.wants_reason = bool(_REASON.search(route.meaning))
        self.wants_number = bool(_NUMBER.search(route.meaning))
        self._total = sum(self.rarity.values()) or 1.0

    def forms(self, words: Iterable[str]) -> dict[str, str]:
        """Those of these tokens that are a form of one of the query's words, each with its stem."""
        # No stemmer changes a word's first letter, and most words can be passed over by it.
        initials = {stem[0] for stem in self.rarity}
        alike = [word for word in words if word[0] in initials]
        return {word: stem for word, stem in zip(alike, stems(alike), strict=True) if stem in self.rarity}

    def held_by(self, text: str) -> set[str]:
        return set(self.forms(set(tokens(text))).values())

    def coverage(self, held: Iterable[str]) -> float:
        """The share of the query that these of its stems make up, each weighed by its rarity."""
        return math.fsum(map(self.rarity.__getitem__, held)) / self._total
