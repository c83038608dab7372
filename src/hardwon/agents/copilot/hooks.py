"""Copilot CLI's hooks. Their input does not name the event, so its fields must."""

from __future__ import annotations

import json
import os
import re

from hardwon.agents import payloads
from hardwon.agents.copilot.files import home
from hardwon.agents.copilot.output import EDITORS, POLLS, SHELLS, shell_result
from hardwon.agents.moments import Moment
from hardwon.agents.own_output import cut_recalled
from hardwon.agents.paths import end_of
from hardwon.agents.payloads import string

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.agents.payloads import Payload


def understand(payload: Payload) -> Moment | None:
    if not string(payload, "sessionId"):
        raise ValueError("the input is no hook event")
    # Inside a subagent its own id is given as the session's, and its parent's not at all.
    subagent = string(payload, "agentId")
    where = {"session_id": subagent or payload["sessionId"], "agent_id": subagent, "cwd": payload.get("cwd")}
    if "toolResult" in payload:
        return _after_tool(payload, where)
    if "stopReason" in payload or "reason" in payload:
        usual = os.path.join(home(), "session-state", payload["sessionId"], "events.jsonl")
        return payloads.stop(where, string(payload, "transcriptPath") or usual)
    if "trigger" in payload:
        return payloads.moment(where, "compaction")
    if "prompt" in payload:  # it brings the brief, since no start is reported after a compaction
        prompt = cut_recalled(string(payload, "prompt"))[0].strip()
        return payloads.moment(where, "prompt", prompt=prompt, starts=not subagent)
    return payloads.moment(where, "start") if subagent else None


def reply(payload: Payload, text: str) -> Payload:
    return {"additionalContext": text}


def _after_tool(payload: Payload, where: Payload) -> Moment | None:
    tool, given = string(payload, "toolName"), payload.get("toolArgs")
    if isinstance(given, str) and given.startswith("{"):
        given = json.loads(given)
    if tool in SHELLS + POLLS:
        output, code, running = shell_result(string(payload["toolResult"], "textResultForLlm"))
        if saved := re.match(r"Output too large[^\n]*? Saved to: (.*)", output):
            output = end_of(saved[1])
        command = string(given, "command")
        return None if running else payloads.moment(where, "command", command=command, output=output, exit_code=code)
    if tool == "apply_patch":
        return payloads.patched(where, given if isinstance(given, str) else string(given, "input"))
    return (
        payloads.files(where, [string(given, "path")], edited=tool in EDITORS) if tool in ("view", *EDITORS) else None
    )
