"""Wiring Claude Code."""

from functools import partial
from pathlib import Path

from hardwon.agents.claude_code.files import home
from hardwon.agents.paths import configured, loaded
from hardwon.agents.payloads import EDITORS, READERS, SHELLS
from hardwon.agents.wiring import edits
from hardwon.agents.wiring.edits import READ_ONLY_TOOLS, SERVER, Part
from hardwon.agents.wiring.launcher import Launcher

NEXT_STEP = "Restart Claude Code."
EVENTS = {
    "SessionStart": "",
    "SubagentStart": "",
    "UserPromptSubmit": "",
    "PostToolUse": "|".join(SHELLS + READERS + EDITORS),
    "PostToolUseFailure": "|".join(SHELLS),
    "Stop": "",
    "SessionEnd": "",  # Stop does not fire when the user interrupts
}
"""With the tools that each is limited to."""


def parts() -> list[Part]:
    settings = Path(home(), "settings.json")
    return [
        Part("hooks", settings, partial(edits.hooks_json, "claude-code", EVENTS)),
        Part("MCP server", Path(configured("CLAUDE_CONFIG_DIR", "~"), ".claude.json"), edits.mcp_json),
        Part("approval of its read-only tools", settings, _approvals, optional=True),
    ]


def has_plugin() -> bool:
    plugins = loaded(f"{home()}/settings.json", "enabledPlugins")
    return isinstance(plugins, dict) and any(on and name.startswith(f"{SERVER}@") for name, on in plugins.items())


def _approvals(text: str, launcher: Launcher | None) -> str:
    own = [f"mcp__{SERVER}__{tool}" for tool in READ_ONLY_TOOLS]
    plugins = [f"mcp__plugin_{SERVER}_{SERVER}__{tool}" for tool in READ_ONLY_TOOLS]
    settings = edits.load(text)
    permissions = edits.section(settings, "permissions")
    if not isinstance(before := permissions.get("allow", []), list):
        raise ValueError('"permissions.allow" is not a list')
    if launcher:
        after = before + [rule for rule in own + plugins * has_plugin() if rule not in before]
    else:
        after = [rule for rule in before if rule not in own + plugins]
    if after == before:
        return text
    return edits.store(text, settings, "permissions", edits.with_value(permissions, "allow", after))
