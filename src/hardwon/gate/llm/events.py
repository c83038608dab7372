"""What the LLM gate logs."""

from typing import Literal

from msgspec import Struct

from hardwon.types.events import EventType

Outcome = Literal["yes", "no", "malformed", "unquoted"]
"""`unquoted` is a well-formed yes none of whose quotes occurs in the window. The last two decide nothing."""


class Usage(Struct):
    calls: int = 0
    tokens: int = 0
    malformed: int = 0
    unquoted: int = 0
    failures: int = 0
    """Calls that brought no reply."""


class UsageData(Usage):
    """`usage`, in the archive of the reserved project, about a model."""

    failure: str = ""
    """Why the last of the failures happened."""


class StepData(Struct, frozen=True, omit_defaults=True):
    """`step`, in the archive, about a reading: what the model made of some chunks."""

    verdict: Outcome
    chunks: dict[str, tuple[str, ...]]
    """Each with the ids of its evidence."""
    memory: str = ""
    """If it changed. The step that it grew from is among the sources, so it is erased with whatever it has seen."""


STEP = EventType("step", StepData, "archive")
USAGE = EventType("usage", UsageData, "archive")
EVENTS = (STEP, USAGE)
