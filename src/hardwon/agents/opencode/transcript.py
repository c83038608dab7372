"""OpenCode sessions, in the lines that `packed` makes of them."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from hardwon.agents.own_output import cut_recalled
from hardwon.agents.payloads import string
from hardwon.agents.transcripts import calls
from hardwon.agents.transcripts.dialect import Answered, Asked, Event, Identity, Result, Said, State, exited
from hardwon.agents.transcripts.times import note_time
from hardwon.text.plain import printable
from hardwon.types.turns import Call, Place

AGENT = "opencode"


class _Metadata(Struct):
    exit: Any = None


class _ToolState(Struct):
    status: str = ""
    input: Any = None
    output: str | None = None
    error: str | None = None
    metadata: _Metadata | None = None


class _Part(Struct):
    type: str = ""
    text: str | None = None
    synthetic: bool | None = None
    ignored: bool | None = None
    tool: str = ""
    state: _ToolState | None = None


class _Message(Struct):
    role: str = ""
    time: dict[str, Any] = {}
    summary: Any = None
    path: Any = None


class _Record(Struct):
    session: dict[str, Any] | None = None
    message: _Message | None = None
    id: str = ""
    part: _Part | None = None


decoder = msgspec.json.Decoder(_Record)

_OWN_TOOLS = ("plan_enter", "plan_exit")
_REFUSED = ("The user rejected permission", "The user has specified a rule", "Tool execution aborted", "Cancelled")


def identify(record: dict[str, Any], path: Path) -> Identity | None:
    session = calls.json_object(record.get("session"))
    if not (string(session, "id").startswith("ses_") and "directory" in session):
        return None
    # `opencode run` has nobody to ask, and says so in the session's rules.
    rules = session["permission"] if isinstance(session.get("permission"), list) else []
    scripted = any((string(rule, "permission"), string(rule, "action")) == ("question", "deny") for rule in rules)
    parent, place = string(session, "parentID"), Place(folder=string(session, "directory"))
    return Identity(parent or session["id"], place, bool(parent), origin=session["id"], scripted=scripted)


def concerns(record: dict[str, Any]) -> bool:
    return string(record.get("part"), "type") in ("text", "tool")


def translate(record: _Record, state: State) -> Iterator[Event]:
    if string(record.session, "parentID"):
        state["spawned"] = 1
    message, part = record.message, record.part
    if not (message and part) or message.summary:
        return
    note_time(state, message.time.get("created"))
    state["folder"] = printable(string(message.path, "cwd")) or state["folder"]
    if part.type == "text" and part.text:
        author = "agent" if message.role != "user" else "relayed" if "spawned" in state else "user"
        yield Said(record.id, None if part.synthetic or part.ignored else author, part.text)
    elif part.type == "tool" and (tool := part.state) and tool.status in ("completed", "error"):
        code = tool.metadata.exit if tool.metadata and isinstance(tool.metadata.exit, int) else None
        yield Asked(record.id, _calls(part.tool, calls.json_object(tool.input)))
        yield Answered(record.id, record.id, tool.output or tool.error or "", tool.status == "error", code)


def interpret(asked: Asked, answered: Answered) -> Result:
    text = answered.text
    if answered.is_error:
        return Result(text, "refused" if text.startswith(_REFUSED) else "failed")
    if asked.calls[0].kind != "command":
        return Result(text, "ok")
    text = text.removeprefix("(no output)") if cut_recalled(text)[0].strip() == "(no output)" else text
    return Result(text, "unknown") if answered.exit_code is None else exited(text, answered.exit_code)


def _calls(tool: str, given: dict[str, Any]) -> list[Call]:
    if tool in ("bash", "shell"):
        return [calls.command(tool, given.get("command"), string(given, "workdir"))]
    if tool in ("apply_patch", "patch"):
        return calls.patch(tool, string(given, "patchText"))
    if tool in ("edit", "multiedit", "write"):
        edits = given["edits"] if isinstance(given.get("edits"), list) else [given]
        changes = [(string(one, "oldString"), string(one, "newString", "content")) for one in edits]
        return [calls.edit(tool, string(given, "filePath"), changes)]
    if "_" in tool and tool not in _OWN_TOOLS:
        server, _, name = tool.partition("_")
        return [calls.mcp(server, name, given)]
    return [calls.read(tool, given) if tool in ("read", "grep", "glob", "list") else calls.other(tool, given)]
