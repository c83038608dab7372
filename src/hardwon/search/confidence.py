"""Whether the hits hold the answer, or are only on its subject."""

import math
import re
from collections.abc import Iterable, Sequence

from hardwon.errors import Unavailable
from hardwon.search.engines import Matches
from hardwon.search.hits import Candidate
from hardwon.search.quotes import gives_what_is_asked
from hardwon.search.route import Route
from hardwon.search.sentence_scores import Reading
from hardwon.search.weights import Signals, Weights, weighed
from hardwon.store.protocols import LexicalIndex
from hardwon.text.plain import one_line
from hardwon.text.tokens import tokens
from hardwon.types.indexed import Filter

CONFIDENT = 0.5
CLOSEST = 10
"""An answer is most often said several times, so this many of the closest passages are near the question."""
_EXPECTED = ("explains", "gives the reason", "gives the number", "person", "no word", "echo", "own coverage")
_PROPER_NAME = re.compile(r"(?<=[a-z,] )[A-Z][A-Za-z0-9]{2,}\b(?![\w./-]\w)")


def doubt_signals(reading: Reading, found: Sequence[Candidate], matches: Matches) -> dict[str, float]:
    """Most are those of the sentences that were read, each counted by its chance of being the answer."""
    signals = dict.fromkeys(_EXPECTED, 0.0)
    for text in reading.texts:
        total = sum(line.odds for line in text.lines)
        for line in text.lines:
            if (chance := text.chance * line.odds / total) > 0.002:
                for name in _EXPECTED:
                    signals[name] += chance * (line.signals.get(name) or text.signals.get(name, 0.0))
    asked = reading.asked
    held = set().union(*(reading.text(candidate.place).held for candidate in found))
    cosines = [matches.closeness(cosine) for _, cosine in (matches.semantic or [])[:CLOSEST]] or [0.0]
    return signals | {
        "always": 1.0,
        "words found": len(held) / (len(asked.rarity) or 1),
        "lacks the number": asked.wants_number * (1 - signals["gives the number"]),
        "closest": cosines[0],
        "close": sum(cosines) / len(cosines),
    }


def confidence(signals: Signals, matches: Matches, weights: Weights) -> float:
    odds = weighed(signals, weights.confidence if matches.semantic else weights.confidence_by_words)
    return round(1 / (1 + math.exp(-odds)), 4)


def is_plain(reading: Reading, found: Sequence[Candidate]) -> bool:
    """One statement holds every word of a question, and the reason or the number if one is asked for.

    A query that asks nothing is answered by any passage that holds all of its words.
    """
    asked, texts = reading.asked, [reading.text(candidate.place) for candidate in found]
    count = len(asked.rarity)
    if asked.route.kind != "question":
        return any(len(text.held) == count for text in texts)
    return count > 1 and any(
        len(line.held) == count and not line.signals["asks"] and gives_what_is_asked([line], asked)
        for text in texts
        for line in text.lines
    )


def unknown_names(route: Route, texts: Iterable[str], indexes: Sequence[LexicalIndex], only: Filter) -> list[str]:
    """The query's paths, names and quoted texts that occur neither in `texts` nor anywhere in the indexes."""
    proper = _PROPER_NAME.findall(route.meaning) if route.kind == "question" else ()
    if route.kind == "error" or not (names := dict.fromkeys((*route.literals, *route.names, *proper))):
        return []
    seen = one_line("\n".join(texts)).casefold()
    try:
        return [
            name
            for name in names
            if name.casefold() not in seen and tokens(name) and not any(_occurs(name, each, only) for each in indexes)
        ]
    except Unavailable:
        return []


def _occurs(name: str, index: LexicalIndex, only: Filter) -> bool:
    # An identifier is indexed as one word too, in whichever way it was spelled.
    phrase = tokens(name)[-1] if re.fullmatch(r"[\w-]+", name, re.ASCII) else name
    return bool(index.search(dict.fromkeys(tokens(phrase), 1.0), only, 1, [phrase]))
