"""From places in order to what is shown: nothing twice, and nothing outdated above what replaced it."""

from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from hardwon.ids import brief_id, memory_id
from hardwon.search.ranking import Place
from hardwon.search.surroundings import LONGEST_HIT, surroundings
from hardwon.store.records import Records
from hardwon.text.plain import clip, one_line
from hardwon.text.tokens import tokens
from hardwon.types.indexed import Facets, Filter, Indexed


class Candidate(Struct):
    place: Place
    entry: Indexed
    text: str
    score: float
    relevance: float = 0.0


def candidates(records: Records, places: Sequence[Place], only: Filter) -> Iterator[Candidate]:
    scores = {place.passage.node.id: place.score for place in places if place.passage}
    shown: set[str] = set()
    for place in current_first(records, places, only):
        node = place.entry.node
        entry = place.entry if _wants(only, node.level) else _digest(records, place.entry, only)
        if entry is None and place.passage and _wants(only, "T"):
            entry = place.passage
        if entry is None:
            continue
        passage = place.passage if entry.node.level in ("L0", "T") else None
        # The same words in another conversation are the same answer; in another page, they are another source.
        marks = {entry.node.id, (passage or entry).node.id, one_line(entry.node.text) + _page(entry)}
        if not shown.isdisjoint(marks):
            continue
        text = entry.node.text
        if passage and _wants(only, "T"):
            around = surroundings(records, passage, scores, shown)
            # Evidence that runs on into a passage for which there is no room stands alone.
            if entry is passage or one_line(text.rsplit("\n", 1)[-1]) in one_line(around.text):
                text, marks = around.text, marks | {*around.passages}
        elif entry.node.level in ("L1", "L2"):
            text = _lines_near(text, node.text)
        shown |= marks
        yield Candidate(place, entry, clip(text, LONGEST_HIT), place.score)


def current_first(records: Records, places: Sequence[Place], only: Filter) -> Iterator[Place]:
    """A statement that was replaced gives its rank to what replaced it, even if that did not match, and follows it."""
    by_member = {member: place for place in places for member in place.members}
    for place in places:
        chain = [place.entry]
        while (later := chain[-1].node.details.get("superseded_by")) and len(chain) < 20:
            if not (entry := records.entries([later]).get(later)):
                break
            chain.append(entry)
        latest = chain[-1]
        if len(chain) > 1 and searched(only).allows(Facets.of(latest.node)) and only.allows_time(latest.node.time):
            own = by_member.get(latest.node.id)
            yield replace(place, entry=latest, passage=own.passage if own else None)
        yield place


def searched(only: Filter) -> Filter:
    """L1 and L2 change too often to be indexed. They are found through the evidence that they cite."""
    return replace(only, level=only.level | {"L0"}) if only.level and only.level & {"L1", "L2"} else only


def _wants(only: Filter, level: str) -> bool:
    return only.level is None or level in only.level


def _page(entry: Indexed) -> str:
    return entry.group if entry.node.level == "R" else entry.node.project


def _digest(records: Records, evidence: Indexed, only: Filter) -> Indexed | None:
    """The memory that cites this evidence, or else the brief that cites that memory."""
    node = evidence.node
    ids = memory_id(node.project, node.standing), brief_id(node.project)
    memory, brief = map(records.entries(ids).get, ids)
    if not (memory and node.id in memory.node.parents):
        return None
    if _wants(only, "L1"):
        return memory
    return brief if brief and _wants(only, "L2") and memory.node.id in brief.node.parents else None


def _lines_near(text: str, evidence: str) -> str:
    """The line that is most like the evidence, and as many around it as fit."""
    lines, words = text.splitlines(), set(tokens(evidence))
    start = max(range(len(lines)), key=lambda n: len(words.intersection(tokens(lines[n]))))
    end = start + 1
    while end < len(lines) and len("\n".join(lines[start : end + 1])) <= LONGEST_HIT:
        end += 1
    while start and len("\n".join(lines[start - 1 : end])) <= LONGEST_HIT:
        start -= 1
    return "\n".join(lines[start:end])
