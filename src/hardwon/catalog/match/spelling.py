"""Bringing an intent's typos and spacing to the catalog's own spelling."""

from collections.abc import Collection, Iterable, Sequence
from functools import cache
from importlib.resources import files

from hardwon.catalog.read.actions import VERB_WORDS
from hardwon.catalog.read.words import ENVIRONMENT_OF, FILLER, GENERIC, root, stem
from hardwon.text.tokens import stems


@cache
def _english_stems() -> frozenset[str]:
    _credit, _, words = files("hardwon.catalog.match").joinpath("english.txt").read_text("utf-8").partition("\n")
    return frozenset(stems([*words.split(), *VERB_WORDS, *FILLER, *GENERIC, *ENVIRONMENT_OF]))


def is_english(word: str) -> bool:
    """An everyday word, and so neither a typo nor likely to be the name of a product."""
    return not _english_stems().isdisjoint((stem(word), root(word), stem(word.removeprefix("re"))))


class Speller:
    def __init__(self, words: Iterable[str], names: Iterable[str]) -> None:
        """`words` is all that the catalog says, and `names` what it calls its services."""
        self._words = frozenset(words)
        self._roots = frozenset(map(root, self._words))
        phrases = [name.split() for name in names]
        self._name_words = frozenset(word for phrase in phrases for word in phrase)
        self._spaced = {"".join(phrase): phrase for phrase in phrases if len(phrase) > 1}

    def respell(self, words: Sequence[str]) -> list[str]:
        """`next cloud` becomes `nextcloud`, `uptimekuma` becomes `uptime kuma`, and `deplyo` becomes `deploy`."""
        spelt: list[str] = []
        place = 0
        while place < len(words):
            runs = (words[place : place + length] for length in (3, 2))
            run = next((run for run in runs if len(run) > 1 and self._is_one_name(run)), words[place : place + 1])
            word = self._corrected("".join(run))
            spelt += [word] if word in self._name_words else self._spaced.get(word, [word])
            place += len(run)
        return spelt

    def _is_one_name(self, run: Sequence[str]) -> bool:
        joined = "".join(run)
        return (
            joined in self._name_words
            and joined not in VERB_WORDS
            and joined not in self._spaced
            and run[0] not in FILLER
        )

    def _corrected(self, word: str) -> str:
        if len(word) < 4 or word in self._spaced or root(word) in self._roots or is_english(word):
            return word
        # Two slips in a short word make another name: gitlab is not gitea.
        names = self._name_words | self._spaced.keys()
        tries = [(names, 1), (VERB_WORDS | ENVIRONMENT_OF.keys(), 1), (self._words, 1)]
        tries += [(names, 2)] if len(word) >= 8 else []
        return next(filter(None, (_closest(word, known, slips) for known, slips in tries)), word)


def _closest(word: str, known: Collection[str], slips: int) -> str:
    near = (other for other in known if other[0] == word[0] and len(other) > 3 and abs(len(other) - len(word)) <= slips)
    return min((other for other in near if _within(_sounded(word), _sounded(other), slips)), default="")


def _sounded(word: str) -> str:
    return word.replace("ph", "f")


def _within(one: str, other: str, slips: int) -> bool:
    """Whether so many dropped, added, changed or swapped letters turn one word into the other."""
    while one and other and one[0] == other[0]:
        one, other = one[1:], other[1:]
    if not (one and other and slips):
        return len(one) + len(other) <= slips
    rests = [(one[1:], other), (one, other[1:]), (one[1:], other[1:])]
    rests += [(one[2:], other[2:])] if one[:2] == other[1::-1] else []
    return any(_within(*rest, slips - 1) for rest in rests)
