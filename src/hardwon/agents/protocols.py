"""The modules of an agent's folder that import the standard library alone, since hooks use them.

The others are `transcript`, a `transcripts.dialect.Dialect`, and `settings`, a `wiring.edits.Settings`.
"""

from collections.abc import Iterator
from typing import Any, Protocol

from hardwon.agents.moments import Moment


class Files(Protocol):
    """Where the agent keeps things. Paths are absolute, and need not exist."""

    def home(self) -> str: ...

    def transcripts(self) -> list[str]:
        """Folders and files."""
        ...

    def instruction_files(self, folder: str) -> list[str]:
        """The files that the agent reads by itself when it works in `folder`."""
        ...

    def resume(self, conversation: str, path: str) -> list[str]:
        """The arguments with which its program takes a conversation up again."""
        ...


class Hooks(Protocol):
    def understand(self, payload: dict[str, Any]) -> Moment | None:
        """What a hook's input means, or None if it is of no interest. `ValueError` if it is no such input."""
        ...

    def reply(self, payload: dict[str, Any], text: str) -> dict[str, Any]:
        """The output that puts `text` before the model."""
        ...


class Packed(Protocol):
    """See `transcripts.packed`. The first two give None for a path that is not this agent's."""

    def conversations(self, path: str) -> list[str] | None: ...

    def lines(self, path: str) -> Iterator[bytes] | None: ...

    def changes(self, database: str) -> dict[str, tuple[int, int]]:
        """For each conversation in it, a size and the time of its last change in nanoseconds."""
        ...
