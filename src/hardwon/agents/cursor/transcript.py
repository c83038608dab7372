"""Cursor's transcripts: messages and tool calls, without results, ids or times."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from hardwon.agents.payloads import string
from hardwon.agents.transcripts import calls
from hardwon.agents.transcripts.dialect import Answered, Asked, Event, Identity, Ran, Result, Said, State, stem
from hardwon.agents.transcripts.injected import inside
from hardwon.agents.transcripts.mentioned import mentioned_folder
from hardwon.types.turns import Call, Place

AGENT = "cursor"


class _Part(Struct):
    type: str = ""
    text: str | None = None
    name: str = ""
    input: Any = None


class _Message(Struct):
    content: list[_Part] = []


class _Record(Struct):
    role: str = ""
    message: _Message | None = None


decoder = msgspec.json.Decoder(_Record)

_HIDDEN_THOUGHTS = "[REDACTED]"
_FROM_A_BUTTON = "Implement the plan as specified"
_READERS = ("Read", "ReadFile", "Grep", "rg", "Glob", "LS", "SemanticSearch", "ReadLints")


def identify(record: dict[str, Any], path: Path) -> Identity | None:
    if not (concerns(record) and record.keys() == {"role", "message"}):
        return None
    # ~/.cursor/projects/Users-dev-shop/agent-transcripts/ID/ID.jsonl, and ID/subagents/OTHER.jsonl
    project = next((above.parent.name for above in path.parents if above.name == "agent-transcripts"), "")
    folder = mentioned_folder(path, lambda folder: _flattened(folder) == _flattened(project)) if project else ""
    return Identity(stem(path), Place(folder=folder), path.parent.name == "subagents")


def concerns(record: dict[str, Any]) -> bool:
    return record.get("role") in ("user", "assistant") and isinstance(record.get("message"), dict)


def translate(record: _Record, state: State) -> Iterator[Event]:
    if not record.message:
        return
    key = f"{state['conversation']} {state['line']}"
    text = "\n".join(part.text for part in record.message.content if part.type == "text" and part.text)
    if record.role == "user":
        typed = inside(text, "user_query") or ("" if text.startswith("<") else text)
        yield Said(key, "relayed" if _FROM_A_BUTTON in typed else "user", typed)
    else:
        yield Said(key, "agent", text.removesuffix(_HIDDEN_THOUGHTS))
    made = [call for part in record.message.content if part.type == "tool_use" for call in _calls(part)]
    yield from (Ran(f"{key} {number}", call, "") for number, call in enumerate(made))


def interpret(asked: Asked, answered: Answered) -> Result:
    return Result(answered.text, "unknown")


def _flattened(folder: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", folder.lower())


def _calls(part: _Part) -> list[Call]:
    tool, given = part.name, calls.json_object(part.input)
    if tool == "Shell":
        return [calls.command(tool, given.get("command"), string(given, "working_directory"))]
    if tool == "ApplyPatch":
        return calls.patch(tool, str(part.input))
    if tool in ("StrReplace", "Write"):
        change = string(given, "old_string"), string(given, "new_string", "contents")
        return [calls.edit(tool, string(given, "path"), [change])]
    return [calls.read(tool, given) if tool in _READERS else calls.other(tool, given)]
