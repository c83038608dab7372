"""Labels in the log."""

from typing import Literal

from msgspec import Struct

from hardwon.training.labelled import Mark
from hardwon.types.events import EventType


class Labeller(Struct, frozen=True):
    name: str
    kind: Literal["person", "model"]


class LabelData(Struct, frozen=True):
    """`label`, in the archive, about a chunk. A labeller's latest one counts."""

    labeller: Labeller
    marks: tuple[Mark, ...]


LABEL = EventType("label", LabelData, "archive")
EVENTS = (LABEL,)
