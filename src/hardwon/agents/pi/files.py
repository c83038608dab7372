"""Where pi keeps things."""

import os

from hardwon.agents.paths import configured, first_of, upwards


def home() -> str:
    return configured("PI_CODING_AGENT_DIR", "~/.pi/agent")


def transcripts() -> list[str]:
    usual = os.path.join(home(), "sessions")
    return [usual, configured("PI_CODING_AGENT_SESSION_DIR", usual)]


def instruction_files(folder: str) -> list[str]:
    return first_of([*upwards(folder), home()], "AGENTS.override.md", "AGENTS.md", "CLAUDE.md")


def resume(conversation: str, path: str) -> list[str]:
    return ["--session", path]
