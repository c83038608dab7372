"""How far ingest has read each transcript."""

from msgspec import Struct

from hardwon.types.events import EventType
from hardwon.types.turns import Position


class ProgressData(Struct, frozen=True, omit_defaults=True):
    """`progress`, about a transcript: its stream holds all that the file taught up to `end`."""

    stream: str
    path: str
    size: int
    modified: int
    fingerprint: str
    end: Position
    gated: int
    """The line of the last message that was gated."""
    resume: Position
    recalled: tuple[Position, ...] = ()
    """Where hardwon's own output stands in the file."""


PROGRESS = EventType("progress", ProgressData, quotes=True)
"""Each stream has its own, so a draft is made for both."""
EVENTS = (PROGRESS,)
