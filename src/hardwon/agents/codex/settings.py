"""Wiring Codex."""

import re
import tomllib
from collections.abc import Mapping, MutableMapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import tomlkit

from hardwon.agents.codex.files import home
from hardwon.agents.wiring.edits import SERVER, Part, hooks_json, section, server_entry
from hardwon.agents.wiring.launcher import Launcher

NEXT_STEP = "Codex skips a new or changed hook until you trust it: open /hooks."
EVENTS = {
    "SessionStart": "",
    "SubagentStart": "",
    "UserPromptSubmit": "",
    "PostToolUse": "Bash|apply_patch",
    "SubagentStop": "",
    "Stop": "",
}
"""With the tools that each is limited to."""

# From a header of ours to the last setting below it, with the line break that installing put before it.
_TABLE = r"\[mcp_servers\.hardwon(?:\.\w+)?\].*\n?(?:(?:[ \t]*(?:#.*)?\r?\n)*+[ \t]*[^\[#\s].*\n?)*+"
OUR_TABLES = rf"(?m)(?:^\r?\n|\r?\n(?=(?:\s*{_TABLE})+\Z))?^{_TABLE}"


def parts() -> list[Part]:
    return [
        Part("hooks", Path(home(), "hooks.json"), partial(hooks_json, "codex", EVENTS)),
        Part("MCP server", Path(home(), "config.toml"), _server),
    ]


def has_plugin() -> bool:
    with suppress(OSError, ValueError):
        plugins = section(tomllib.loads(Path(home(), "config.toml").read_text(encoding="utf-8-sig")), "plugins")
        return any(name.startswith(f"{SERVER}@") and section(plugins, name).get("enabled", True) for name in plugins)
    return False


def _server(text: str, launcher: Launcher | None) -> str:
    """As text where that works, since a parser moves a table's neighbouring comments along with it."""
    settings = tomllib.loads(text)
    before = section(section(settings, "mcp_servers"), SERVER)
    after = server_entry(before, launcher) if launcher else {}
    if after == before:
        return text
    edited = re.sub(OUR_TABLES, "", text)
    loses_comments = launcher and edited.count("#") < text.count("#")
    edited = _append_table(edited, after) if launcher else edited
    with suppress(ValueError):  # the servers are an inline table
        if not loses_comments and _split_ours(tomllib.loads(edited)) == (after, _split_ours(settings)[1]):
            return edited
    document: Any = tomlkit.parse(text)
    if launcher:
        _update(document["mcp_servers"].setdefault(SERVER, tomlkit.inline_table()), after)
    else:
        del document["mcp_servers"][SERVER]
    return tomlkit.dumps(document)


def _append_table(text: str, server: Mapping[str, Any]) -> str:
    table = ("\n" if text else "") + tomlkit.dumps({"mcp_servers": {SERVER: server}})
    return text + (table.replace("\n", "\r\n") if "\r\n" in text else table)


def _split_ours(settings: Mapping[str, Any]) -> tuple[Any, dict[str, Any]]:
    servers = dict(section(settings, "mcp_servers"))
    return servers.pop(SERVER, {}), {**settings, "mcp_servers": servers}


def _update(table: MutableMapping[str, Any], wanted: Mapping[str, Any]) -> None:
    for key in [key for key in table if key not in wanted]:
        del table[key]
    for key, value in wanted.items():
        if table.get(key) != value:
            table[key] = value
