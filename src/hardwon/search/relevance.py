"""The relevance floor. A rank says which passage is best; relevance says whether even the best is on the subject."""

from hardwon.search.asked import LARGE, Asked
from hardwon.text.plain import one_line
from hardwon.text.tokens import is_cjk, stems, tokens
from hardwon.types.indexed import MEMORY, REFERENCE

FLOORS = {MEMORY: 0.32, REFERENCE: 0.42}
"""A manual covers so many subjects that something in it comes closer to any question."""
OF_FLOOR, OF_BEST = 0.7, 0.55
"""Once one hit reaches the floor, the others need only these shares of the floor and of that hit's relevance."""
WORDS = 0.4
"""The share of relevance that comes from the query's words. The rest is the cosine."""
DATE = 0.3
"""The share of a query's words that its date words are."""
PAIRS = 0.55
"""Of a query's pairs of characters, about this share are words. The others span two words, or are endings."""
NAME = 2
"""What a word of an identifier weighs: other words have synonyms, and a name has none."""


class Relevance:
    """From 0 to 1, and on one scale for stores of any size."""

    def __init__(self, asked: Asked) -> None:
        route, total = asked.route, asked.entries
        self._asked = asked
        self._literals = [literal.casefold() for literal in route.literals if route.plan.strategy == "lexical"]
        names = set(stems(tokens(" ".join(route.names))))
        rarity = {stem: value * (NAME if stem in names else 1) for stem, value in asked.rarity.items()}
        self._shares = {stem: value / sum(rarity.values()) for stem, value in rarity.items()}
        known = sum(share for stem, share in self._shares.items() if asked.counts[stem])
        self._reachable = PAIRS if route.is_foreign and any(map(is_cjk, route.terms)) else 1.0
        known = min(known / self._reachable, 1.0)
        # A long history that never said "Bluetooth" knows nothing about it, however close its nearest passage is.
        self._familiar = max(known, 0.1) ** (total / (total + LARGE))
        # Among few passages, none comes close by chance.
        self._scarce = max(total, 3) ** -0.4

    def of(self, text: str, cosine: float | None, time: str) -> float:
        if any(literal in one_line(text).casefold() for literal in self._literals):
            return 1.0
        words = sum(map(self._shares.__getitem__, sorted(self._asked.held_by(text))))
        words = min(words / self._reachable, 1.0)
        if (period := self._asked.route.period) and period.since <= time < period.until:
            words += (1 - words) * DATE
        if cosine is None:
            relevance = words * self._familiar * (1 + self._scarce / 2)
        else:
            relevance = (WORDS * words + (1 - WORDS) * max(cosine, 0.0)) * self._familiar**0.5 * (1 + self._scarce)
        return round(min(relevance, 1.0), 4)
