"""Adding and removing a block under `sources:`, leaving every other line of `config.yaml` as it was written.

A YAML library's round trip would re-indent the file, and drop the comments that follow a removed block.
"""

import io
import re
import textwrap
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.nodes import MappingNode, ScalarNode

from hardwon.errors import ConfigError
from hardwon.text.decoding import decode

_EMPTY_SECTION = re.compile(r"^(sources:)[ \t]*(\{\s*\}|null|~)", re.MULTILINE)


def edited_config(path: Path, name: str, block: Mapping[str, Any] | None) -> bytes:
    """The file's content with this block in it, or without the named one."""
    content = path.read_bytes() if path.exists() else b""
    before = decode(content)
    try:
        after = _edited(_EMPTY_SECTION.sub(r"\1", before), name, block)
        sound = _with(after, name, None) == _with(before, name, None) and _with(after, name, block) == _parsed(after)
    except YAMLError:
        after, sound = before, False
    if not sound:  # Such as `sources: {…}` on one line, or a block that another one refers to.
        raise ConfigError(f'The way {path} is written keeps hardwon from changing source "{name}". Edit it by hand.')
    return (after.replace("\n", "\r\n") if b"\r" in content else after).encode("utf-8")


def _edited(text: str, name: str, block: Mapping[str, Any] | None) -> str:
    lines = text.removesuffix("\n").split("\n") if text else []
    section = _child(YAML().compose(text), "sources")
    if section is None:
        return _edited("\n".join([*lines, "sources:", ""]), name, block) if lines[-1:] != ["sources:"] else text
    key, sources = section
    others = sources.value if isinstance(sources, MappingNode) else []
    start = end = _last_line(key, sources) + 1
    if present := _child(sources, name):
        start, end = present[0].start_mark.line, _last_line(*present) + 1
    indent = others[0][0].start_mark.column if others else 2
    lines[start:end] = textwrap.indent(_dumped({name: dict(block)}), " " * indent).splitlines() if block else []
    return "\n".join([*lines, ""])


def _child(node: Any, name: str) -> tuple[Any, Any] | None:
    pairs = node.value if isinstance(node, MappingNode) else []
    return next((pair for pair in pairs if pair[0].value == name), None)


def _last_line(key: Any, node: Any) -> int:
    """The line of the last value, which the comments after it do not belong to."""
    if isinstance(node, ScalarNode) and not node.value:
        return key.start_mark.line
    if isinstance(node, ScalarNode) or node.flow_style:
        return max(key.start_mark.line, node.end_mark.line - (not node.end_mark.column))
    return _last_line(*node.value[-1]) if isinstance(node, MappingNode) else _last_line(key, node.value[-1])


def _dumped(value: Any) -> str:
    yaml, text = YAML(), io.StringIO()
    yaml.width = 4096
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.dump(value, text)
    return text.getvalue()


def _parsed(text: str) -> dict[str, Any]:
    document = YAML(typ="safe", pure=True).load(text) or {}
    return document | {"sources": {str(name): block for name, block in (document.get("sources") or {}).items()}}


def _with(text: str, name: str, block: Mapping[str, Any] | None) -> dict[str, Any]:
    document = _parsed(text)
    others = {key: value for key, value in document["sources"].items() if key != name}
    return document | {"sources": others | ({name: block} if block else {})}
