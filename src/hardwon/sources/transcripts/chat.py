"""Plain chat files: one `{"role": ..., "content": ...}` a line, as chat APIs take them."""

import zlib
from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Struct

from hardwon.sources.transcripts.dialect import (
    Answered,
    Asked,
    Block,
    Event,
    Identity,
    Ran,
    Result,
    Said,
    State,
    string,
    text_of,
)
from hardwon.sources.transcripts.times import note_time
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


def identify(record: dict[str, Any], name: str) -> Identity | None:
    if "content" not in record or not string(record, "role"):
        return None
    conversation = string(record, "conversation_id", "session_id") or name
    return Identity(conversation, Place(folder=string(record, "cwd")))


def concerns(record: dict[str, Any]) -> bool:
    return "role" in record or "content" in record


def translate(record: _Record, state: State) -> Iterator[Event]:
    note_time(state, record.timestamp or record.created_at)
    role, text = _ROLES[record.role], text_of(record.content)
    # Many files are called `chat.jsonl`. The sizes and times of the messages so far tell them apart.
    state["shape"] = zlib.crc32(f"{len(text)} {state.get('time')}".encode(), state.get("shape", 0))
    key = f"{state['conversation']} {state['shape']}"
    if role == "tool":
        yield Ran(key, Call("other", record.name or "tool", "", "unknown"), text)
    else:
        yield Said(key, role, text)


def interpret(asked: Asked, answered: Answered) -> Result:
    return Result(answered.text, "unknown")
