"""Each kind of settings file, as a function from its text to its text with hardwon in it, or out of it (`None`)."""

import json
import re
from collections.abc import Callable, Mapping
from importlib import resources
from pathlib import Path
from typing import Any, Protocol

from msgspec import Struct

from hardwon.agents.registry import Agent
from hardwon.agents.wiring.json_text import rewrite, without_comments
from hardwon.agents.wiring.launcher import Launcher, is_our_hook, shell_line

SERVER = "hardwon"
READ_ONLY_TOOLS = ("search", "context", "show", "recent", "match", "skills")
HOOK_TIMEOUT_SECONDS = 5
HEADER = "Written by `mem install`, and removed by `mem uninstall`."
"""In the first line of a file that is wholly ours."""


class Part(Struct, frozen=True):
    """Something that wires an agent. Several may lie in one file."""

    name: str
    path: Path
    edit: Callable[[str, Launcher | None], str]
    optional: bool = False
    """hardwon works without it, so a person may take it out."""


class Settings(Protocol):
    """An agent that can install our plug-in also has `has_plugin()`."""

    NEXT_STEP: str
    """What the person must do before a change takes effect."""

    def parts(self) -> list[Part]: ...


def settings_of(agent: Agent) -> Settings:
    return agent.module("settings")


def hooks_json(
    agent: str,
    events: Mapping[str, str],
    text: str,
    launcher: Launcher | None,
    *,
    per_second: int = 1,
    comments: bool = False,
    powershell: bool = False,
) -> str:
    """Claude Code's layout. `events` has each one's matcher, and `per_second` is the unit of a time-out."""
    settings = load(text, comments)
    before = section(settings, "hooks")
    wanted = {}
    if launcher:
        command = shell_line(launcher.hook(agent), powershell=powershell)
        group = {"hooks": [{"type": "command", "command": command, "timeout": HOOK_TIMEOUT_SECONDS * per_second}]}
        wanted = {event: {"matcher": matcher, **group} if matcher else group for event, matcher in events.items()}
    after = {}
    for event in {**before, **wanted}:
        groups = before.get(event, [])
        if not isinstance(groups, list) and event in wanted:
            raise ValueError(f'"hooks.{event}" is not a list')
        changed = _with_group(groups, wanted.get(event)) if isinstance(groups, list) else groups
        if changed or not groups:
            after[event] = changed
    return store(text, settings, "hooks", after)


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


def mcp_json(text: str, launcher: Launcher | None, *, comments: bool = False, **defaults: object) -> str:
    settings = load(text, comments)
    servers = dict(section(settings, "mcpServers"))
    if launcher:
        servers[SERVER] = {"type": "stdio", **defaults, **server_entry(section(servers, SERVER), launcher)}
    else:
        servers.pop(SERVER, None)
    return store(text, settings, "mcpServers", servers)


def server_entry(server: Mapping[str, Any], launcher: Launcher) -> dict[str, Any]:
    """Our entry, with whatever the user added to it."""
    env = {name: value for name, value in section(server, "env").items() if name != "MEM_HOME"}
    env |= launcher.variables()
    merged = {**server, "command": launcher.program[0], "args": [*launcher.program[1:], "mcp"], "env": env}
    return {key: value for key, value in merged.items() if key != "env" or env}


def extension(agent: str, text: str, launcher: Launcher | None) -> str:
    """The `extension.js` of the agent's folder, after the part that all such files share."""
    require_ours(text)
    if launcher is None:
        return ""
    files, mcp = resources.files("hardwon.agents"), [*launcher.program, "mcp"]
    given = {"hook": launcher.hook(agent), "mcp": mcp, "env": {"MEM_HOME": launcher.home} if launcher.home else {}}
    shared, own = (
        files.joinpath(*path).read_text("utf-8") for path in (("wiring", "bridge.js"), (agent, "extension.js"))
    )
    line = f"const HARDWON = {json.dumps(given | {'timeout': HOOK_TIMEOUT_SECONDS * 1000})};"
    return re.sub(r"const HARDWON = .*", lambda _: line, shared) + own


def require_ours(text: str) -> None:
    if text and HEADER not in text.partition("\n")[0]:
        raise ValueError("`mem install` did not write it")


def load(text: str, comments: bool = False) -> dict[str, Any]:
    settings = json.loads(without_comments(text) if comments else text) if text.strip() else {}
    if not isinstance(settings, dict):
        raise ValueError("it holds no JSON object")
    return settings


def section(settings: Mapping[str, Any], name: str) -> dict[str, Any]:
    section = settings.get(name)
    if not isinstance(section, dict | None):
        raise ValueError(f'"{name}" is not a table of settings')
    return section or {}


def with_value(settings: Mapping[str, Any], name: str, value: object) -> dict[str, Any]:
    """An empty value takes the name out."""
    return {key: kept for key, kept in {**settings, name: value}.items() if key != name or value}


def store(text: str, settings: dict[str, Any], name: str, changed: dict[str, Any]) -> str:
    if changed == section(settings, name):
        return text
    wanted = with_value(settings, name, changed)
    return rewrite(text, wanted) if wanted or without_comments(text) != text else ""
