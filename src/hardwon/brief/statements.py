"""What synthesis is given and what it answers."""

from typing import Literal

from msgspec import Struct

from hardwon.store.records import Table
from hardwon.types.points import Point

SHORTLIST_SIZE = 300
Speaker = Literal["user", "agent", "relayed", "note", "correction"]


class Statement(Struct, frozen=True):
    """One live piece of evidence, a note or a correction."""

    id: str
    standing: str
    text: str
    time: str
    role: Speaker
    score: float
    context: str = ""
    pinned: bool = False
    author: str = ""
    dropped: bool = False
    """The person took it out of the brief."""
    conversation: str = ""
    """Its transcript's key. A note has none."""

    @property
    def curated(self) -> bool:
        """A person put it into the memory on purpose, so it outranks what the gate found."""
        return self.pinned or self.role in ("note", "correction")

    @property
    def by_person(self) -> bool:
        return self.pinned or self.role not in ("agent", "relayed")


class Written(Struct, frozen=True):
    """The points that a model wrote and that still stand, the most important first."""

    brief: tuple[Point, ...] = ()
    narrow: tuple[Point, ...] = ()
    """Too narrow for the brief: they go into the memories (L1) only."""
    seen: frozenset[str] = frozenset()
    """The statements that the model was shown. A person's plain rule that is not among them is told beside them."""


class Ranking(Struct, frozen=True):
    """What a project's fold chose."""

    points: tuple[Point, ...] = ()
    """The brief, in its order."""
    narrow: tuple[Point, ...] = ()
    """A model's points that are in the memories only."""
    dropped: tuple[Point, ...] = ()
    """Lines that the person took out."""
    shortlist: tuple[Statement, ...] = ()
    """The most promising live statements, the best first, each thing once. Notes and pins lead."""


RANKINGS = Table("rankings", Ranking)


class Digest(Struct, frozen=True):
    """Markdown, and the ids that it draws on: statements for a memory, standing queries for the brief."""

    text: str
    parents: tuple[str, ...]


class Synthesis(Struct, frozen=True):
    """All that follows from a project's statements."""

    memories: dict[str, Digest]
    """L1 by standing query. A query with nothing to say has no entry."""
    superseded: dict[str, str]
    """The id of each replaced statement, with the id of the one that replaced it."""
    brief: Digest
    """L2. Its text is empty when nothing is known."""
