"""What the two ends of a push or pull tell each other, besides the log's own lines."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from hardwon.log.streams import Log, Stream

Right = Literal["admin", "write", "read"]
LINES = "application/x-ndjson"
BATCH_BYTES = 1 << 20
UNNAMED = "local"
"""Who pushes to a server without sign-in."""


class TeamProject(Struct, frozen=True):
    name: str
    keys: list[str]
    """Its own key, then those of the projects that were merged into it."""
    right: Right


class Identity(Struct, frozen=True):
    user: str
    """Empty on a server without sign-in."""
    projects: list[TeamProject]


class StreamHead(Struct, frozen=True):
    name: str
    author: str
    """Empty for a server's own."""
    seq: int
    id: str


class Streams(Struct, frozen=True):
    streams: list[StreamHead]


class Withheld(Struct, frozen=True):
    """An event that went beyond its sender's rights. A placeholder stands for it, so the stream goes on."""

    id: str
    type: str
    reason: str


class Receipt(Struct, frozen=True):
    seq: int
    """Every event up to this one is on the server's disk."""
    withheld: list[Withheld]


def batches(log: Log, stream: Stream, after: int) -> Iterator[list[bytes]]:
    """The lines beyond `after`, at most `BATCH_BYTES` at a time, unless one line alone is longer."""
    batch: list[bytes] = []
    size = 0
    for _, line in log.read(stream, after):
        if batch and size + len(line) > BATCH_BYTES:
            yield batch
            batch, size = [], 0
        batch.append(line)
        size += len(line)
    if batch:
        yield batch
