"""Cutting a reference page into sections that can be read on their own."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from msgspec import Struct

from hardwon.sources.sections.blocks import Block, Heading, markdown_blocks, text_blocks
from hardwon.sources.sections.packing import pack, pieces_of
from hardwon.text.plain import clip
from hardwon.types.documents import Document

SECTION_CHARACTERS = 1500
PATH_CHARACTERS = 400


class Section(Struct, frozen=True):
    """`text` is the heading path, an empty line and the body. Lines count from 1, and `end_line` is the last."""

    headings: tuple[str, ...]
    text: str
    line: int
    end_line: int


def split_sections(document: Document) -> list[Section]:
    """One section for each heading, or the fewest of about equal size where its text is too long for one."""
    parts = text_blocks(document.text) if document.format == "text" else markdown_blocks(document.text)
    title = _title(document, parts)
    sections = []
    for path, blocks in _under_headings(parts):
        headings = tuple(dict.fromkeys(filter(None, (title, *(heading.text for heading in path)))))
        top = clip(" > ".join(headings), PATH_CHARACTERS) + "\n\n"
        room = SECTION_CHARACTERS - len(top)
        for number, body in enumerate(pack([piece for block in blocks for piece in pieces_of(block, room)], room)):
            line = path[-1].line if path and not number else body.line
            sections.append(Section(headings, top + body.text, line, body.end_line))
    return sections


def _title(document: Document, parts: list[Heading | Block]) -> str:
    """What the page is about: its title, else a heading that stands over all others, else its file's name."""
    if document.title:
        return document.title
    first, *others = [part for part in parts if isinstance(part, Heading)] or [None]
    if (
        first
        and all(other and other.level > first.level for other in others)
        and (first.level == 1 or first is parts[0])
    ):
        return first.text
    return PurePosixPath(document.key).stem


def _under_headings(parts: list[Heading | Block]) -> Iterator[tuple[list[Heading], list[Block]]]:
    path: list[Heading] = []
    blocks: list[Block] = []
    for part, following in zip(parts, [*parts[1:], None], strict=False):
        if isinstance(part, Block):
            blocks.append(part)
        elif following is None or (isinstance(following, Heading) and following.level <= part.level):
            blocks.append(Block([part.text], part.line))  # With nothing under it, a heading is just a line of text.
        else:
            if blocks:
                yield path, blocks
            path, blocks = [*(above for above in path if above.level < part.level), part], []
    if blocks:
        yield path, blocks
