"""An item as it is logged. It is redacted before it is compared with the log, so that a secret is no change."""

import re
from typing import Any

import msgspec

from hardwon.redact import redact
from hardwon.redact.storable import storable
from hardwon.types.documents import Document, Entry

_KEY_BLOCK = re.compile(r"-----BEGIN [A-Z ]*PRIVATE KEY.{0,20000}?-----END [A-Z ]*PRIVATE KEY[A-Z ]*-----", re.DOTALL)
_ESCAPE = re.compile(r"\\(?=[!-/:-@\[-`{-~])")


def redacted(item: Document | Entry) -> dict[str, Any]:
    data = msgspec.to_builtins(item, str_keys=True)
    if isinstance(item, Document):
        lines = _KEY_BLOCK.sub(_same_height, item.text).split("\n")
        data["text"] = "\n".join(_behind_escapes(line) if "\\" in line else line for line in lines)
    return storable(data)


def _same_height(key: re.Match[str]) -> str:
    """The sections below a private key keep their line numbers."""
    shorter = redact(key[0])
    return shorter + "\n" * (key[0].count("\n") - shorter.count("\n"))


def _behind_escapes(line: str) -> str:
    """Markdown may write `ghp\\_…`, which the redactor would pass and a section would show whole."""
    plain = _ESCAPE.sub("", line)
    return safe if (safe := redact(plain)) != plain else line
