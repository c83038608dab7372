"""What matching and drafting log."""

from typing import Literal

from msgspec import Struct

from hardwon.types.events import EventType

Certainty = Literal["guess", "confirmed", "rejected"]


class SkillDraftData(Struct, frozen=True):
    """A `skill-draft` event. It is about the skill's name."""

    text: str


class MappingData(Struct, frozen=True, omit_defaults=True):
    """A `mapping` event. It is about the hash of an intent, whose text is kept nowhere."""

    path: str
    verdict: Certainty | Literal["used"]
    """`used` counts one more use of the mapping that stands, and a `guess` is its own first."""
    confidence: float = 1.0
    basis: str = ""
    """Of a guess: a hash of the catalog and the model that it rests on."""


MAPPING = EventType("mapping", MappingData)
SKILL_DRAFT = EventType("skill-draft", SkillDraftData)
EVENTS = (MAPPING, SKILL_DRAFT)
