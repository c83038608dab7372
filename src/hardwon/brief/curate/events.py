"""What curating logs."""

from typing import Literal

from msgspec import Struct

from hardwon.types.events import EventType
from hardwon.types.points import Applies

WrittenKind = Literal["rule", "decision", "pitfall", "procedure"]


class PointData(Struct, frozen=True, omit_defaults=True):
    """`point`: a line that a model wrote. Its sources are the evidence that it cites, and its time is their latest."""

    kind: WrittenKind
    text: str
    model: str
    cites: tuple[str, ...]
    quotes: tuple[str, ...]
    applies: Applies = Applies()


class CurationData(Struct, frozen=True, omit_defaults=True):
    """`curation`: one step of the recurrence. It holds only ids, so it outlasts an erasure and names no source."""

    model: str
    shown: tuple[str, ...] = ()
    """The statements in the prompt."""
    passed_over: tuple[str, ...] = ()
    """Those that did not fit it."""
    added: dict[str, tuple[str, ...]] = {}
    """Each new point, with what it cites."""
    removed: dict[str, tuple[str, ...]] = {}
    """Each point that went, with the point that replaces it or the statements that withdraw it."""
    brief: tuple[str, ...] = ()
    """The points of the brief after the step, in order. The others are narrow."""
    refused: int = 0
    """Points that failed a check."""


POINT = EventType("point", PointData)
CURATION = EventType("curation", CurationData)
EVENTS = (POINT, CURATION)
