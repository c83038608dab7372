"""The headings, paragraphs, tables and code blocks of a page, with the lines they stand on."""

import html
import re
from functools import cache
from itertools import groupby

from markdown_it import MarkdownIt
from markdown_it.token import Token
from msgspec import Struct

from hardwon.text.plain import one_line

_NOISE = re.compile(
    r"""
      (?P<code> (?<!`)(?P<ticks>`{1,3})(?!`) [^\n]{1,500}? (?<!`)(?P=ticks)(?!`) )     # `kept\.as is`
    | \\(?P<escaped> [!-/:-@\[-`{-~] )                                                 # us\-east\-1
    | (?P<entity> &(?:[a-z]{2,8}|\#\d{2,6}|\#x[0-9a-f]{2,5}); )                        # &lt;
    | <a\s+(?:name|id)=[^<>]*>\s*</a>                                                  # <a name="top"></a>
    | (?:!\[(?P<alt> [^\[\]]* )\] | \[(?P<label> (?:[^\[\]\\]|\\.)* )\] (?!\(https?:))  # ![alt](x.png), [label](x.md)
      \( [^()\s]* (?:\s"[^"\n]*")? \)
    """,
    re.VERBOSE,
)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_HEADING_MARKS = re.compile(r"\s\{#[^{}]*\}$|\*\*")  # Install {#install}, **Install**


class Heading(Struct, frozen=True):
    level: int
    text: str
    line: int


class Block(Struct, frozen=True):
    """Lines that belong together, starting at `line`."""

    lines: list[str]
    line: int
    opening: int = 0
    """How many of the first lines each part repeats if the block must be cut: a fence, or a table's head."""
    closing: int = 0


def text_blocks(text: str) -> list[Heading | Block]:
    return [*_paragraphs(text.split("\n"), 1)]


def markdown_blocks(text: str) -> list[Heading | Block]:
    lines = text.split("\n")
    tokens = _parser().parse(text)
    parts: list[Heading | Block] = []
    done = 0
    for index, token in enumerate(tokens):
        if token.map and (special := _special(token, tokens[index + 1 : index + 2], lines, *token.map)) is not None:
            parts += [*_prose(lines[done : token.map[0]], done + 1), *special]
            done = token.map[1]
    return [*parts, *_prose(lines[done:], done + 1)]


@cache
def _parser() -> MarkdownIt:
    return MarkdownIt("commonmark").enable("table").disable("inline")


def _special(token: Token, following: list[Token], lines: list[str], start: int, end: int) -> list | None:
    """What a token that is not ordinary prose comes to."""
    if token.type == "heading_open" and not token.level:
        text = one_line(_HEADING_MARKS.sub("", _readable(following[0].content)))
        return [Heading(int(token.tag[1]), text, start + 1)] if text else []
    if token.type in ("fence", "code_block"):
        code = "\n".join(line.rstrip() for line in lines[start:end]).rstrip().split("\n")
        fenced = token.type == "fence"
        return [Block(code, start + 1, int(fenced), int(fenced and len(code) > 1 and code[-1].endswith(token.markup)))]
    if token.type == "table_open":
        rows = [re.sub(r"(?<=---)-+", "", one_line(_readable(row))) for row in lines[start:end]]
        return [Block(rows, start + 1, opening=2)]
    if token.type == "html_block":
        shown = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), "\n".join(lines[start:end]))
        return _prose(shown.split("\n"), start + 1)
    return [] if token.type == "hr" else None


def _prose(lines: list[str], first: int) -> list[Block]:
    return _paragraphs([_readable(line) for line in lines], first)


def _paragraphs(lines: list[str], first: int) -> list[Block]:
    blocks = []
    for filled, group in groupby((line.rstrip() for line in lines), key=bool):
        run = list(group)
        if filled:
            blocks.append(Block(run, first))
        first += len(run)
    return blocks


def _readable(line: str) -> str:
    """Without the markup that a reader never sees, and that would hide words from a search."""

    def shown(found: re.Match[str]) -> str:
        if found["entity"]:
            return re.sub(r"\s", " ", html.unescape(found["entity"]))
        return found["code"] or found["escaped"] or _readable(found["label"] or found["alt"] or "")

    return _NOISE.sub(shown, line)
