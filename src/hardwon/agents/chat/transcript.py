"""Plain chat files: one `{"role": ..., "content": ...}` a line, as chat APIs take them."""

import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from hardwon.agents.payloads import string
from hardwon.agents.transcripts.dialect import (
    Answered,
    Asked,
    Block,
    Event,
    Identity,
    Ran,
    Result,
    Said,
    State,
    stem,
    text_of,
)
from hardwon.agents.transcripts.times import note_time
from hardwon.types.turns import Call, Place, Role

AGENT = "chat"


class _Record(Struct):
    role: str
    content: str | list[Block] | None = None
    name: str | None = None
    timestamp: Any = None
    created_at: Any = None

    def __post_init__(self) -> None:
        self.role = self.role.strip().lower()
        if self.role not in _ROLES:
            raise ValueError(f"its role is none of {', '.join(_ROLES)}")


decoder = msgspec.json.Decoder(_Record)

_ROLES: dict[str, Role | None] = {
    "user": "user",
    "human": "user",
    "assistant": "agent",
    "ai": "agent",
    "model": "agent",
    "tool": "tool",
    "function": "tool",
    "system": None,
    "developer": None,
}


def identify(record: dict[str, Any], path: Path) -> Identity | None:
    if "content" not in record or not string(record, "role"):
        return None
    conversation, place = string(record, "conversation_id", "session_id"), Place(folder=string(record, "cwd"))
    if conversation:
        return Identity(conversation, place)
    if string(record, "role").strip().lower() in ("system", "developer") and not place.folder:
        return None  # many conversations open with the same one
    return Identity(stem(path), place, origin=f"{stem(path)} {_trace(repr(sorted(record.items())))}")


def concerns(record: dict[str, Any]) -> bool:
    return "role" in record or "content" in record


def translate(record: _Record, state: State) -> Iterator[Event]:
    note_time(state, record.timestamp or record.created_at)
    role, text = _ROLES[record.role], text_of(record.content)
    state["shape"] = zlib.crc32(f"{_trace(text)} {state.get('time')}".encode(), state.get("shape", 0))
    key = f"{state['conversation']} {state['shape']}"
    if role == "tool":
        yield Ran(key, Call("other", record.name or "tool", "", "unknown"), text)
    else:
        yield Said(key, role, text)


def _trace(text: str) -> str:
    """Enough to tell apart the many files called `chat.jsonl`, and too little to tell what an erased one said."""
    return f"{len(text)} {zlib.crc32(text.encode(errors='replace')) % 256}"


def interpret(asked: Asked, answered: Answered) -> Result:
    return Result(answered.text, "unknown")
