"""Files in the log's folder that hold events but are no segments, such as a sync tool's conflict copies."""

import os
import re
from collections.abc import Iterator, Set
from pathlib import Path

from hardwon.home import write_atomically
from hardwon.log.streams import Log

_OPENING = b'{"v":'
_ID = re.compile(rb'"([0-9a-f]{24})"')


def strays(log: Log) -> list[Path]:
    segments = {segment for stream in log.streams() for segment in log.segments(stream)}
    files = (Path(folder, name) for folder, _, names in os.walk(log.folder) for name in sorted(names))
    return [file for file in files if file not in segments and not _is_half_written(file) and _holds_events(file)]


def stray_lines(log: Log) -> Iterator[bytes]:
    return (line for file in strays(log) for line in file.read_bytes().splitlines())


def scrub(log: Log, erased: Set[str]) -> None:
    """Drop each line that names an erased record. The others may be the only copy of their events."""
    for file in strays(log) if erased else ():
        lines = file.read_bytes().splitlines(keepends=True)
        kept = [line for line in lines if erased.isdisjoint(map(bytes.decode, _ID.findall(line)))]
        if len(kept) < len(lines):
            write_atomically(file, b"".join(kept))


def _is_half_written(file: Path) -> bool:
    """Our own temporary file, which the next erasure deletes."""
    return file.name.startswith(".0") and file.suffix == ".tmp"


def _holds_events(file: Path) -> bool:
    if not file.is_file():
        return False
    with file.open("rb") as content:
        return content.read(len(_OPENING)) == _OPENING
