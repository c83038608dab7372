"""Copilot CLI sessions: a log of events, in which those of subagents lie among their parent's."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from hardwon.agents.copilot.output import EDITORS, POLLS, SHELLS, shell_result
from hardwon.agents.payloads import string
from hardwon.agents.transcripts import calls
from hardwon.agents.transcripts.dialect import Answered, Asked, Event, Identity, Result, Said, State, Stopped, exited
from hardwon.agents.transcripts.times import note_time
from hardwon.text.plain import printable
from hardwon.types.turns import Place

AGENT = "copilot"


class _Result(Struct):
    content: str | None = None


class _Data(Struct, rename="camel"):
    content: str | None = None
    source: str | None = None
    summary: str | None = None
    context: Any = None
    cwd: str | None = None
    output: Any = None
    tool_call_id: str = ""
    tool_name: str = ""
    mcp_server_name: str | None = None
    mcp_tool_name: str | None = None
    arguments: Any = None
    success: bool | None = None
    result: _Result | None = None
    error: Any = None


class _Record(Struct, rename="camel"):
    type: str = ""
    id: str = ""
    agent_id: str | None = None
    timestamp: Any = None
    data: _Data | None = None


decoder = msgspec.json.Decoder(_Record)

_FROM_HOOKS = re.compile(r'\n\nTool "[^"\n]*" \w+\. Additional guidance from \w+ hooks:\n')
_REFUSALS = ("denied", "rejected")


def identify(record: dict[str, Any], path: Path) -> Identity | None:
    data = calls.json_object(record.get("data"))
    if record.get("type") != "session.start" or not (conversation := string(data, "sessionId")):
        return None
    context = data.get("context")
    host, repository = string(context, "repositoryHost"), string(context, "repository")
    remote = f"https://{host}/{repository}" if host and repository else ""
    place = Place(string(context, "cwd"), remote, string(context, "branch"), string(context, "headCommit"))
    return Identity(conversation, place)


def concerns(record: dict[str, Any]) -> bool:
    return record.get("type") in (
        "user.message",
        "assistant.message",
        "tool.execution_start",
        "tool.execution_complete",
    )


def translate(record: _Record, state: State) -> Iterator[Event]:
    if not (data := record.data):
        return
    note_time(state, record.timestamp)
    if record.type == "user.message":
        source = data.source or ("agent" if record.agent_id else "user")
        author = "user" if source == "user" else "relayed" if source.startswith("agent") else None
        yield Said(record.id, author, data.content or "")
    elif record.type in ("assistant.message", "session.task_complete"):
        yield Said(record.id, "agent", data.content or data.summary or "")
    elif record.type == "tool.execution_start":
        yield _asked(data)
    elif record.type == "tool.execution_complete":
        # What hooks add is read from their own events.
        text = _FROM_HOOKS.split(data.result.content or "", 1)[0] if data.result else string(data.error, "message")
        refused = string(data.error, "code") in _REFUSALS
        yield Answered(data.tool_call_id, record.id, text, data.success is False, refused=refused)
    elif record.type == "hook.end":
        yield Said(record.id, None, string(data.output, "additionalContext"))
    elif record.type in ("session.resume", "session.context_changed") and not record.agent_id:
        state["folder"] = printable(data.cwd or string(data.context, "cwd")) or state["folder"]
    elif record.type == "session.shutdown":
        yield Stopped()


def interpret(asked: Asked, answered: Answered) -> Result:
    if answered.is_error:
        return Result(answered.text, "refused" if answered.refused else "failed")
    if asked.calls[0].kind != "command" and not asked.polls:
        return Result(answered.text, "ok")
    output, code, running = shell_result(answered.text)
    # Each look at a running command shows all its output again.
    return Result("" if running else output, "unknown", running=running) if code is None else exited(output, code)


def _asked(data: _Data) -> Asked:
    tool, given = data.tool_name, calls.json_object(data.arguments)
    if data.mcp_server_name:
        made = [calls.mcp(data.mcp_server_name, data.mcp_tool_name or tool, given)]
    elif tool in SHELLS:
        made = [calls.command(tool, given.get("command"))]
    elif tool == "apply_patch":
        made = calls.patch(tool, string(given, "input") or str(data.arguments))
    elif tool in EDITORS:
        change = string(given, "old_str"), string(given, "new_str", "file_text")
        made = [calls.edit(tool, string(given, "path"), [change])]
    else:
        made = [calls.read(tool, given) if tool in ("view", "grep", "rg", "glob") else calls.other(tool, given)]
    return Asked(data.tool_call_id, made, polls=string(given, "shellId", "sessionId") if tool in POLLS else "")
