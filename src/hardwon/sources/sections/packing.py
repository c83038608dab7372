"""Fitting blocks into sections. A block is cut only if it is too long, and then at the widest gap that will do."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from hardwon.sources.sections.blocks import Block

_CUTS = (re.compile(r"(?<=[.!?] )(?=\S)|(?<=[。！？])"), re.compile(r"(?<= )(?=\S)"))
"""Within a line: after a sentence, else after a word."""


class Piece(Struct, frozen=True):
    text: str
    line: int
    end_line: int
    gap: str
    """What stands between it and the piece before."""


def pieces_of(block: Block, room: int) -> list[Piece]:
    """The block in pieces of at most `room` characters."""
    whole = Piece("\n".join(block.lines), block.line, block.line + len(block.lines) - 1, "\n\n")
    if len(whole.text) <= room:
        return [whole]
    end = len(block.lines) - block.closing
    top = "".join(line + "\n" for line in block.lines[: block.opening])
    bottom = "".join("\n" + line for line in block.lines[end:])
    if not top or len(top + bottom) > room // 2:
        first, *rest = _line_pieces(block.lines, block.line, room)
        return [replace(first, gap=whole.gap), *rest]
    room -= len(top + bottom)
    parts = pack(list(_line_pieces(block.lines[block.opening : end], block.line + block.opening, room)), room)
    parts[0] = replace(parts[0], line=whole.line)
    parts[-1] = replace(parts[-1], end_line=whole.end_line)
    return [replace(part, text=top + part.text + bottom, gap=whole.gap) for part in parts]


def pack(pieces: list[Piece], room: int) -> list[Piece]:
    """Join pieces into as few as fit `room`, evenly: a stray last sentence would be found for nothing."""
    groups = _groups(pieces, room)
    if len(groups) > 1:
        fewest = len(groups)
        groups = _groups(pieces, bisect_left(range(room), True, key=lambda size: len(_groups(pieces, size)) <= fewest))
    joined = [(group[0].text + "".join(piece.gap + piece.text for piece in group[1:]), group) for group in groups]
    return [Piece(text.rstrip(), group[0].line, group[-1].end_line, "\n\n") for text, group in joined if text.strip()]


def _groups(pieces: list[Piece], room: int) -> list[list[Piece]]:
    groups: list[list[Piece]] = []
    size = 0
    for piece in pieces:
        size += len(piece.gap) + len(piece.text)
        if not groups or size > room:
            groups.append([])
            size = len(piece.text)
        groups[-1].append(piece)
    return groups


def _line_pieces(lines: list[str], first: int, room: int) -> Iterator[Piece]:
    for number, line in enumerate(lines, first):
        for index, part in enumerate(_cut(line, room, _CUTS)):
            yield Piece(part, number, number, "" if index else "\n")


def _cut(text: str, room: int, cuts: tuple[re.Pattern[str], ...]) -> list[str]:
    if len(text) <= room:
        return [text]
    if not cuts:
        return [text[start : start + room] for start in range(0, len(text), room)]
    return [smaller for part in cuts[0].split(text) for smaller in _cut(part, room, cuts[1:])]
