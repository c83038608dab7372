"""The archive's turns and chunks, built again from the log alone."""

from collections.abc import Iterator

from hardwon.archive.chunker import Chunker
from hardwon.archive.events import TURN
from hardwon.archive.passages import in_order
from hardwon.store.events import TRANSCRIPT
from hardwon.store.records import Records
from hardwon.types.events import Event
from hardwon.types.gating import Chunk
from hardwon.types.turns import Transcript, Turn


def archived_turns(records: Records, transcript: str) -> list[Turn]:
    events = in_order(records.events(TURN, about=transcript))
    return [Turn(e.id, e.data.role, e.data.text, e.time, e.data.line, e.data.call) for e in events]  # type: ignore[arg-type]


def archived_chunks(records: Records, project: str | None = None) -> Iterator[tuple[Event[Transcript], list[Chunk]]]:
    """Each transcript's chunks, with the ids that they had at ingest."""
    for transcript in records.events(TRANSCRIPT, project=project):
        chunker = Chunker(transcript.data.subagent)
        chunks = [chunk for turn in archived_turns(records, transcript.about) for chunk in chunker.feed(turn)]
        yield transcript, chunks + chunker.flush()
