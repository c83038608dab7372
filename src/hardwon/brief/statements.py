"""What synthesis is given and what it answers."""

from typing import Literal

from msgspec import Struct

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

    @property
    def curated(self) -> bool:
        """A person put it into the memory on purpose, so it outranks what the gate found."""
        return self.pinned or self.role in ("note", "correction")

    @property
    def by_person(self) -> bool:
        return self.pinned or self.role not in ("agent", "relayed")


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
