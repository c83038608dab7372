"""What the person kept, edited or dropped, as examples for the default gate."""

from hardwon.archive.chunker import Chunker
from hardwon.archive.chunks import archived_turns
from hardwon.gate.events import CORRECTION, DROP, EVIDENCE, PIN, EvidenceData
from hardwon.store.store import Store
from hardwon.training.fit import Example


def verdict_examples(store: Store, hold_out: str | None = None) -> list[Example]:
    """An edited line was worth a line. A verdict that was taken back is none."""
    records = store.records
    held = records.projects().find(hold_out) if hold_out else None
    kept = {event.about: event.data.pinned for event in records.events(PIN)}
    kept |= {event.about: True for event in records.events(CORRECTION)}
    dropped = {event.about: event.data.dropped for event in records.events(DROP)}
    judged = [records.event(id_, EvidenceData) for id_ in sorted(kept | dropped) if kept.get(id_) or dropped.get(id_)]
    evidence = [event for event in judged if event and event.type == EVIDENCE.name and event.project != held]
    chunks = {}
    for transcript in {event.about for event in evidence}:
        chunker = Chunker()
        closed = [chunk for turn in archived_turns(records, transcript) for chunk in chunker.feed(turn)]
        chunks |= {chunk.id: chunk for chunk in closed + chunker.flush()}
    examples = []
    for event in evidence:
        if chunk := chunks.get(event.data.chunk):  # a colleague's evidence comes without its conversation
            span = ((event.data.start, event.data.end),)
            examples.append(Example(chunk, drop=span) if dropped.get(event.id) else Example(chunk, keep=span))
    return examples
