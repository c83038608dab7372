"""What a timeline chooses conversations by, without reading their turns: when each went on, and what it edited."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec import Struct

from hardwon.archive import story
from hardwon.archive.events import TurnData
from hardwon.store.records import Table
from hardwon.types.events import Event


class Outline(Struct, frozen=True):
    """Its times are the last of each day."""

    transcript: str
    project: str
    times: list[str]
    edits: dict[str, list[str]]
    """By path, as the agent wrote it."""
    title: str = ""
    """The opening of its first request. A subagent's conversation has none."""


OUTLINES = Table("outlines", Outline)


def outline(project: str, turns: Sequence[Event[TurnData]], subagent: bool) -> Outline:
    edits = defaultdict(list)
    for turn in turns:
        if path := edited_path(turn.data):
            edits[path].append(turn.time)
    times = _last_of_each_day(turn.time for turn in turns)
    title = "" if subagent else "".join(story.line(turns[n].data.text, 80) for n in story.requests(turns)[:1])
    return Outline(turns[0].about, project, times, {path: _last_of_each_day(edits[path]) for path in edits}, title)


def edited_path(turn: TurnData) -> str:
    """The file that the turn changed. An edit that failed or was refused changed none."""
    call = turn.call
    return call.path if call and call.kind == "edit" and call.outcome not in ("failed", "refused") else ""


def _last_of_each_day(times: Iterable[str]) -> list[str]:
    return list({time[:10]: time for time in sorted(times)}.values())
