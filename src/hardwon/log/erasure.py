"""Erasure: which events an `erase` covers, and turning them into stubs."""

from collections.abc import Iterator, Set

import msgspec

from hardwon.log import lines
from hardwon.log.events import EraseData
from hardwon.log.lines import ERASE, STUB, Envelope
from hardwon.log.strays import scrub
from hardwon.log.streams import Log, Stream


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


def covered_events(log: Log, erased: Set[str]) -> Iterator[tuple[Stream, Envelope]]:
    """Every line that still holds one of these records or names one as a source, old revisions too."""
    for stream in log.streams() if erased else ():
        yield from ((stream, event) for event in log.naming(stream, erased) if is_covered(event, erased))


def with_derived(log: Log, erased: Set[str]) -> set[str]:
    """`erased`, and the ids of all events that derive from those records, however indirectly."""
    covered, new = set(erased), set(erased)
    while new := {event.id for _, event in covered_events(log, new)} - covered:
        covered |= new
    return covered


def stub_out(log: Log, erased: Set[str]) -> int:
    """Replace every covered event by a stub, in any writer's stream. Returns how many."""
    stubs: dict[Stream, dict[int, bytes]] = {stream: {} for stream in log.streams() if erased}
    for stream, event in covered_events(log, with_derived(log, erased)):
        stubs[stream][event.seq] = lines.placeholder(STUB, event.seq, event.id)
    for stream, changes in stubs.items():
        log.replace(stream, changes)
    scrub(log, erased)
    return sum(map(len, stubs.values()))
