"""Where Copilot CLI keeps things."""

import os

from hardwon.agents.paths import below, configured, each_of, general_rules, up_to_repository

_INSTRUCTIONS = "copilot-instructions.md"


def home() -> str:
    return configured("COPILOT_HOME", "~/.copilot")


def transcripts() -> list[str]:
    """A session's folder also holds files that the agent made. Early versions had a file in place of the folder."""
    sessions = below(os.path.join(home(), "session-state"))
    return [path if path.endswith(".jsonl") else os.path.join(path, "events.jsonl") for path in sessions]


def instruction_files(folder: str) -> list[str]:
    names = "AGENTS.md", "CLAUDE.md", "GEMINI.md", os.path.join(".github", _INSTRUCTIONS)
    folders = up_to_repository(folder)
    return [*each_of(folders, *names), *general_rules(each_of(folders, ".claude")), os.path.join(home(), _INSTRUCTIONS)]


def resume(conversation: str, path: str) -> list[str]:
    return ["--resume", conversation]
