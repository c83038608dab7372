"""Erasure: which events an `erase` covers, and turning them into stubs."""

from collections.abc import Set

import msgspec

from hardwon.log import lines
from hardwon.log.events import EraseData
from hardwon.log.lines import ERASE, STUB, Envelope
from hardwon.log.streams import Log


def erased_by(event: Envelope) -> tuple[str, ...]:
    """The records that this event declares erased."""
    if event.type == STUB:
        return (event.id,)
    if event.type != ERASE:
        return ()
    try:
        return msgspec.json.decode(event.data, type=EraseData).records
    except msgspec.DecodeError:
        return ()


def is_covered(event: Envelope, erased: Set[str]) -> bool:
    """Whether it still holds something that must go. An `erase` is never erased."""
    return event.type not in (STUB, ERASE) and (event.id in erased or not erased.isdisjoint(event.sources))


def erased_records(log: Log) -> set[str]:
    return {record for stream in log.streams() for event, _ in log.read(stream) for record in erased_by(event)}


def with_derived(log: Log, erased: Set[str]) -> set[str]:
    """`erased`, and the ids of all events that derive from those records, however indirectly."""
    covered = set(erased)
    while covered:
        known = len(covered)
        for stream in log.streams():
            covered.update(event.id for event, _ in log.read(stream) if is_covered(event, covered))
        if len(covered) == known:
            break
    return covered


def stub_out(log: Log, erased: Set[str]) -> int:
    """Replace every covered event by a stub, in any writer's stream. Returns how many."""
    covered = with_derived(log, erased)

    def stub(event: Envelope) -> bytes | None:
        return lines.placeholder(STUB, event.seq, event.id) if is_covered(event, covered) else None

    return sum(log.replace(stream, stub) for stream in log.streams()) if covered else 0
