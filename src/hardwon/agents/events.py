"""What a transcript says later about its earlier turns, which never change."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct

from hardwon.ids import stable_id
from hardwon.types.events import Draft, Event, EventType


class RewindData(Struct, frozen=True):
    """`rewind`, about a transcript: the person took back its lines from `since` up to, but not including, `until`."""

    since: int
    until: int


REWIND = EventType("rewind", RewindData)
EVENTS = (REWIND,)


def rewind_draft(transcript: str, lines: range) -> Draft:
    event_id = stable_id(transcript, "rewind", lines.start, lines.stop)
    return REWIND.draft(event_id, RewindData(lines.start, lines.stop), transcript, (transcript,))


class Abandoned:
    """`(transcript's key, line) in Abandoned(records.events(REWIND))`: whether that line was taken back."""

    def __init__(self, rewinds: Iterable[Event[RewindData]]) -> None:
        self._lines: dict[str, list[range]] = defaultdict(list)
        for rewind in rewinds:
            self._lines[rewind.about].append(range(rewind.data.since, rewind.data.until))

    def __contains__(self, source: tuple[str, int]) -> bool:
        return any(source[1] in lines for lines in self._lines.get(source[0], ()))
