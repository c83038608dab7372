"""Claude Code's hook input and output, which most agents have copied and our own extensions speak."""

from __future__ import annotations

import os
import re

from hardwon.agents.moments import Moment

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from hardwon.agents.moments import Kind

    Payload = dict[str, Any]

SHELLS = ("Bash", "PowerShell")
READERS = ("Read",)
EDITORS = ("Edit", "MultiEdit", "Write", "NotebookEdit")


def understand(payload: Payload) -> Moment | None:
    name = event_name(payload)
    if name in ("SessionStart", "SubagentStart"):
        return moment(payload, "start", lost_context=payload.get("source") in ("compact", "clear"))
    if name == "PreCompact":
        return moment(payload, "compaction")
    if name == "UserPromptSubmit":
        return moment(payload, "prompt", prompt=string(payload, "prompt"))
    if name in ("Stop", "SessionEnd", "SubagentStop"):
        return stop(payload, string(payload, "agent_transcript_path", "transcript_path"))
    if name not in ("PostToolUse", "PostToolUseFailure") or payload.get("is_interrupt"):
        return None
    tool = string(payload, "tool_name")
    if tool.lower() in map(str.lower, SHELLS):
        return _command(payload)
    if tool == "apply_patch" and name == "PostToolUse":
        return patched(payload, string(payload.get("tool_input"), "command"))
    if tool in READERS + EDITORS and name == "PostToolUse":
        path = string(payload.get("tool_input"), "file_path", "notebook_path")
        return files(payload, [path], edited=tool in EDITORS)
    return None


def reply(payload: Payload, text: str) -> Payload:
    return {"hookSpecificOutput": {"hookEventName": payload["hook_event_name"], "additionalContext": text}}


def event_name(payload: Payload) -> str:
    if not (name := string(payload, "hook_event_name")):
        raise ValueError("the input is no hook event")
    return name


def moment(payload: Payload, kind: Kind, **fields: object) -> Moment:
    session = string(payload, "session_id", "transcript_path")
    return Moment(kind, _folder(payload), session=session, subagent=string(payload, "agent_id"), **fields)


def files(payload: Payload, paths: list[str], *, edited: bool) -> Moment | None:
    whole = _absolute(payload, paths)
    return moment(payload, "file", paths=whole, edited=edited) if whole else None


def patched(payload: Payload, patch: str) -> Moment | None:
    return files(payload, re.findall(r"(?m)^\*\*\* (?:Add|Update) File: (.*\S)", patch), edited=True)


def stop(payload: Payload, *transcripts: str) -> Moment:
    return moment(payload, "stop", transcripts=_absolute(payload, list(transcripts)))


def string(fields: object, *names: str) -> str:
    """The first of the named fields that holds text. Models and old versions put anything anywhere."""
    if isinstance(fields, dict):
        for name in names:
            if (value := fields.get(name)) and isinstance(value, str):
                return value
    return ""


def _command(payload: Payload) -> Moment:
    given, response = payload.get("tool_input"), payload.get("tool_response")
    words = given.get("command") if isinstance(given, dict) else ""
    command = str(words[-1]) if isinstance(words, list) and words else string(given, "command")
    if payload["hook_event_name"] == "PostToolUseFailure":
        return moment(payload, "command", command=command, output=string(payload, "error"), exit_code=1)
    if not isinstance(response, dict):
        response = {"output": response}
    output = "\n".join(filter(None, (string(response, part) for part in ("stdout", "stderr", "output"))))
    code = response.get("exit_code", 0)
    return moment(payload, "command", command=command, output=output, exit_code=code if isinstance(code, int) else None)


def _folder(payload: Payload) -> str:
    return string(payload, "cwd") or os.getcwd()


def _absolute(payload: Payload, paths: list[str]) -> tuple[str, ...]:
    whole = (os.path.join(_folder(payload), os.path.expanduser(path)) for path in paths if path)
    return tuple(dict.fromkeys(map(os.path.abspath, whole)))
