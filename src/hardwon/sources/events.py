"""The events of a source's items."""

from msgspec import Struct

from hardwon.types.documents import DOCUMENT, ENTRY
from hardwon.types.events import EventType


class RetiredData(Struct, frozen=True):
    """`retired`: the revision of a document or an entry that its source no longer holds."""

    source: str


RETIRED = EventType("retired", RetiredData, "archive")
EVENTS = (DOCUMENT, ENTRY, RETIRED)
