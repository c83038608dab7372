"""The YAML block at the top of a Markdown file."""

import re
from typing import Any

from hardwon.errors import HardwonError

_BLOCK = re.compile(r"\A---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)


class BadFrontmatter(HardwonError):
    """The block is not a YAML mapping."""


def split_frontmatter(text: str) -> tuple[dict[str, Any], int]:
    """The properties, with every scalar as the string that was written, and the offset at which the body starts."""
    block = _BLOCK.match(text)
    if not block:
        return {}, 0
    from ruamel.yaml import YAML, YAMLError

    try:
        properties = YAML(typ="base").load(block[1]) or {}
    except (YAMLError, RecursionError, TypeError) as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or "it cannot be read"
        raise BadFrontmatter(
            f"line {mark.line + 2 if mark else 1}: the front matter is not YAML ({problem})"
        ) from error
    if not isinstance(properties, dict):
        raise BadFrontmatter("line 2: the front matter should hold `name: value` lines")
    return {str(name): value for name, value in properties.items()}, block.end()


def strings(value: Any) -> list[str]:
    """The non-empty strings of a property that may be one value or a list."""
    values = value if isinstance(value, list) else [value]
    return [" ".join(each.split()) for each in values if isinstance(each, str) and each.strip()]
