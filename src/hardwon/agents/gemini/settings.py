"""Wiring Gemini CLI, whose settings may hold comments."""

import json
from functools import partial
from pathlib import Path

from hardwon.agents.gemini.files import home
from hardwon.agents.gemini.output import EDITORS, SHELL
from hardwon.agents.wiring import edits
from hardwon.agents.wiring.edits import READ_ONLY_TOOLS, SERVER, Part
from hardwon.agents.wiring.launcher import Launcher

NEXT_STEP = "Restart Gemini CLI."
EVENTS = {
    "BeforeAgent": "",
    "AfterTool": f"^({'|'.join((SHELL, 'read_file', *EDITORS))})$",
    "PreCompress": "manual",  # the automatic one fires before every request, whether or not it compresses
    "AfterAgent": "",
    "SessionEnd": "",
}
_POLICY = f"""# {edits.HEADER}
[[rule]]
mcpName = "{SERVER}"
toolName = {json.dumps(READ_ONLY_TOOLS)}
decision = "allow"
priority = 1  # any rule of your own comes first
"""


def parts() -> list[Part]:
    settings = Path(home(), "settings.json")
    hooks = partial(edits.hooks_json, "gemini", EVENTS, per_second=1000, comments=True, powershell=True)
    return [
        Part("hooks", settings, hooks),
        Part("MCP server", settings, partial(edits.mcp_json, comments=True)),
        Part("approval of its read-only tools", Path(home(), "policies", "hardwon.toml"), _policy, optional=True),
    ]


def _policy(text: str, launcher: Launcher | None) -> str:
    edits.require_ours(text)
    return _POLICY if launcher else ""
