"""Gemini CLI's older sessions: one JSON document, which is written anew after each message."""

import json
from collections.abc import Iterator

from hardwon.agents.paths import begins_with

_HEAD = r'\{\s*"sessionId":[^{]*"projectHash":[^{]*"messages":'


def conversations(path: str) -> list[str] | None:
    return [path] if begins_with(path, _HEAD) else None


def changes(database: str) -> dict[str, tuple[int, int]]:
    return {}


def lines(path: str) -> Iterator[bytes] | None:
    return _lines(path) if conversations(path) else None


def _lines(path: str) -> Iterator[bytes]:
    with open(path, "rb") as file:
        session = json.load(file)
    header = {name: session.get(name) for name in ("sessionId", "projectHash", "kind")}
    yield from (json.dumps(record).encode() + b"\n" for record in [header, *(session["messages"] or ())])
