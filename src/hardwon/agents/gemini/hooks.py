"""Gemini CLI's hooks.

The brief comes with the first prompt, and not from SessionStart: Gemini puts that hook's text in front of the prompt,
and on resuming leaves out every message that begins with a hook's text, the person's words included.
"""

from __future__ import annotations

from hardwon.agents import payloads
from hardwon.agents.gemini.output import EDITORS, SHELL, cut_hooks, shell_result, unwrapped
from hardwon.agents.moments import Moment
from hardwon.agents.payloads import string

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.agents.payloads import Payload

reply = payloads.reply


def understand(payload: Payload) -> Moment | None:
    name, tool, given = payloads.event_name(payload), string(payload, "tool_name"), payload.get("tool_input")
    if name == "BeforeAgent":
        return payloads.moment(payload, "prompt", prompt=cut_hooks(string(payload, "prompt"))[0], starts=True)
    if name == "PreCompress" and payload.get("trigger") == "manual":
        return payloads.moment(payload, "compaction")
    if name in ("AfterAgent", "SessionEnd"):
        return payloads.stop(payload, string(payload, "transcript_path"))
    if name == "AfterTool" and tool == SHELL:
        output, code = shell_result(unwrapped(string(payload.get("tool_response"), "llmContent")))
        return payloads.moment(payload, "command", command=string(given, "command"), output=output, exit_code=code)
    if name == "AfterTool" and tool in ("read_file", *EDITORS):
        return payloads.files(payload, [string(given, "file_path", "absolute_path")], edited=tool in EDITORS)
    return None
