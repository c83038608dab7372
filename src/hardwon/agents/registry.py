"""The agents that hardwon knows. Each is one row here and one folder, whose modules load only when they are used."""

from __future__ import annotations

import sys

TYPE_CHECKING = False  # hooks import this, and `typing` would cost a tenth of their time
if TYPE_CHECKING:
    from typing import Any

    from hardwon.agents.protocols import Files, Hooks, Packed


class Agent:
    def __init__(self, name: str, title: str, program: str, *, packs: bool = False) -> None:
        self.name, self.title, self.program = name, title, program
        self.packs = packs
        """It keeps conversations in other forms than JSON Lines."""

    @property
    def files(self) -> Files:
        return self.module("files")

    @property
    def hooks(self) -> Hooks:
        return self.module("hooks")

    @property
    def packed(self) -> Packed:
        return self.module("packed")

    def module(self, name: str) -> Any:
        """The module of that name in the agent's folder."""
        path = f"hardwon.agents.{self.name.replace('-', '_')}.{name}"
        __import__(path)
        return sys.modules[path]


AGENTS = {
    agent.name: agent
    for agent in (
        Agent("claude-code", "Claude Code", "claude"),
        Agent("codex", "Codex", "codex"),
        Agent("pi", "pi", "pi"),
        Agent("gemini", "Gemini CLI", "gemini", packs=True),
        Agent("opencode", "OpenCode", "opencode", packs=True),
        Agent("copilot", "Copilot CLI", "copilot"),
    )
}
READ = (*AGENTS.values(), Agent("cursor", "Cursor", ""))
"""With those that have only `transcript` and `files.transcripts`."""
