"""The few lines of a hit that bear on the query, with its words highlighted."""

import re
import textwrap
from collections.abc import Collection

from hardwon.interfaces.cli.terminal import paint
from hardwon.projections.tokens import is_cjk, stems, tokens
from hardwon.text import one_line

GAP = "…"
LONGEST_LINE = 240
SHORT = 330
"""A text up to this length is shown whole."""


def snippet(text: str, quote: str, terms: Collection[str], room: int, width: int) -> str:
    """About `room` characters: `quote`, the sentences with most of the terms, and those after them, in order."""
    lines = [line for line in text.splitlines() if line.strip() and not line.lstrip().startswith("```")]
    pieces = [(number, piece) for number, line in enumerate(lines) for piece in _sentences(line)]
    wanted = set(stems(terms))
    held = [wanted.intersection(stems(tokens(piece))) for _, piece in pieces]
    counts = {stem: sum(stem in found for found in held) for stem in wanted}
    own = [0.0, *(sum(counts[stem] ** -0.5 for stem in sorted(found)) for found in held), 0.0]
    # The sentence after a match often holds the answer.
    worth = [own[n + 1] + 0.6 * own[n] + 0.2 * own[n + 2] for n in range(len(pieces))]
    top, quote = max(worth, default=0.0) or 1.0, one_line(quote)
    for n, (_, piece) in enumerate(pieces):
        if one_line(re.sub(r"^\w+: ", "", piece)) in quote and len(piece) > 12:
            worth[n] += top if len(quote) <= room else top / 3
        if piece.endswith(":"):  # it announces something, most often a tool call that is not here
            worth[n] /= 3
    chosen: list[int] = []
    for n in sorted(range(len(pieces)), key=lambda n: -worth[n]):
        if chosen and (room < len(pieces[n][1]) or (worth[n] < top / 4 and len(text) > SHORT)):
            break
        chosen.append(n)
        room -= max(len(pieces[n][1]), width // 2)
    shown, last = "", -1
    for n in sorted(chosen):
        same_line = last >= 0 and pieces[last][0] == pieces[n][0]
        shown += (f" {GAP}" if n > last + 1 else "") + (" " if same_line or last < 0 else "\n") + pieces[n][1]
        last = n
    shown += f" {GAP}" if last < len(pieces) - 1 else ""
    return "\n".join(textwrap.fill(line, width, break_on_hyphens=False) for line in shown.strip().splitlines())


def highlighted(text: str, terms: Collection[str]) -> str:
    wanted = set(stems(terms))
    runs = "|".join(f"(?:{re.escape(term)})" for term in terms if is_cjk(term))

    def word(found: str) -> str:
        if runs and (parts := re.split(f"((?:{runs})+)", found))[1:]:
            return "".join(paint(part, "match" if n % 2 else "") for n, part in enumerate(parts))
        return paint(found, "match" if wanted.intersection(stems(tokens(found))) else "")

    return "".join(word(part) if n % 2 else paint(part) for n, part in enumerate(re.split(r"(\w+)", text)))


def _sentences(line: str) -> list[str]:
    sentences = re.split(r"(?<=[a-z)`*][.!?])\s+(?=[A-Z`*])|(?<=[。！？])", line.strip())
    return [part for sentence in sentences for part in textwrap.wrap(sentence, LONGEST_LINE, break_on_hyphens=False)]
