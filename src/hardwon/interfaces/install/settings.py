"""Each kind of settings file, as a function from its text to its text with hardwon in it, or out of it (`None`)."""

import json
import re
import tomllib
from collections.abc import Mapping, MutableMapping
from contextlib import suppress
from importlib import resources
from typing import Any

import tomlkit

from hardwon.interfaces.install.json_text import rewrite
from hardwon.interfaces.install.launcher import Launcher, is_our_hook, shell_line

SERVER = "hardwon"
HOOK_TIMEOUT_SECONDS = 5
EXTENSION_HEADER = "// Written by `mem install`"

# From a header of ours to the last setting below it, with the line break that installing put before it.
_TABLE = r"\[mcp_servers\.hardwon(?:\.\w+)?\].*\n?(?:(?:[ \t]*(?:#.*)?\r?\n)*+[ \t]*[^\[#\s].*\n?)*+"
OUR_TABLES = rf"(?m)(?:^\r?\n|\r?\n(?=(?:\s*{_TABLE})+\Z))?^{_TABLE}"

# The events of each agent, with the tool that they are limited to.
EVENTS = {
    # Stop does not fire when the user interrupts, so SessionEnd picks up what is left.
    "claude-code": {
        "SessionStart": "",
        "PostToolUse": "Bash",
        "PostToolUseFailure": "Bash",
        "Stop": "",
        "SessionEnd": "",
    },
    "codex": {"SessionStart": "", "PostToolUse": "Bash", "Stop": ""},
}


def hooks_json(agent: str, text: str, launcher: Launcher | None) -> str:
    settings = _load(text)
    before = _section(settings, "hooks")
    wanted = (
        {event: _group(matcher, launcher.hook(agent)) for event, matcher in EVENTS[agent].items()} if launcher else {}
    )
    after = {}
    for event in {**before, **wanted}:
        groups = before.get(event, [])
        if not isinstance(groups, list) and event in wanted:
            raise ValueError(f'"hooks.{event}" is not a list')
        changed = _with_group(groups, wanted.get(event)) if isinstance(groups, list) else groups
        if changed or not groups:
            after[event] = changed
    return _store(text, settings, "hooks", after)


def _group(matcher: str, command: list[str]) -> dict[str, Any]:
    handler = {"type": "command", "command": shell_line(command), "timeout": HOOK_TIMEOUT_SECONDS}
    return {"matcher": matcher, "hooks": [handler]} if matcher else {"hooks": [handler]}


def _with_group(groups: list[Any], wanted: dict[str, Any] | None) -> list[Any]:
    """Ours stays where it is if it is right, because Codex remembers its trust in a hook by position."""
    kept = []
    for group in groups:
        handlers = group.get("hooks") if isinstance(group, dict) else None
        handlers = handlers if isinstance(handlers, list) else []
        theirs = [h for h in handlers if not (isinstance(h, dict) and is_our_hook(h.get("command")))]
        if theirs == handlers:
            kept.append(group)
        elif theirs:
            kept.append({**group, "hooks": theirs})
        elif wanted and wanted not in kept:
            kept.append(wanted)
    return kept if wanted is None or wanted in kept else [*kept, wanted]


def mcp_json(text: str, launcher: Launcher | None) -> str:
    settings = _load(text)
    servers = dict(_section(settings, "mcpServers"))
    if launcher:
        servers[SERVER] = {"type": "stdio", **_merged(_section(servers, SERVER), launcher)}
    else:
        servers.pop(SERVER, None)
    return _store(text, settings, "mcpServers", servers)


def mcp_toml(text: str, launcher: Launcher | None) -> str:
    """As text where that works, since a parser moves a table's neighbouring comments along with it."""
    settings = tomllib.loads(text)
    before = _section(_section(settings, "mcp_servers"), SERVER)
    after = _merged(before, launcher) if launcher else {}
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
    servers = dict(_section(settings, "mcp_servers"))
    return servers.pop(SERVER, {}), {**settings, "mcp_servers": servers}


def _update(table: MutableMapping[str, Any], wanted: Mapping[str, Any]) -> None:
    for key in [key for key in table if key not in wanted]:
        del table[key]
    for key, value in wanted.items():
        if table.get(key) != value:
            table[key] = value


def _merged(server: Mapping[str, Any], launcher: Launcher) -> dict[str, Any]:
    """Our entry, with whatever the user added to it."""
    env = {name: value for name, value in _section(server, "env").items() if name != "MEM_HOME"}
    env |= {"MEM_HOME": launcher.home} if launcher.home else {}
    merged = {**server, "command": launcher.program[0], "args": [*launcher.program[1:], "mcp"], "env": env}
    return {key: value for key, value in merged.items() if key != "env" or env}


def pi_extension(text: str, launcher: Launcher | None) -> str:
    if text and not text.startswith(EXTENSION_HEADER):
        raise ValueError("`mem install` did not write it")
    if launcher is None:
        return ""
    source = resources.files("hardwon.interfaces.install").joinpath("pi_extension.ts").read_text(encoding="utf-8")
    return source.replace('["mem", "hook", "pi"]', json.dumps(launcher.hook("pi")), 1)


def _load(text: str) -> dict[str, Any]:
    settings = json.loads(text) if text.strip() else {}
    if not isinstance(settings, dict):
        raise ValueError("it holds no JSON object")
    return settings


def _section(settings: Mapping[str, Any], name: str) -> dict[str, Any]:
    section = settings.get(name)
    if not isinstance(section, dict | None):
        raise ValueError(f'"{name}" is not a table of settings')
    return section or {}


def _store(text: str, settings: dict[str, Any], name: str, section: dict[str, Any]) -> str:
    if section == _section(settings, name):
        return text
    wanted = {key: value for key, value in {**settings, name: section}.items() if key != name or section}
    return rewrite(text, wanted) if wanted else ""
