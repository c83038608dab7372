"""The few lines of a hit that bear on the query, with its words highlighted."""

import re
import textwrap
from collections.abc import Collection, Sequence

from hardwon.interfaces.cli.terminal import paint
from hardwon.text.tokens import is_cjk, stems, tokens
from hardwon.types.answers import Hit

GAP, BAR = "…", "│ "
LONGEST_PIECE, SHORTEST_PIECE = 240, 50
Piece = tuple[int, str]
"""A sentence, and the number of its line."""


def shown(hit: Hit, terms: Collection[str], room: int, width: int | None) -> str:
    """Painted. Evidence and cases stand whole, and then what was said around them, if it matches too."""
    quote = hit.details.get("quote", hit.text)
    if hit.level != "L0":
        return highlighted(_wrapped(snippet(hit.text, terms, room), width), terms)
    rest = hit.text
    for line in filter(str.strip, quote.splitlines()):
        rest = rest.replace(line.strip(), "\n", 1)
    around = snippet(rest, terms, room - len(quote), optional=True)
    lines = [highlighted(_wrapped(quote, width), terms)]
    lines += [highlighted(BAR + line, terms, "dim") for line in _wrapped(around, width and width - 2).splitlines()]
    return "\n".join(lines)


def snippet(text: str, terms: Collection[str], room: int, optional: bool = False) -> str:
    """About `room` characters: the sentences with most of the terms, and those after them, in their own order."""
    if len(text) <= room and not optional:
        return re.sub(r"\n\s*\n", "\n", text)
    lines = [line for line in text.splitlines() if line.strip() and not line.lstrip().startswith("```")]
    pieces = [(number, piece) for number, line in enumerate(lines) for piece in _sentences(line)]
    worth = _worth(pieces, terms)
    least, chosen = max(worth, default=0.0) / 4, []
    for n in sorted(range(len(pieces)), key=lambda n: -worth[n]):
        piece = pieces[n][1]
        if optional and len(piece) < SHORTEST_PIECE // 2:
            continue
        if (chosen or optional) and (len(piece) > room or worth[n] <= least):
            break
        chosen.append(n)
        room -= max(len(piece), SHORTEST_PIECE)
    return _joined(pieces, sorted(chosen))


def highlighted(text: str, terms: Collection[str], plain: str = "") -> str:
    wanted = set(stems(terms))
    runs = "|".join(re.escape(term) for term in sorted(terms, key=len, reverse=True) if is_cjk(term))
    painted, rest = "", ""
    for part in re.split(rf"((?:{runs})+|[0-9A-Za-z_]+)" if runs else r"(\w+)", text):
        is_match = re.match(runs, part) if runs and not part.isascii() else wanted.intersection(stems(tokens(part)))
        if is_match:
            painted, rest = painted + paint(rest, plain) + paint(part, "match"), ""
        else:
            rest += part
    return painted + paint(rest, plain)


def _worth(pieces: Sequence[Piece], terms: Collection[str]) -> list[float]:
    wanted = set(stems(terms))
    held = [wanted.intersection(stems(tokens(piece))) for _, piece in pieces]
    counts = {stem: sum(stem in found for found in held) for stem in wanted}
    own = [0.0, *(sum(counts[stem] ** -0.5 for stem in sorted(found)) for found in held), 0.0]
    # The sentence after a match often holds the answer. One that ends in a colon most often announces a tool call.
    return [
        (own[n + 1] + 0.6 * own[n] + 0.2 * own[n + 2]) / (3 if piece.endswith(":") else 1)
        for n, (_, piece) in enumerate(pieces)
    ]


def _joined(pieces: Sequence[Piece], chosen: Sequence[int]) -> str:
    text, last = "", -1
    for n in chosen:
        same_line = last < 0 or pieces[last][0] == pieces[n][0]
        text += (f" {GAP}" if n > last + 1 else "") + (" " if same_line else "\n") + pieces[n][1]
        last = n
    return text.strip() + (f" {GAP}" if chosen and last < len(pieces) - 1 else "")


def _sentences(line: str) -> list[str]:
    sentences = re.split(r"(?<=[a-z)`*][.!?])\s+(?=[A-Z`*])|(?<=[。！？])", line.strip())
    return [part for sentence in sentences for part in textwrap.wrap(sentence, LONGEST_PIECE, break_on_hyphens=False)]


def _wrapped(text: str, width: int | None) -> str:
    if width is None:
        return text
    wrapper = textwrap.TextWrapper(width, break_on_hyphens=False, break_long_words=False)
    return "\n".join(map(wrapper.fill, text.splitlines()))
