"""What the fold over a conversation hands to the fold over its project, and what that one answers."""

from typing import Literal

from msgspec import Struct

from hardwon.store.records import Table
from hardwon.types.points import Point

SHORTLIST_SIZE = 300

Speaker = Literal["user", "agent", "relayed", "note", "correction"]
Use = Literal["note", "rule", "line", "recurring", "memory", "withdrawal", "none"]
"""How far a statement can get.

A `note` was put in on purpose, and a `rule` is a person's plain lasting one: both are in the brief whatever their
worth. A `line` is fit for it, a `recurring` one if two conversations say it, and a `memory` only for L1 and the
shortlist. A `withdrawal` takes a rule back.
"""


class Statement(Struct, frozen=True, omit_defaults=True):
    """One piece of evidence, a note or a correction."""

    id: str
    standing: str
    text: str
    time: str
    role: Speaker
    score: float
    """The gate's."""
    context: str = ""
    pinned: bool = False
    author: str = ""
    conversation: str = ""
    """Its transcript's key. A note has none."""
    start: int = 0
    """Where it starts in its message."""
    worth: float = 0.0
    """From 0 to 1: how likely it is to help someone who was not there."""
    use: Use = "line"
    repeats: int = 1
    """On the shortlist: in how many conversations it was said."""
    writer: str = ""

    @property
    def curated(self) -> bool:
        """A person put it into the memory on purpose, so it outranks what the gate found."""
        return self.pinned or self.role in ("note", "correction")

    @property
    def by_person(self) -> bool:
        return self.pinned or self.role not in ("agent", "relayed")


class Gated(Struct, frozen=True):
    """The evidence of one chunk, or of one conversation for one of the user's own standing queries."""

    time: str
    evidence: dict[str, str]
    """The standing query of each id."""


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


STATEMENTS = Table("statements", Statement)
GATED = Table("gated", Gated)
RANKINGS = Table("rankings", Ranking)
