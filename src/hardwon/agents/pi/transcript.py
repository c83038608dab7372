"""pi sessions, versions 1 to 3.

Entry ids are of no use: version 1 has none, and the migration makes up random ones. A message's own time in
milliseconds survives both that and a fork.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from hardwon.agents.own_output import cut, cut_recalled
from hardwon.agents.payloads import string
from hardwon.agents.pi import tools
from hardwon.agents.transcripts import branches
from hardwon.agents.transcripts.dialect import (
    Answered,
    Event,
    Identity,
    Ran,
    Said,
    State,
)
from hardwon.agents.transcripts.times import note_time
from hardwon.text.plain import mark
from hardwon.types.turns import Call, Place

AGENT = "pi"


class _Part(Struct):
    type: str = ""
    text: str | None = None
    id: str = ""
    name: str = ""
    arguments: Any = None


class _Message(Struct, rename="camel"):
    role: str = ""
    content: str | list[_Part] | None = None
    timestamp: int | float | str | None = None
    stop_reason: str | None = None
    tool_call_id: str = ""
    is_error: bool | None = None
    command: str = ""
    output: str | None = None
    exit_code: int | None = None
    nested_calls: Any = None


class _Record(Struct, rename="camel"):
    type: str = ""
    parent_id: str | None = ""
    timestamp: Any = None
    message: _Message | None = None
    content: str | list[_Part] | None = None


decoder = msgspec.json.Decoder(_Record)
interpret = tools.interpret


def identify(record: dict[str, Any], path: Path) -> Identity | None:
    if record.get("type") == "session" and (conversation := string(record, "id")):
        return Identity(conversation, Place(folder=string(record, "cwd")))
    return None


def concerns(record: dict[str, Any]) -> bool:
    return record.get("type") in ("message", "custom_message")


def translate(record: _Record, state: State) -> Iterator[Event]:
    note_time(state, record.timestamp)
    if record.parent_id:  # after a move in the tree, the next entry has the same parent as the prompt given up
        yield from branches.back_to(state, record.parent_id)
        if record.message and record.message.role == "user":
            branches.note_prompt(state, record.parent_id)
    if record.type == "message" and record.message:
        yield from _message(record.message, record.message.timestamp or state.get("time"))
    elif record.type == "custom_message":
        yield Said(f"{state.get('time')} custom", None, _text(record.content))


def _message(message: _Message, moment: object) -> Iterator[Event]:
    text = _text(message.content)
    key = f"{moment} {message.role} {len(text)}"
    if message.role == "user":
        yield Said(key, "user", _typed(text))
    elif message.role == "assistant":
        yield Said(key, "agent", text)
        if isinstance(message.content, list) and message.stop_reason not in ("aborted", "error"):
            yield from (tools.asked(p.id, p.name, p.arguments) for p in message.content if p.type == "toolCall")
    elif message.role == "toolResult":
        yield Answered(message.tool_call_id, f"{moment} {message.tool_call_id}", text, bool(message.is_error))
        if message.nested_calls:
            printed, recalled = cut_recalled(text.partition("\nOutput:\n")[2])
            yield from tools.scripted(message.nested_calls, moment, printed.strip())
            yield Said(f"{moment} {message.tool_call_id}", None, mark(recalled))
    elif message.role == "bashExecution":
        code = message.exit_code
        outcome = "unknown" if code is None else "failed" if code else "ok"
        yield Ran(key, Call("command", "!", message.command.strip(), outcome, exit_code=code), message.output or "")
    elif message.role in ("custom", "hookMessage"):
        yield Said(f"{moment} custom", None, text)


def _typed(text: str) -> str:
    """A prompt without the skill or the `@file` contents that pi put in front of it."""
    for tag in ("skill", "file"):
        if text.startswith(f'<{tag} name="'):
            text = cut(text, f'<{tag} name="', f"</{tag}>")[0]
    return text


def _text(content: str | list[_Part] | None) -> str:
    if isinstance(content, list):
        return "\n".join(part.text for part in content if part.type == "text" and part.text)
    return content or ""
