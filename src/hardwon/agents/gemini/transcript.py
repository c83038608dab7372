"""Gemini CLI sessions. A message is written again under the same id each time it grows."""

import hashlib
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct, field

from hardwon.agents.gemini.output import EDITORS, SHELL, cut_hooks, shell_result, unwrapped
from hardwon.agents.payloads import string
from hardwon.agents.transcripts import branches, calls
from hardwon.agents.transcripts.dialect import (
    Answered,
    Asked,
    Block,
    Event,
    Identity,
    Result,
    Said,
    State,
    exited,
    text_of,
)
from hardwon.agents.transcripts.mentioned import mentioned_folder
from hardwon.agents.transcripts.times import note_time
from hardwon.types.turns import Call, Place

AGENT = "gemini"


class _ToolCall(Struct):
    id: str = ""
    name: str = ""
    args: Any = None
    status: str = ""
    result: Any = None


class _Part(Block):
    thought: Any = None


class _Record(Struct, rename="camel"):
    id: str = ""
    type: str = ""
    kind: str | None = None
    timestamp: Any = None
    content: str | list[_Part] | _Part | None = None
    display_content: str | list[_Part] | _Part | None = None
    tool_calls: list[_ToolCall] | None = None
    rewind_to: str = field(default="", name="$rewindTo")


decoder = msgspec.json.Decoder(_Record)

_REMEMBERED = 50
_READERS = ("read_file", "read_many_files", "list_directory", "glob", "grep_search", "search_file_content")
_REFUSED = ("[Operation Cancelled]", "Tool execution denied", "Tool execution for", "Tool execution blocked", "params")
_INJECTED = ("<session_context>", "<state_snapshot>", "This is the Gemini CLI. We are setting up", "System: ")


def identify(record: dict[str, Any], path: Path) -> Identity | None:
    if not ((conversation := string(record, "sessionId")) and (digest := string(record, "projectHash"))):
        return None
    return Identity(conversation, Place(folder=_folder(path, digest)), record.get("kind") == "subagent")


def concerns(record: dict[str, Any]) -> bool:
    return record.get("type") in ("user", "gemini") or "$rewindTo" in record or "projectHash" in record


def translate(record: _Record, state: State) -> Iterator[Event]:
    if record.kind == "subagent":
        state["spawned"] = 1
    if record.rewind_to:
        yield from branches.back_to(state, record.rewind_to)
    if record.type not in ("user", "gemini"):
        return
    note_time(state, record.timestamp)
    text, added = cut_hooks(_text(record.content))
    if record.type == "user":
        yield from _prompt(record, text, added, state)
    elif text and _is_new(record.id, state):
        yield Said(record.id, None if text.startswith(_INJECTED) else "agent", text)
    for call in record.tool_calls or ():
        if call.status in ("success", "error", "cancelled") and _is_new(key := f"{record.id} {call.id}", state):
            output, added = cut_hooks(_response(call.result))
            yield Asked(key, [_call(call.name, calls.json_object(call.args))])
            yield Answered(key, key, unwrapped(output), call.status != "success")
            yield Said(f"{key} hook", None, added)


def interpret(asked: Asked, answered: Answered) -> Result:
    if answered.is_error and answered.text.startswith(_REFUSED):
        return Result(answered.text, "refused")
    output, code = shell_result(answered.text) if asked.calls[0].kind == "command" else (answered.text, None)
    if code is not None and (code or not answered.is_error):
        return exited(output, code)
    return Result(output, "failed" if answered.is_error else "unknown" if asked.calls[0].kind == "command" else "ok")


def _folder(path: Path, digest: str) -> str:
    """Newer versions name it in a file above the sessions. Older ones keep only its hash."""
    for above in path.parents[1:3]:
        with suppress(OSError, UnicodeError):
            return (above / ".project_root").read_text(encoding="utf-8").strip()
    return mentioned_folder(path, lambda folder: hashlib.sha256(folder.encode()).hexdigest() == digest)


def _prompt(record: _Record, text: str, added: str, state: State) -> Iterator[Event]:
    typed = cut_hooks(_text(record.display_content))[0] or text.partition("--- Content from referenced files ---")[0]
    if typed and not typed.startswith(_INJECTED) and _is_new(record.id, state):
        branches.note_prompt(state, record.id)
        yield Said(record.id, "relayed" if "spawned" in state else "user", typed)
        yield Said(f"{record.id} hook", None, added)


def _is_new(key: str, state: State) -> bool:
    seen, short = state.get("seen", ""), f"{zlib.crc32(key.encode(errors='replace')):08x} "
    if short not in seen:
        state["seen"] = (seen + short)[-len(short) * _REMEMBERED :]
    return short not in seen


def _text(content: str | list[_Part] | _Part | None) -> str:
    if isinstance(content, str | None):
        return content or ""
    return text_of([part for part in (content if isinstance(content, list) else [content]) if not part.thought])


def _response(result: object) -> str:
    responses = [calls.json_object(part).get("functionResponse") for part in result] if isinstance(result, list) else []
    return "\n".join(string(calls.json_object(one).get("response"), "output", "error") for one in responses)


def _call(tool: str, given: dict[str, Any]) -> Call:
    if tool == SHELL:
        return calls.command(tool, given.get("command"), string(given, "dir_path", "directory"))
    if tool in EDITORS:
        change = string(given, "old_string"), string(given, "new_string", "content")
        return calls.edit(tool, string(given, "file_path"), [change])
    if tool.startswith("mcp_"):
        server, _, name = tool.removeprefix("mcp_").partition("_")
        return calls.mcp(server, name, given)
    return calls.read(tool, given) if tool in _READERS else calls.other(tool, given)
