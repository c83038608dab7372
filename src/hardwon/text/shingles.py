"""The cycle guard: tells text that repeats a reference page, a drafted skill or hardwon's own output."""

import re
from collections.abc import Iterator

SHINGLE_WORDS = 4
COVERED = 0.6
"""The share of a text's words that must lie in known shingles. It leaves room for "The docs say that …"."""

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # Japanese and Chinese: each character counts as a word.
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")
_LINK_TARGET = re.compile(r"\]\([^()\s]*\)")


class ShingleMatcher:
    """Remembers runs of words. Case, punctuation, line breaks and Markdown marks make no difference."""

    def __init__(self) -> None:
        self._known: set[int] = set()

    def add(self, text: str) -> None:
        self._known.update(_shingles(_words(text)))

    def covers(self, text: str) -> bool:
        """Whether most of `text` repeats what was added."""
        if not self._known:
            return False
        words = _words(text)
        repeated: set[int] = set()
        for start, shingle in enumerate(_shingles(words)):
            if shingle in self._known:
                repeated.update(range(start, start + SHINGLE_WORDS))
        return bool(repeated) and len(repeated) >= COVERED * len(words)


def _words(text: str) -> list[str]:
    return _WORD.findall(_LINK_TARGET.sub(" ", text).casefold())


def _shingles(words: list[str]) -> Iterator[int]:
    return map(hash, zip(*(words[offset:] for offset in range(SHINGLE_WORDS)), strict=False))
