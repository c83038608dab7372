"""The one event that the log itself acts on."""

from msgspec import Struct

from hardwon.log.lines import ERASE
from hardwon.types.events import EventType


class EraseData(Struct, frozen=True):
    """`erase`."""

    records: tuple[str, ...]


ERASURE = EventType(ERASE, EraseData)
EVENTS = (ERASURE,)
