"""Where Gemini CLI keeps things."""

import os

from hardwon.agents.paths import below, configured, each_of, loaded, up_to_repository, with_imports


def home() -> str:
    return os.path.join(configured("GEMINI_CLI_HOME", "~"), ".gemini")


def transcripts() -> list[str]:
    return each_of(below(os.path.join(home(), "tmp")), "chats")


def instruction_files(folder: str) -> list[str]:
    folders = up_to_repository(folder)
    names = loaded(os.path.join(home(), "settings.json"), "context", "fileName") or "GEMINI.md"
    project = loaded(os.path.join(home(), "projects.json"), "projects", folder)
    notes = [os.path.join(home(), "tmp", str(project), "memory", "MEMORY.md")] if project else []
    return with_imports(each_of([*folders, home()], *map(str, names if isinstance(names, list) else [names]))) + notes


def resume(conversation: str, path: str) -> list[str]:
    return ["--resume", conversation]
