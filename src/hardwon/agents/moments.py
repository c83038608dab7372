"""A moment at which an agent calls its hook, told in the same way for every agent."""

from __future__ import annotations

TYPE_CHECKING = False  # importing `typing` or `dataclasses` would cost a tenth of the hook's time
if TYPE_CHECKING:
    from typing import Literal

    Kind = Literal["start", "prompt", "command", "file", "compaction", "stop"]
    """At `compaction` the agent loses what it was told, and cannot be told anything."""


class Moment:
    kind: Kind
    folder: str
    session: str = ""
    """The id by which the agent resumes the conversation. A subagent has its parent's."""
    subagent: str = ""
    """A subagent's own id. It shares nothing of what its parent was told."""

    lost_context: bool = False
    """`start`: the conversation goes on after a compaction or a clearing, without what it was told."""

    prompt: str = ""
    """`prompt`: a task, without what the agent or a hook put around it."""
    starts: bool = False
    """`prompt`: it stands for `start` too, since the agent has no such moment at which to tell it something."""

    command: str = ""
    """`command`: a shell command that has ended, in the foreground or the background."""
    output: str = ""
    exit_code: int | None = None
    """None where the agent does not say."""

    paths: tuple[str, ...] = ()
    """`file`: the absolute paths of the files that were read or edited."""
    edited: bool = False

    transcripts: tuple[str, ...] = ()
    """`stop`: the files and folders to ingest, as absolute paths that need not exist."""

    def __init__(self, kind: Kind, folder: str, **fields: object) -> None:
        self.kind, self.folder = kind, folder
        vars(self).update(fields)

    def __repr__(self) -> str:
        return f"Moment({vars(self)})"
