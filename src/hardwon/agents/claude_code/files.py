"""Where Claude Code keeps things."""

import os
import re

from hardwon.agents.paths import configured, each_of, general_rules, upwards, with_imports
from hardwon.places import locate


def home() -> str:
    return configured("CLAUDE_CONFIG_DIR", "~/.claude")


def transcripts() -> list[str]:
    return [os.path.join(home(), "projects")]


def instruction_files(folder: str) -> list[str]:
    written = each_of(upwards(folder), "CLAUDE.md", "CLAUDE.local.md", os.path.join(".claude", "CLAUDE.md"))
    personal = os.path.join(home(), "CLAUDE.md")
    if not any(os.path.isfile(path) for path in written if path != personal):
        written = each_of(upwards(folder), "AGENTS.md")
    # Its own notes are filed under the repository's path, and all worktrees share them.
    notes = os.path.join(home(), "projects", re.sub(r"[^A-Za-z0-9]", "-", locate(folder)[0]), "memory", "MEMORY.md")
    general = general_rules([*each_of(upwards(folder), ".claude"), home()])
    return [*with_imports([*written, personal]), *general, notes]


def resume(conversation: str, path: str) -> list[str]:
    return ["--resume", conversation]
