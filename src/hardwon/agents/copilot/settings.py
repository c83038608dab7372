"""Wiring Copilot CLI."""

from functools import partial
from pathlib import Path

from hardwon.agents.copilot.files import home
from hardwon.agents.wiring import edits
from hardwon.agents.wiring.edits import HOOK_TIMEOUT_SECONDS, Part
from hardwon.agents.wiring.json_text import rewrite
from hardwon.agents.wiring.launcher import Launcher, is_our_hook, shell_line

NEXT_STEP = "Restart Copilot CLI."
EVENTS = ("subagentStart", "userPromptSubmitted", "postToolUse", "preCompact", "agentStop", "sessionEnd")


def parts() -> list[Part]:
    return [
        Part("hooks", Path(home(), "hooks", "hardwon.json"), _hooks),
        Part("MCP server", Path(home(), "mcp-config.json"), partial(edits.mcp_json, type="local", tools=["*"])),
    ]


def _hooks(text: str, launcher: Launcher | None) -> str:
    """The whole file is ours."""
    for handlers in edits.section(edits.load(text), "hooks").values():
        if not (
            isinstance(handlers, list) and all(isinstance(h, dict) and is_our_hook(h.get("bash")) for h in handlers)
        ):
            raise ValueError("it holds hooks that `mem install` did not write")
    if not launcher:
        return ""
    words = launcher.hook("copilot")
    lines = {"bash": shell_line(words), "powershell": shell_line(words, powershell=True)}
    handler = {"type": "command", **lines, "timeoutSec": HOOK_TIMEOUT_SECONDS}
    return rewrite(text, {"version": 1, "hooks": {event: [handler] for event in EVENTS}})
