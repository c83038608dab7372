"""What one step reads: pieces of text, packed up to a size."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import product

from msgspec import Struct

from hardwon.text.plain import CHARACTERS_PER_TOKEN, count_tokens
from hardwon.text.sentences import split_sentences
from hardwon.types.gating import Chunk

IGNORED = frozenset("*_`'\"‘’“”<>‹›\\")
"""Marks that models drop or add when they copy. With white space and case, they do not count in a quote."""
SHORTEST_QUOTE = 3
"""In tokens. Anything shorter occurs everywhere and proves nothing."""


class Piece(Struct, frozen=True):
    """Text of the chunk or passage `id`, which begins at `start` of the whole message."""

    id: str
    speaker: str
    text: str
    start: int = 0


class Span(Struct, frozen=True, order=True):
    """Where a quote was found: `start:end` of the message that the chunk or passage `id` belongs to."""

    id: str
    start: int
    end: int

    def overlaps(self, other: "Span") -> bool:
        return self.id == other.id and self.start < other.end and other.start < self.end


Window = Sequence[Piece]


def piece_of(chunk: Chunk) -> Piece:
    return Piece(chunk.id, chunk.turn.role, chunk.text, chunk.start)


def pack(pieces: Iterable[Piece], tokens: int) -> Iterator[Window]:
    """Windows of at most `tokens`, in order. A piece that is too large is cut, between sentences if it can be."""
    window: list[Piece] = []
    used = 0
    for part in (part for piece in pieces for part in _cut(piece, tokens)):
        size = count_tokens(part.text)
        if window and used + size > tokens:
            yield window
            window, used = [], 0
        window.append(part)
        used += size
    if window:
        yield window


def locate(quote: str, window: Window) -> Span | None:
    """Where `quote` occurs in the window, if it really does. Models like to end a fragment with a full stop."""
    whole = _letters(quote)[0]
    for wanted, piece in product((whole, whole.rstrip(".…")), window):
        letters, places = _letters(piece.text)
        if count_tokens(wanted) >= SHORTEST_QUOTE and (found := letters.find(wanted)) >= 0:
            return Span(piece.id, piece.start + places[found], piece.start + places[found + len(wanted) - 1] + 1)
    return None


def _letters(text: str) -> tuple[str, list[int]]:
    """The characters that count, and the place of each in `text`."""
    places = [place for place, character in enumerate(text) if not character.isspace() and character not in IGNORED]
    return "".join(text[place].lower()[0] for place in places), places


def _cut(piece: Piece, tokens: int) -> Iterator[Piece]:
    text, start = piece.text, 0
    stops = [sentence.end for sentence in split_sentences(text)] if count_tokens(text) > tokens else []
    while start < len(text):
        end = min(start + tokens * CHARACTERS_PER_TOKEN, len(text))
        while (size := count_tokens(text[start:end])) > tokens:
            end = start + (end - start) * tokens // size
        if end < len(text):
            spaces = [start + found.end() for found in re.finditer(r"\S\s", text[start:end])]
            end = ([stop for stop in stops if start < stop <= end] or spaces or [end])[-1]
        if text[start:end].strip():
            yield Piece(piece.id, piece.speaker, text[start:end], piece.start + start)
        start = end
