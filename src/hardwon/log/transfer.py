"""Taking in another store's copy of a stream, for merge, push and pull."""

from collections.abc import Iterable, Iterator, Set

from hardwon.errors import LogError
from hardwon.log import lines
from hardwon.log.erasure import is_covered
from hardwon.log.lines import LOST, STUB
from hardwon.log.streams import SEGMENT_BYTES, Log, Stream


class Diverged(LogError):
    """Two copies of a stream hold different events from `seq` on: a writer lost its tail, or was cloned."""

    def __init__(self, stream: Stream, seq: int) -> None:
        super().__init__(f"The two copies of stream {stream.name} differ from event {seq} on.")
        self.seq = seq


class Gap(LogError):
    """The events that were sent do not follow those that are here."""

    def __init__(self, stream: Stream, expected: int) -> None:
        super().__init__(f"Stream {stream.name} must go on with event {expected}.")
        self.expected = expected


def receive(log: Log, stream: Stream, incoming: Iterable[bytes], erased: Set[str]) -> int:
    """Append those of `incoming` that are beyond the head, and return how many. Sending them twice does no harm.

    What `erased` covers is written as a stub, so it never touches the disk. A damaged line raises `ValueError`.
    """
    head = first = log.head(stream).seq
    ours: Iterator[lines.Envelope] | None = None
    pending: list[bytes] = []
    size, previous = 0, None
    for line in incoming:
        event = lines.decode(line)
        expected = min(max(event.seq, 1), head + 1) if previous is None else previous + 1
        if event.seq != expected:
            raise Gap(stream, expected)
        previous = event.seq
        if event.seq <= first:
            ours = ours or (own for own, _ in log.read(stream, event.seq - 1))
            own = next(ours)
            if own.id != event.id and LOST not in (own.type, event.type):
                raise Diverged(stream, event.seq)
            continue
        stub = is_covered(event, erased)
        pending.append(lines.placeholder(STUB, event.seq, event.id) if stub else line.rstrip(b"\r\n") + b"\n")
        if (size := size + len(line)) >= SEGMENT_BYTES:
            log.append_lines(stream, head + 1, pending)
            head, pending, size = head + len(pending), [], 0
    log.append_lines(stream, head + 1, pending)
    return head + len(pending) - first


def adopt(log: Log, own: Stream, incoming: Iterable[bytes], erased: Set[str]) -> int:
    """Append to one's own stream the events of a diverged copy that this project lacks. Returns how many."""
    related = (stream for stream in log.streams() if stream[1:] == own[1:])
    held = {(event.id, event.revision) for stream in related for event, _ in log.read(stream)}
    start = log.head(own).seq + 1
    adopted: list[bytes] = []
    for line in incoming:
        event, seq = lines.decode(line), start + len(adopted)
        if event.type != LOST and (event.id, event.revision) not in held and not is_covered(event, erased):
            adopted.append(lines.renumber(line, seq))
    log.append_lines(own, start, adopted)
    return len(adopted)


def restore_lost(log: Log, other: Log, stream: Stream, erased: Set[str]) -> int:
    """Put the other copy's events where a repair left placeholders. Returns how many."""
    lost = {event.seq for event, _ in log.read(stream) if event.type == LOST}
    found = {
        event.seq: lines.placeholder(STUB, event.seq, event.id) if is_covered(event, erased) else line
        for event, line in (other.read(stream) if lost else ())
        if event.seq in lost and event.type != LOST
    }
    if found:
        log.replace(stream, found)
    return len(found)
