"""The log on disk: a folder of segments for each stream. Callers hold the store's lock to change it."""

import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from hardwon.errors import LogError
from hardwon.home import sync_folder, write_atomically
from hardwon.log import lines
from hardwon.log.lines import Envelope, NewerEnvelope
from hardwon.types.events import Draft

SEGMENT_BYTES = 4 << 20
FEW_IDS = 40
_STREAM = re.compile(r"[0-9a-f]{24}/[0-9a-f]{24}/[a-z]{1,16}")
_SEGMENT = re.compile(r"[0-9]{12}\.jsonl")


class Stream(NamedTuple):
    writer: str
    project: str
    kind: str

    @property
    def name(self) -> str:
        return "/".join(self)

    @classmethod
    def parse(cls, name: str) -> "Stream":
        if not _STREAM.fullmatch(name):
            raise LogError("a stream is named WRITER/PROJECT/CLASS, the first two by 24 hex digits each")
        return cls(*name.split("/"))


class Head(NamedTuple):
    """A stream's last event."""

    seq: int = 0
    id: str = ""


class Log:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def streams(self) -> list[Stream]:
        names = (
            f"{writer}/{project}/{kind}"
            for writer in _names(self.folder)
            for project in _names(self.folder / writer)
            for kind in _names(self.folder / writer / project)
        )
        return [Stream.parse(name) for name in names if _STREAM.fullmatch(name)]

    def segments(self, stream: Stream) -> list[Path]:
        """Each is named for the sequence number of its first event."""
        folder = self.folder / stream.name
        return [folder / name for name in _names(folder) if _SEGMENT.fullmatch(name)]

    def head(self, stream: Stream) -> Head:
        for segment in reversed(self.segments(stream)):
            line, end = _last_line(segment)
            if line:
                try:
                    event = lines.decode(line)
                except (ValueError, NewerEnvelope) as error:
                    raise _fault(segment, segment.read_bytes()[: end - 1].count(b"\n") + 1, error) from None
                return Head(event.seq, event.id)
        return Head()

    def read(self, stream: Stream, after: int = 0) -> Iterator[tuple[Envelope, bytes]]:
        """The events beyond sequence number `after`, each with its line. A torn tail is left out."""
        segments = self.segments(stream)
        first = max((n for n, segment in enumerate(segments) if int(segment.stem) <= after + 1), default=0)
        seq = min(int(segments[first].stem) - 1, after) if segments else 0
        for segment in segments[first:]:
            with segment.open("rb") as file:
                for number, line in enumerate(file, 1):
                    if seq < after:
                        seq += line.endswith(b"\n") or _is_sound(line)
                        continue
                    try:
                        event = lines.decode(line)
                        if event.seq != seq + 1:
                            raise ValueError(f"it is event {event.seq}, where {seq + 1} belongs")
                    except (ValueError, NewerEnvelope) as error:
                        if isinstance(error, ValueError) and segment == segments[-1] and not line.endswith(b"\n"):
                            return
                        raise _fault(segment, number, error) from None
                    seq += 1
                    yield event, line.rstrip(b"\r\n") + b"\n"

    def naming(self, stream: Stream, ids: Collection[str]) -> Iterator[Envelope]:
        """At least the events that have one of these ids or sources. A few are found without decoding the others."""
        if len(ids) > FEW_IDS:
            yield from (event for event, _ in self.read(stream))
            return
        for segment in self.segments(stream):
            content = segment.read_bytes()
            for start in sorted({content.rfind(b"\n", 0, at) + 1 for at in _places(content, ids)}):
                if (end := content.find(b"\n", start)) >= 0 or _is_sound(content[start:]):
                    try:
                        yield lines.decode(content[start:end] if end >= 0 else content[start:])
                    except (ValueError, NewerEnvelope) as error:
                        raise _fault(segment, content.count(b"\n", 0, start) + 1, error) from None

    def append(self, stream: Stream, drafts: Sequence[Draft], author: str = "") -> None:
        """One commit."""
        start = self.head(stream).seq + 1
        self.append_lines(stream, start, [lines.encode(draft, start + n, author) for n, draft in enumerate(drafts)])

    def append_lines(self, stream: Stream, start: int, encoded: Sequence[bytes]) -> None:
        """One commit of events that are numbered from `start`, which must follow the head."""
        if not encoded:
            return
        segment, end = self._open_segment(stream, start)
        is_new = not segment.exists()
        with open(segment, "w+b" if is_new else "r+b", buffering=0) as file:
            try:
                file.truncate(end)
                file.seek(max(end - 1, 0))
                content = memoryview(b"".join([b"" if not end or file.read(1) == b"\n" else b"\n", *encoded]))
                while content:
                    content = content[file.write(content) :]
                os.fsync(file.fileno())
            except BaseException:
                file.truncate(end)
                raise
        if is_new:
            for folder in segment.parents[:5]:
                sync_folder(folder)

    def replace(self, stream: Stream, changes: Mapping[int, bytes]) -> None:
        """Put other lines in the place of the events with these numbers, a whole segment at a time."""
        segments = self.segments(stream)
        for segment, following in zip(segments, [*segments[1:], None], strict=False):
            first, beyond = int(segment.stem), int(following.stem) if following else float("inf")
            end = _last_line(segment)[1]
            # A torn tail may hold a part of what is being erased.
            if any(first <= seq < beyond for seq in changes) or end < segment.stat().st_size:
                old = segment.read_bytes()[:end].removesuffix(b"\n").split(b"\n") if end else []
                write_atomically(segment, b"".join(changes.get(first + n, line + b"\n") for n, line in enumerate(old)))
        for leftover in (self.folder / stream.name).glob(".*.tmp"):
            leftover.unlink()

    def _open_segment(self, stream: Stream, start: int) -> tuple[Path, int]:
        """Where the next commit goes: the segment, and the end of what is sound in it."""
        folder = self.folder / stream.name
        folder.mkdir(parents=True, exist_ok=True)
        for last in self.segments(stream)[-1:]:
            end = _last_line(last)[1]
            if end < SEGMENT_BYTES:
                return last, end
            os.truncate(last, end)
        return folder / f"{start:012}.jsonl", 0


def _names(folder: Path) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except (FileNotFoundError, NotADirectoryError):
        return []


def _places(content: bytes, ids: Collection[str]) -> Iterator[int]:
    """Also where JSON spells a hex digit as an escape, which only another program's lines would."""
    for needle in (*map(str.encode, ids), rb"\u003", rb"\u006"):
        at = -1
        while (at := content.find(needle, at + 1)) >= 0:
            yield at


def _is_sound(line: bytes) -> bool:
    try:
        lines.decode(line)
    except ValueError:
        return False
    except NewerEnvelope:
        pass  # whole, so never to be dropped; whoever reads it will refuse it
    return True


def _last_line(segment: Path) -> tuple[bytes, int]:
    """The last line that is not a torn tail, and the offset of its end."""
    with segment.open("rb") as file:
        size, window = file.seek(0, os.SEEK_END), 4096
        while True:
            file.seek(start := max(size - window, 0))
            parts = file.read(size - start).split(b"\n")
            if len(parts) > 2 or not start:
                break
            window *= 8
    if parts[-1] and _is_sound(parts[-1]):
        return parts[-1], size
    return parts[-2] + b"\n" if len(parts) > 1 else b"", size - len(parts[-1])


def _fault(segment: Path, line: int, error: Exception) -> LogError:
    if isinstance(error, NewerEnvelope):
        return NewerEnvelope(f"{segment} line {line}: {error}")
    return LogError(f"{segment} line {line} is damaged: {error}. `mem repair` keeps every sound event.")
