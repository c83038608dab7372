"""What a gate is given and what it answers."""

from msgspec import Struct

from hardwon.types.turns import Turn


class StandingQuery(Struct, frozen=True):
    """A question that a project's memory keeps answering."""

    id: str
    question: str


BUILT_IN = (
    StandingQuery("decisions", "What did we decide, and why?"),
    StandingQuery("conventions", "Which rules and preferences does this project follow?"),
    StandingQuery("root-causes", "What caused a failure or a surprising behaviour?"),
    StandingQuery("procedures", "How is a recurring job done here?"),
)


class Chunk(Struct, frozen=True):
    """One step: the part `start:end` of a message, with the tool turns that follow it."""

    id: str
    turn: Turn
    start: int
    end: int
    calls: tuple[Turn, ...] = ()
    before: Turn | None = None
    """The message before this one, for context."""
    subagent: bool = False

    @property
    def text(self) -> str:
        return self.turn.text[self.start : self.end]


class Quote(Struct, frozen=True):
    """Evidence for a standing query: the span `start:end` of the chunk's whole message."""

    standing: str
    start: int
    end: int
    score: float
    """From 0 to 1: how surely this is worth keeping. It orders the memory."""
    context: str = ""
    """Verbatim words of `Chunk.before` without which the quote cannot be understood."""


class Decision(Struct, frozen=True):
    """A gate's answer for one chunk. It is accepted if it has quotes."""

    reason: str
    quotes: tuple[Quote, ...] = ()


BRIEF = "brief"
