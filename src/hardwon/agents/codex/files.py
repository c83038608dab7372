"""Where Codex keeps things."""

from hardwon.agents.paths import configured, each_of, first_of, up_to_repository


def home() -> str:
    return configured("CODEX_HOME", "~/.codex")


def transcripts() -> list[str]:
    return each_of([home()], "sessions", "archived_sessions")


def instruction_files(folder: str) -> list[str]:
    return first_of([*up_to_repository(folder), home()], "AGENTS.override.md", "AGENTS.md")


def resume(conversation: str, path: str) -> list[str]:
    return ["resume", conversation]
