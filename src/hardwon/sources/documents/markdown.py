"""Markdown pages. Their text is tidied line for line, so that a hit's line numbers are those of the file."""

import re
from collections.abc import Iterable
from typing import Any

from hardwon.sources.documents.frontmatter import BadFrontmatter, split_frontmatter, strings
from hardwon.types.documents import Document

PROSE_PROPERTIES = ("description", "summary")
"""The rest of a web page's front matter, such as `layout` or `weight`, steers its site generator."""


def markdown_page(key: str, path: str, text: str) -> Document:
    properties, body_start = lenient_frontmatter(text)
    prose = [line for name in PROSE_PROPERTIES for line in strings(properties.get(name))]
    tags = tags_of(properties)
    return Document(
        key=key,
        path=path,
        text=replace_frontmatter(text, body_start, prose),
        title=" ".join(strings(properties.get("title"))),
        details={"tags": tags} if tags else {},
    )


def lenient_frontmatter(text: str) -> tuple[dict[str, Any], int]:
    """A block that is not YAML, such as a template's or text between two rules, stays part of the page."""
    try:
        return split_frontmatter(text)
    except BadFrontmatter:
        return {}, 0


def replace_frontmatter(text: str, body_start: int, lines: list[str]) -> str:
    """Put `lines` where the front matter was, and keep the body on its own lines."""
    height = text.count("\n", 0, body_start)
    if not height:
        return text
    shown = ["", *lines] if len(lines) < height else ["", "; ".join(lines)]
    return "\n".join(shown) + "\n" * (height + 1 - len(shown)) + text[body_start:]


def tags_of(properties: dict[str, Any], more: Iterable[str] = ()) -> list[str]:
    written = [*strings(properties.get("tags")), *strings(properties.get("tag"))]
    tags = [tag for value in written for tag in re.findall(r"[^\s,#]+", value)]
    return sorted({tag.lower() for tag in (*tags, *more)})
