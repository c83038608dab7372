"""Where OpenCode keeps things."""

import os

from hardwon.agents.paths import below, configured, each_of, first_of, up_to_repository


def home() -> str:
    return os.path.join(configured("XDG_CONFIG_HOME", "~/.config"), "opencode")


def transcripts() -> list[str]:
    """Its databases: one for each release channel, unless `OPENCODE_DB` names another."""
    data = os.path.join(configured("XDG_DATA_HOME", "~/.local/share"), "opencode")
    chosen = each_of([data], name) if (name := os.environ.get("OPENCODE_DB")) else []
    return chosen or [path for path in below(data) if path.endswith(".db")]


def instruction_files(folder: str) -> list[str]:
    folders = up_to_repository(folder)
    personal = first_of([home()], "AGENTS.md") or [os.path.expanduser("~/.claude/CLAUDE.md")]
    return (first_of(folders, "AGENTS.md") or first_of(folders, "CLAUDE.md")) + personal


def resume(conversation: str, path: str) -> list[str]:
    return ["--session", conversation]
