"""What the everyday operations return. The command line, HTTP and MCP print the same fields."""

from typing import Any

from msgspec import Struct

from hardwon.types.nodes import Node
from hardwon.types.points import Point


class Hit(Node, frozen=True, kw_only=True):
    """A node that a search found. Its text is a passage of at most 1,500 characters, with its context.

    `details["quote"]` is the part that answers, at most 400 characters, and `details["evidence"]` the id of the
    evidence or note that the quote comes from, if there is one.
    """

    score: float


class Answer(Struct, frozen=True):
    search_strategy: str
    """What really ran: `hybrid`, `lexical`, `semantic` or `timeline`."""
    hits: list[Hit]
    notices: list[str] = []
    """Why the answer may be poorer than it could be."""
    explanation: dict[str, Any] | None = None
    confident: bool = False
    """Whether the hits probably hold the answer."""
    unknown: list[str] = []
    """The query's paths, names and quoted texts that occur nowhere in what was searched."""


class Brief(Struct, frozen=True):
    project: str
    text: str
    parents: tuple[str, ...]
    points: tuple[Point, ...] = ()


class Skip(Struct, frozen=True):
    path: str
    reason: str


class IngestReport(Struct):
    """Counts what this run added."""

    transcripts: int = 0
    unchanged: int = 0
    chunks: int = 0
    accepted: int = 0
    update_rate: float = 0.0
    cases: int = 0
    embedded: int = 0
    projects: list[str] = []
    skipped: list[Skip] = []
    paused: bool = False


class Verdict(Struct, frozen=True):
    ok: bool
    digest: str
    problems: list[str]
    pending: dict[str, int] = {}
    """Changes that an index has yet to take in, such as texts that wait for the embedder. They are no fault."""
    misfits: dict[str, int] = {}
    """By type, the events whose data does not fit it. They are kept, and ignored."""


class SkillHit(Struct, frozen=True, kw_only=True):
    name: str
    path: str
    score: float
    description: str
    tokens: int
    required_by: str | None = None
    """The skill that brought this one along."""
