"""The `data` of the core event types. Fields may be added with a default, and are never renamed or removed."""

from msgspec import Struct

from hardwon.types.turns import Call, Place, Position


class TurnData(Struct, frozen=True, omit_defaults=True):
    """`turn`, in the archive, about its transcript."""

    role: str
    text: str
    agent: str
    line: int
    order: int = 0
    """Among the turns of its line."""
    call: Call | None = None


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


class NoteData(Struct, frozen=True, omit_defaults=True):
    """`note`; and `correction`, about the node that it replaces."""

    standing: str
    text: str
    by_agent: bool = False


class PinData(Struct, frozen=True):
    """`pin`, about a node."""

    pinned: bool


class StandingData(Struct, frozen=True):
    """`standing`, about a standing query's id. An empty question removes it."""

    question: str


class WrittenData(Struct, frozen=True):
    """`written`, about a standing query's id or `brief`: a model's L1 or L2. Its sources are the L0 that it read."""

    text: str
    model: str
    parents: tuple[str, ...]


class ProjectData(Struct, frozen=True, omit_defaults=True):
    """`project`: a name given, a place seen, or the key of the project that this one was merged into."""

    name: str = ""
    folder: str = ""
    remote: str = ""
    into: str = ""


class WriterData(Struct, frozen=True):
    """`writer`, about a writer's id: whose streams those are, as a team server saw it."""

    author: str


class EraseData(Struct, frozen=True):
    """`erase`."""

    records: tuple[str, ...]
