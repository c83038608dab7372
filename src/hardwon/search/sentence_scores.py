"""Reading the best places sentence by sentence. A place's score becomes the chance that it states the answer."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache

from msgspec import Struct

from hardwon.search import signals
from hardwon.search.asked import Asked
from hardwon.search.kept import Kept
from hardwon.search.ranking import Place, factor_of, in_order, standing_of
from hardwon.search.weights import Signals, weighed
from hardwon.text.sentences import Sentence, split_sentences
from hardwon.text.tokens import STOP_WORDS, tokens
from hardwon.types.indexed import Facets, Filter, Indexed

READ, LEADING = 24, 7
"""How many places are read. Words that the leading ones share, and the rest lack, are likely the answer's."""
SHARPNESS = 3.0
"""A factor that no labelled question could fit, such as that for a pin, multiplies the odds to this power."""


class Line(Struct):
    sentence: Sentence
    words: set[str]
    held: set[str]
    """The query's stems that it holds."""
    evidence: Indexed | None
    signals: dict[str, float] = {}
    odds: float = 0.0
    """Against the other lines of its text."""


class Text(Struct):
    """What is read of a place: its passage, or the node that matched if there is none or the filter forbids it."""

    entry: Indexed
    lines: list[Line]
    held: set[str]
    """With those of the words that lead up to it."""
    signals: dict[str, float] = {}
    chance: float = 0.0


class Reading:
    def __init__(self, asked: Asked, kept: Kept, only: Filter, weights: Signals) -> None:
        self.asked, self.kept, self._weights = asked, kept, weights
        self._allows = cache(only.allows)
        self._texts: dict[str, Text] = {}
        self._echoes: dict[str, float] = {}
        self._telling = _shares(asked.rarity)
        self.texts: list[Text] = []
        """Those that `reordered` read."""

    def reordered(self, places: Sequence[Place]) -> list[Place]:
        """Those beyond `READ` keep their order, at the end."""
        best, rest = places[:READ], places[READ:]
        self.kept.fetch(place.passage.node for place in best if place.passage)
        self.texts = texts = self._split([self._source(place) for place in best])
        self._compare(texts)
        matched = {place.passage.node.id: (place.lexical + place.semantic) / 2 for place in places if place.passage}
        times = [text.entry.node.time for text in texts[:10]]
        in_group: dict[str, set[str]] = defaultdict(set)
        for text in texts:
            in_group[text.entry.group or text.entry.node.id] |= text.held
        for place, text in zip(best, texts, strict=True):
            node = text.entry.node
            text.signals = signals.setting(node, len(text.lines)) | {
                "words": place.lexical,
                "meaning": place.semantic,
                "coverage": self.asked.coverage(text.held),
                "telling words": self._told(text.held),
                "follows a match": matched.get(node.details.get("previous", ""), 0.0),
                "conversation's words": place.whole[0],
                "conversation's meaning": place.whole[1],
                "conversation's coverage": self.asked.coverage(in_group[text.entry.group or node.id]),
                "newer": sum(time < node.time for time in times) / 10,
            }
            self._weigh(text)
            odds = math.exp(weighed(text.signals, self._weights)) * sum(line.odds for line in text.lines)
            text.chance = odds * factor_of(place, self.asked.route) ** SHARPNESS
        total = math.fsum(text.chance for text in texts) or 1.0
        for place, text in zip(best, texts, strict=True):
            place.score = text.chance = text.chance / total
        last = min((place.score for place in best), default=0.0)
        for place in rest:
            place.score = last * place.fused / (best[-1].fused or 1.0) / 2
        return [*in_order(best), *rest]

    def text(self, place: Place) -> Text:
        source = self._source(place)
        if source.node.id not in self._texts:
            self._weigh(*self._split([source]))
        return self._texts[source.node.id]

    def _source(self, place: Place) -> Indexed:
        return place.passage if place.passage and self._allows(Facets.of(place.passage.node)) else place.entry

    def _split(self, entries: Sequence[Indexed]) -> list[Text]:
        split = [[(each, set(tokens(each.text))) for each in _sentences(entry)] for entry in entries]
        leads = [set(tokens(entry.context)) for entry in entries]
        forms = self.asked.forms(set().union(*leads, *(words for lines in split for _, words in lines)))

        def held(words: Iterable[str]) -> set[str]:
            return {forms[word] for word in forms.keys() & words}

        for entry, sentences, lead in zip(entries, split, leads, strict=True):
            evidence = self._evidence(entry, [sentence for sentence, _ in sentences])
            lines = [Line(*each, held(each[1]), kept) for each, kept in zip(sentences, evidence, strict=True)]
            self._texts[entry.node.id] = Text(entry, lines, held(lead).union(*(line.held for line in lines)))
        return [self._texts[entry.node.id] for entry in entries]

    def _evidence(self, entry: Indexed, sentences: Sequence[Sentence]) -> list[Indexed | None]:
        node = entry.node
        found: list[Indexed | None] = [entry if node.level in ("L0", "L1") and node.kind != "case" else None] * len(
            sentences
        )
        for kept in reversed(self.kept.within(node)) if node.kind == "passage" else ():
            start, end = (kept.node.details[edge] - node.details["start"] for edge in ("start", "end"))
            if self._allows(Facets.of(kept.node)):
                found = [
                    kept if start <= (s.start + s.end) / 2 < end else had
                    for s, had in zip(sentences, found, strict=True)
                ]
        return found

    def _compare(self, texts: Sequence[Text]) -> None:
        """Finds the words that tell these texts apart: the query's, and the answer's."""
        counts = Counter(stem for text in texts for stem in text.held)
        self._telling = _shares({stem: math.log((READ + 1) / (count + 0.5)) for stem, count in counts.items()})
        vocabularies = [set().union(*(line.words for line in text.lines)) for text in texts]
        leading = Counter(word for words in vocabularies[:LEADING] for word in words)
        shared = {word for word, count in leading.items() if count > 1} - STOP_WORDS
        shared -= self.asked.forms(shared).keys()
        others = Counter(word for words in vocabularies[LEADING:] for word in words & shared)
        echoes = {word: (leading[word] - 1) / LEADING - others[word] / (READ - LEADING) for word in shared}
        self._echoes = {word: echo for word, echo in echoes.items() if echo > 0}

    def _told(self, held: Iterable[str]) -> float:
        """Like `Asked.coverage`, but among the words that were found at all, and by their rarity in what was read."""
        return math.fsum([self._telling.get(stem, 0.0) for stem in held])

    def _weigh(self, text: Text) -> None:
        echoes = self._echoes
        for line in text.lines:
            line.signals = signals.wording(line.sentence, line.words, self.asked) | {
                "evidence": line.evidence is not None,
                "no word": not line.held,
                "own coverage": self._told(line.held),
                "echo": math.log1p(math.fsum(map(echoes.__getitem__, echoes.keys() & line.words))),
            }
            standing = standing_of(line.evidence.node) ** SHARPNESS if line.evidence else 1.0
            line.odds = math.exp(weighed(line.signals, self._weights)) * standing


def _shares(values: dict[str, float]) -> dict[str, float]:
    total = math.fsum(values.values())
    return {name: value / total for name, value in values.items()}


def _sentences(entry: Indexed) -> list[Sentence]:
    text = entry.node.text
    return split_sentences(text) or [Sentence(0, len(text), text, "prose", True)]
