"""Setting or removing one value of a YAML file, leaving every other line as it was written.

A YAML library's round trip would re-indent the file, and drop the comments that follow a removed block.
"""

import io
import textwrap
from collections.abc import Sequence
from typing import Any

from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.nodes import MappingNode, ScalarNode


def edited(text: str, keys: Sequence[str], value: Any) -> str | None:
    """A `value` of `None` removes. The result is `None` if more would change, as when another block refers to it."""
    try:
        wanted = _with(_parsed(text), keys, value)
        after = _edited(text, keys, wanted)
        return after if _parsed(after) == _parsed(_dumped(wanted)) else None
    except YAMLError:
        return None


def _edited(text: str, keys: Sequence[str], wanted: dict[str, Any]) -> str:
    """Writes the deepest of `keys` that has lines of its own again, or adds the first that is missing."""
    lines = text.removesuffix("\n").split("\n") if text else []
    node = YAML().compose(text)
    if not _is_block(node):
        first = node.start_mark.line if node else len(lines)
        return "".join(f"{line}\n" for line in lines[:first]) + (_dumped(wanted) if wanted else "")
    for depth, name in enumerate(keys, 1):
        indent = node.value[0][0].start_mark.column
        pair = next((pair for pair in node.value if pair[0].value == name), None)
        end = _last_line(*(pair or node.value[-1])) + 1
        start = pair[0].start_mark.line if pair else end
        if not (pair and depth < len(keys) and _is_block(pair[1])):
            block = _dumped({name: wanted[name]}) if name in wanted else ""
            lines[start:end] = textwrap.indent(block, " " * indent).splitlines()
            break
        node, wanted = pair[1], wanted[name]
    return "\n".join([*lines, ""])


def _is_block(node: Any) -> bool:
    return isinstance(node, MappingNode) and not node.flow_style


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
    return _comparable(YAML(typ="safe", pure=True).load(text)) or {}


def _comparable(value: Any) -> Any:
    """Keys are text, and an empty section is the same as one with no value."""
    return ({str(key): _comparable(item) for key, item in value.items()} or None) if isinstance(value, dict) else value


def _with(document: Any, keys: Sequence[str], value: Any) -> dict[str, Any]:
    name, changed = keys[0], dict(document) if isinstance(document, dict) else {}
    if keys[1:]:
        changed[name] = _with(changed.get(name), keys[1:], value)
    elif value is None:
        changed.pop(name, None)
    else:
        changed[name] = value
    return changed
