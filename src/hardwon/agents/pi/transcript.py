"""pi sessions, versions 1 to 3.

Entry ids are of no use: version 1 has none, and the migration makes up random ones. A message's own time in
milliseconds survives both that and a fork.
"""

import re
from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Struct

from hardwon.agents.own_output import cut, cut_recalled
from hardwon.agents.payloads import string
from hardwon.agents.transcripts import calls
from hardwon.agents.transcripts.dialect import (
    Answered,
    Asked,
    Event,
    Identity,
    Ran,
    Result,
    Said,
    State,
    exited,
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


class _Record(Struct):
    type: str = ""
    timestamp: Any = None
    message: _Message | None = None
    summary: str | None = None
    content: str | list[_Part] | None = None


decoder = msgspec.json.Decoder(_Record)

_ENDING = re.compile(r"Command (?:exited with code (-?\d{1,10})|timed out after [\d.]+ seconds|(aborted))")
_REFUSED = ("Skipped due to", "Tool execution was blocked", "Validation failed for tool", "Operation aborted")


def identify(record: dict[str, Any], name: str) -> Identity | None:
    if record.get("type") == "session" and (conversation := string(record, "id")):
        return Identity(conversation, Place(folder=string(record, "cwd")))
    return None


def concerns(record: dict[str, Any]) -> bool:
    return record.get("type") in ("message", "custom_message", "compaction", "branch_summary")


def translate(record: _Record, state: State) -> Iterator[Event]:
    note_time(state, record.timestamp)
    if record.type == "message" and record.message:
        yield from _message(record.message, record.message.timestamp or state.get("time"))
    elif record.type in ("compaction", "branch_summary") and record.summary:
        yield Said(f"{state.get('time')} summary {len(record.summary)}", "relayed", record.summary)
    elif record.type == "custom_message":
        yield Said(f"{state.get('time')} custom", None, _text(record.content))


def interpret(asked: Asked, answered: Answered) -> Result:
    if answered.is_error and answered.text.startswith(_REFUSED):
        return Result(answered.text, "refused")
    if asked.calls[0].kind != "command":
        return Result(answered.text, "failed" if answered.is_error else "ok")
    if not answered.is_error:
        return exited("" if answered.text == "(no output)" else answered.text, 0)
    # The status is the last line, unless our extension has put a hint after it.
    text, recalled = cut_recalled(answered.text)
    output, _, last = text.rstrip().rpartition("\n")
    if not (ending := _ENDING.fullmatch(last)):
        return Result(answered.text, "failed")
    hint = mark(recalled) if recalled else ""
    if ending[1]:
        return Result(output + hint, "failed", int(ending[1]))
    return Result(output + hint, "unknown") if ending[2] else Result(answered.text, "failed")


def _message(message: _Message, moment: object) -> Iterator[Event]:
    text = _text(message.content)
    key = f"{moment} {message.role} {len(text)}"
    if message.role == "user":
        yield Said(key, "user", _typed(text))
    elif message.role == "assistant":
        yield Said(key, "agent", text)
        if isinstance(message.content, list) and message.stop_reason not in ("aborted", "error"):
            yield from (Asked(part.id, [_call(part)]) for part in message.content if part.type == "toolCall")
    elif message.role == "toolResult":
        yield Answered(message.tool_call_id, f"{moment} {message.tool_call_id}", text, bool(message.is_error))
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


def _call(part: _Part) -> Call:
    tool, given = part.name, part.arguments if isinstance(part.arguments, dict) else {}
    if tool == "bash":
        return calls.command(tool, given.get("command"))
    if tool in ("edit", "write"):
        edits = given["edits"] if isinstance(given.get("edits"), list) else [given]
        changes = [(string(one, "oldText"), string(one, "newText", "content")) for one in edits]
        return calls.edit(tool, string(given, "path"), changes)
    return calls.read(tool, given) if tool in ("read", "grep", "find", "ls") else calls.other(tool, given)
