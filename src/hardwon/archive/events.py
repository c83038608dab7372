"""The archive's events."""

from msgspec import Struct

from hardwon.types.events import EventType
from hardwon.types.turns import Call


class TurnData(Struct, frozen=True, omit_defaults=True):
    """`turn`, in the archive, about its transcript."""

    role: str
    text: str
    agent: str
    line: int
    order: int = 0
    """Among the turns of its line."""
    call: Call | None = None
    scripted: bool = False


TURN = EventType("turn", TurnData, "archive")
EVENTS = (TURN,)
