"""How far each file has been read. Each stream records its own, and reading resumes from the lower."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from hardwon.agents.transcripts import packed
from hardwon.ingest.events import PROGRESS, ProgressData
from hardwon.redact import redact
from hardwon.store.records import Records
from hardwon.text.plain import printable
from hardwon.types.events import Event, StreamClass

STREAMS: tuple[StreamClass, ...] = ("memory", "archive")


def logged_path(path: Path) -> str:
    return redact(printable(str(path)))


class Progress:
    def __init__(self, records: Records) -> None:
        self._by_path: dict[str, list[Event[ProgressData]]] = defaultdict(list)
        for event in records.events(PROGRESS):
            self._by_path[event.data.path].append(event)

    def changed(self, files: Iterable[Path]) -> list[Path]:
        return [file for file in files if not self._is_unchanged(file)]

    def projects(self, files: Iterable[Path]) -> set[str]:
        """Where those that were read before are filed."""
        return {event.project for file in files for event in self._by_path.get(logged_path(file), ())}

    def lowest(self, file: Path, transcript: str) -> ProgressData | None:
        found = [event.data for event in self._by_path.get(logged_path(file), ()) if event.about == transcript]
        return min(found, key=lambda data: (data.end.offset, data.gated)) if len(found) == len(STREAMS) else None

    def _is_unchanged(self, file: Path) -> bool:
        try:
            status = packed.status(file)
        except OSError:
            return False
        events = self._by_path.get(logged_path(file), ())
        same = {e.data.stream for e in events if (e.data.size, e.data.modified) == (status.st_size, status.st_mtime_ns)}
        return len(same) == len(STREAMS)
