"""Changing a JSON file while keeping every character of the parts that do not change."""

import json
import re
from typing import Any, NamedTuple

_DECODER = json.JSONDecoder()
_SPACE = re.compile(r"[ \t\r\n]*")
_STRING_OR_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*+")|//[^\r\n]*|/\*.*?\*/', re.DOTALL)


class _Item(NamedTuple):
    key: str | None
    lead: str
    """From the comma or bracket before it up to its value."""
    value: Any
    text: str


def rewrite(text: str, wanted: Any) -> str:
    """`text`, blank or JSON that may have comments, made to hold `wanted`. New parts take the file's indentation."""
    if not text.strip():
        return json.dumps(wanted, indent=2, ensure_ascii=False) + "\n"
    indented = re.search(r"\n([ \t]+)", text)
    step, newline = indented[1] if indented else "  ", "\r\n" if "\r\n" in text else "\n"
    bare = without_comments(text)
    start, end = _skip(bare, 0), len(bare.rstrip())
    return text[:start] + _rewrite(text[start:end], json.loads(bare), wanted, step, newline) + text[end:]


def without_comments(text: str) -> str:
    """With spaces in their place, so that all else stays where it is."""
    if "//" not in text and "/*" not in text:
        return text
    return _STRING_OR_COMMENT.sub(lambda found: found[1] or re.sub(r"[^\n]", " ", found[0]), text)


def _rewrite(text: str, old: Any, new: Any, step: str, margin: str) -> str:
    """`margin` is the line break and indentation of the line on which this value starts."""
    if old == new:
        return text
    if not (type(old) is type(new) and isinstance(new, dict | list)) or not (
        (old and new) or text != without_comments(text)
    ):
        return _dump(new, step, margin)
    items, end = _items(text)
    inner = margin + step
    if isinstance(new, dict):
        parts = [i.lead + _rewrite(i.text, i.value, new[i.key], step, inner) for i in items if i.key in new]
        parts += [f"{inner}{json.dumps(key)}: {_dump(new[key], step, inner)}" for key in new if key not in old]
    else:
        kept = {json.dumps(item.value): item.lead + item.text for item in items}
        lead = inner if "\n" in text or not all(isinstance(value, str) for value in new) else " "
        parts = [kept.get(json.dumps(value)) or lead + _dump(value, step, inner) for value in new]
    return text[0] + ",".join(parts) + text[end:]


def _dump(value: Any, step: str, margin: str) -> str:
    return json.dumps(value, indent=step, ensure_ascii=False).replace("\n", margin)


def _items(text: str) -> tuple[list[_Item], int]:
    """The members of an object or an array, and where the last one ends."""
    items, start, written, text = [], 1, text, without_comments(text)
    if _skip(text, 1) == len(text) - 1:
        return [], 1
    while True:
        key, at = None, _skip(text, start)
        if text[0] == "{":
            key, at = _DECODER.raw_decode(text, at)
            at = _skip(text, _skip(text, at) + len(":"))
        value, end = _DECODER.raw_decode(text, at)
        items.append(_Item(key, written[start:at], value, written[at:end]))
        start = _skip(text, end) + 1
        if text[start - 1] != ",":
            return items, end


def _skip(text: str, at: int) -> int:
    space = _SPACE.match(text, at)
    return space.end() if space else at
