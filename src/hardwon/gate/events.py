"""The events of the gate, and of what a person notes."""

from msgspec import Struct

from hardwon.types.events import EventType
from hardwon.types.turns import Place


class DecisionData(Struct, frozen=True, omit_defaults=True):
    """`decision`, in the archive, about its turn."""

    chunk: str
    gate: str
    reason: str
    start: int
    end: int
    evidence: tuple[str, ...] = ()


class EvidenceData(Struct, frozen=True, omit_defaults=True):
    """`evidence`, about its transcript. Its first source is the turn."""

    standing: str
    text: str
    role: str
    score: float
    agent: str
    line: int
    start: int
    end: int
    chunk: str
    gate: str
    context: str = ""
    place: Place = Place()


class RegateData(Struct, frozen=True):
    """`regate`, about a chunk: of its evidence for these standing queries, only `keep` still counts."""

    standing: tuple[str, ...]
    keep: tuple[str, ...]


class NoteData(Struct, frozen=True, omit_defaults=True):
    """`note`; and `correction`, about the node that it replaces."""

    standing: str
    text: str
    by_agent: bool = False


class PinData(Struct, frozen=True):
    """`pin`, about a node."""

    pinned: bool


class DropData(Struct, frozen=True):
    """`drop`, about a node: its line is out of the brief, or back in. In the archive, but for a signed-in user."""

    dropped: bool


class StandingData(Struct, frozen=True):
    """`standing`, about a standing query's id. An empty question removes it."""

    question: str


class WrittenData(Struct, frozen=True):
    """`written`, about a standing query's id or `brief`: a model's L1 or L2. Its sources are the L0 that it read."""

    text: str
    model: str
    parents: tuple[str, ...]


DECISION = EventType("decision", DecisionData, "archive")
EVIDENCE = EventType("evidence", EvidenceData, quotes=True)
REGATE = EventType("regate", RegateData)
NOTE = EventType("note", NoteData)
CORRECTION = EventType("correction", NoteData)
PIN = EventType("pin", PinData)
DROP = EventType("drop", DropData, "archive")
STANDING = EventType("standing", StandingData)
WRITTEN = EventType("written", WrittenData)
EVENTS = (DECISION, EVIDENCE, REGATE, NOTE, CORRECTION, PIN, DROP, STANDING, WRITTEN)
