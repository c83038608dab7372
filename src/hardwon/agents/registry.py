"""The agents that hardwon knows. Each is one row here and one folder, whose modules load only when they are used."""

from __future__ import annotations

import sys

TYPE_CHECKING = False  # hooks import this, and `typing` would cost a tenth of their time
if TYPE_CHECKING:
    from typing import Any

    from hardwon.agents.protocols import Files, Hooks


class Agent:
    def __init__(self, name: str, title: str, program: str) -> None:
        self.name, self.title, self.program = name, title, program

    @property
    def files(self) -> Files:
        return self.module("files")

    @property
    def hooks(self) -> Hooks:
        return self.module("hooks")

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
    )
}
