"""What one agent's format must provide, and the events into which it translates its records.

No format yields a compaction's summary: it repeats earlier turns, also those that were erased or left out since.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, Final, Protocol

import msgspec
from msgspec import Struct

from hardwon.types.turns import Call, Outcome, Place, Role

State = dict[str, Any]
"""All that a dialect remembers between records, saved in every `Position`. Values are strings and integers.

The reader takes a turn's `time` and the fields of its `Place` from here, and sets `line` and `conversation`.
"""


class Identity(Struct, frozen=True):
    """What the head of a file says about its conversation."""

    conversation: str
    place: Place
    subagent: bool = False
    origin: str = ""
    """What makes the transcript's key, where that is not `conversation`."""
    scripted: bool = False
    """A program wrote all its prompts."""


class Said(Struct, frozen=True):
    """A message. `key` makes its id. Without a role it is injected text, in which only our own output matters."""

    key: str
    role: Role | None
    text: str
    scripted: bool = False
    """A prompt that a program wrote."""


class Asked(Struct, frozen=True):
    """A tool call. A patch to several files is several `calls`, and a script whose calls are on record is none."""

    call_id: str
    calls: list[Call]
    polls: str = ""
    """The handle of the running command that this call asks after."""
    plan: str = ""
    """A plan that the call puts before the user."""
    peeks: str = ""
    """The handle of the running command whose output file this call reads."""


class Answered(Struct, frozen=True):
    """A tool's result as the file has it."""

    call_id: str
    key: str
    text: str
    is_error: bool = False
    exit_code: int | None = None
    refused: bool = False


class Result(Struct, frozen=True):
    """What a tool's result means."""

    text: str
    outcome: Outcome
    exit_code: int | None = None
    running: str = ""
    """The handle of a command that has not ended."""
    partial: bool = False
    """A look at a running command that says nothing of its end."""
    said: list[tuple[Role, str]] = []
    """Messages that travelled inside the result."""


class Ran(Struct, frozen=True):
    """A call together with its result."""

    key: str
    call: Call
    text: str


class Ended(Struct, frozen=True):
    """Word, beside the conversation, of how a command ended. It counts if the agent never asks."""

    name: str
    """The id of its call, or its handle."""
    text: str | None
    """None if the output is in a file, which the agent may read next."""
    exit_code: int


class Stopped(Struct, frozen=True):
    """The agent has ended its turn."""


class Rewound(Struct, frozen=True):
    """The person has taken back everything from this line on."""

    since: int


Event = Said | Asked | Answered | Ran | Ended | Stopped | Rewound


class Dialect(Protocol):
    """One agent's format. Each is a module."""

    AGENT: Final[str]
    decoder: msgspec.json.Decoder[Any]

    def identify(self, record: dict[str, Any], path: Path) -> Identity | None:
        """Recognise a record near the head of the file at `path`."""
        ...

    def concerns(self, record: dict[str, Any]) -> bool:
        """Whether a record of this type can hold conversation. Others may have any shape."""
        ...

    def translate(self, record: Any, state: State) -> Iterator[Event]: ...

    def interpret(self, asked: Asked, answered: Answered) -> Result: ...


class Block(Struct):
    """A piece of content, of which only text is read."""

    text: str | None = None


def text_of(content: str | list[Block] | None) -> str:
    if isinstance(content, list):
        return "\n".join(block.text for block in content if block.text)
    return content or ""


def stem(path: Path) -> str:
    return path.name.removesuffix(".zst").removesuffix(".jsonl")


def exited(text: str, code: int) -> Result:
    return Result(text, "failed" if code else "ok", code)
