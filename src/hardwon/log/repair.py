"""The way forward from a damaged stream: every sound event stays, and a placeholder stands for each that is lost."""

import re
from pathlib import Path

from hardwon.errors import LogError
from hardwon.home import write_atomically
from hardwon.log import lines
from hardwon.log.lines import LOST, NewerEnvelope
from hardwon.log.streams import Log, Stream
from hardwon.types.events import new_id

_EVENT_START = re.compile(rb'(?=\{"v":\d+,"seq":)')


def damage(log: Log, stream: Stream) -> LogError | None:
    """The first fault in a stream. A newer envelope is no damage, and is raised."""
    try:
        for _ in log.read(stream):
            pass
    except NewerEnvelope:
        raise
    except LogError as error:
        return error
    return None


def repair(log: Log, stream: Stream, keep_in: Path) -> int:
    """Rewrite a stream, after saving its damaged lines under `keep_in`. Returns how many events are lost."""
    segments = log.segments(stream)
    sound: dict[int, bytes] = {}
    displaced: list[bytes] = []
    broken: list[bytes] = []
    trailing = 0
    for segment in segments:
        for line in filter(bytes.strip, segment.read_bytes().split(b"\n")):
            events = _sound_events(line)
            if [whole for _, whole in events] != [line.rstrip(b"\r") + b"\n"]:
                broken.append(line + b"\n")
            trailing = 0 if events else trailing + 1
            displaced += [whole for seq, whole in events if sound.setdefault(seq, whole) != whole]
    if broken:
        keep_in.mkdir(parents=True, exist_ok=True)
        write_atomically(keep_in / f"{'-'.join(stream)}-{new_id()[:6]}.txt", b"".join(broken))
    last = max(max(sound, default=0) + trailing, int(segments[-1].stem) - 1)
    lost = last - len(sound)
    sound |= {last + n: lines.renumber(line, last + n) for n, line in enumerate(displaced, 1)}
    starts = sorted({1, *(int(segment.stem) for segment in segments)})
    for start, beyond in zip(starts, [*starts[1:], last + len(displaced) + 1], strict=True):
        content = b"".join(sound.get(seq) or lines.placeholder(LOST, seq, new_id()) for seq in range(start, beyond))
        write_atomically(segments[0].with_stem(f"{start:012}"), content)
    return lost


def _sound_events(line: bytes) -> list[tuple[int, bytes]]:
    """A line holds two events if the damage took the line break between them."""
    for parts in ([line], [part[: part.rfind(b"}") + 1] for part in _EVENT_START.split(line)]):
        found = []
        for part in parts:
            try:
                found.append((lines.decode(part).seq, part.rstrip(b"\r") + b"\n"))
            except ValueError:
                continue
        if found:
            return found
    return []
