"""A conversation as every agent's reader hands it over."""

from typing import Literal

from msgspec import Struct

Role = Literal["user", "agent", "tool", "relayed", "recalled"]
"""Who wrote a turn.

`user` is only what a person typed or submitted. `relayed` is prose that a model put in the user's place: a
subagent's task, another agent's message, a plan to implement; and the prompt of a script. `recalled` is hardwon's own
output found in a transcript.
"""

Outcome = Literal["ok", "failed", "refused", "unknown"]
"""`refused` never ran (denied, blocked, cancelled, rejected input); `unknown` ran and left no exit status."""


class Place(Struct, frozen=True, omit_defaults=True):
    """Where the agent was working, as far as the transcript says. The remote holds no credentials."""

    folder: str = ""
    remote: str = ""
    branch: str = ""
    commit: str = ""


class Position(Struct, frozen=True, omit_defaults=True):
    """A point from which a reader can go on: bytes and lines before it, and the reader's state there."""

    offset: int = 0
    line: int = 0
    state: dict[str, str | int] = {}


class Call(Struct, frozen=True, omit_defaults=True):
    """A tool call. `text` is the shell command, the edit as `-`/`+` lines, or a one-line account of the input."""

    kind: Literal["command", "edit", "read", "other"]
    tool: str
    text: str
    outcome: Outcome
    path: str = ""
    """The file, or the folder in which a command ran if the call names one. It may be relative to the turn's folder."""
    exit_code: int | None = None
    escalated: bool = False
    """The command asked to run outside the agent's sandbox."""
    background: bool = False
    """Its end was reported apart from its output, of which the agent may have read a part or nothing."""


class Turn(Struct, frozen=True):
    """A message, or a tool call with its output as `text`. A turn never changes once it has been read."""

    id: str
    role: Role
    text: str
    time: str
    """UTC as `2026-03-02T09:00:00.000Z`; the last time seen where the record has none; else empty."""
    line: int
    """From 1. For a tool turn it is the line of the result."""
    call: Call | None = None
    place: Place = Place()
    resume: Position = Position()
    """Reading from here yields this turn and all later ones again, perhaps after a few earlier ones."""
    scripted: bool = False
    """It is `relayed` because it is the prompt of a run that was not interactive."""


class Transcript(Struct, frozen=True, omit_defaults=True):
    """One conversation file. `key` is the same wherever the file is moved or copied."""

    key: str
    agent: str
    conversation: str
    """The id by which the agent resumes it."""
    path: str
    subagent: bool = False
    place: Place = Place()
