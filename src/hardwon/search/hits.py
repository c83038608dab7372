"""From places in order to what is shown: nothing twice, and nothing outdated above what replaced it."""

from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from hardwon.ids import brief_id, memory_id
from hardwon.search.kept import is_replaced
from hardwon.search.quotes import LONGEST_QUOTE, joined, quoted_lines, sequel
from hardwon.search.ranking import Place
from hardwon.search.sentence_scores import Line, Reading, Text
from hardwon.search.surroundings import LONGEST_HIT, surroundings
from hardwon.store.records import Records
from hardwon.text.plain import clip, one_line
from hardwon.text.tokens import tokens
from hardwon.types.indexed import Facets, Filter, Indexed

OWN_HIT = 0.25
"""A passage that surrounds another hit is also a hit itself, if it has this share of that one's score."""


class Candidate(Struct):
    place: Place
    entry: Indexed
    text: str
    quote: str
    evidence: str
    """The id of the evidence that the quote comes from, if it does."""
    score: float
    relevance: float = 0.0


def candidates(records: Records, places: Sequence[Place], only: Filter, reading: Reading) -> Iterator[Candidate]:
    by_passage = {place.passage.node.id: place for place in places if place.passage}
    shown: set[str] = set()
    around_hits: dict[str, float] = {}
    for place in _current_first(records, places, only, reading):
        read = reading.text(place)
        lead = _lead(place, read)
        found = lead.evidence or read.entry
        entry = found if _wants(only, found.node.level) else _digest(records, found, only)
        if entry is None and place.passage and _wants(only, "T"):
            entry = place.passage
        if entry is None:
            continue
        lines = quoted_lines([line for line in read.lines if not _is_outdated(line, lead)], lead)
        text, quote = entry.node.text, joined(read.entry.node.text, lines, reading.asked)
        # The same words in another conversation are the same answer; in another page, they are another source.
        marks = {entry.node.id, one_line(text if entry.node.level == "R" else quote) + _page(entry)}
        if not shown.isdisjoint(marks) or place.score < OWN_HIT * around_hits.get(read.entry.node.id, 0.0):
            continue
        if entry.node.kind in ("memory", "brief"):
            text, quote = _lines_near(text, found.node.text)
        elif entry.node.kind == "case":  # its sentences make no sense apart
            quote = clip(text, LONGEST_QUOTE)
        elif read.entry is place.passage:
            around = surroundings(records, read.entry, by_passage, around_hits, reading.kept)
            text = around.text
            quote += sequel(text, read.lines, lines, quote, reading.asked)
            around_hits |= dict.fromkeys(around.passages, place.score)
        shown |= marks
        evidence = next((line.evidence.node for line in (lead, *lines) if line.evidence), None)
        cited = evidence.id if evidence and evidence.level == "L0" else ""
        yield Candidate(place, entry, clip(text, LONGEST_HIT), quote, cited, place.score)


def searched(only: Filter) -> Filter:
    """Memories and briefs change too often to be indexed. They are found through the evidence that they cite."""
    return replace(only, level=only.level | {"L0"}) if only.level and only.level & {"L1", "L2"} else only


def _current_first(records: Records, places: Sequence[Place], only: Filter, reading: Reading) -> Iterator[Place]:
    """A statement that was replaced gives its rank to what replaced it, even if that did not match, and follows it."""
    by_member = {member: place for place in places for member in place.members}
    for place in places:
        read = reading.text(place)
        chain = [_lead(place, read).evidence or read.entry]
        while (later := chain[-1].node.details.get("superseded_by")) and len(chain) < 20:
            if not (entry := records.entries([later]).get(later)):
                break
            chain.append(entry)
        latest = chain[-1]
        if len(chain) > 1 and searched(only).allows(Facets.of(latest.node)) and only.allows_time(latest.node.time):
            own = by_member.get(latest.node.id)
            yield replace(place, entry=latest, passage=own.passage if own else None, replaces=True)
        yield place


def _lead(place: Place, read: Text) -> Line:
    """The sentence most likely to answer. A replacement, and what matched though it was replaced, must be seen."""
    must_show = place.replaces or is_replaced(place.entry)
    own = [line for line in read.lines if must_show and line.evidence and line.evidence.node.id == place.entry.node.id]
    return max(own or read.lines, key=lambda line: line.odds)


def _is_outdated(line: Line, lead: Line) -> bool:
    return line.evidence is not None and line.evidence is not lead.evidence and is_replaced(line.evidence)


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


def _lines_near(text: str, evidence: str) -> tuple[str, str]:
    """As many lines as fit around the one that is most like the evidence, and that line."""
    lines, words = text.splitlines(), set(tokens(evidence))
    start = best = max(range(len(lines)), key=lambda n: len(words.intersection(tokens(lines[n]))))
    end = start + 1
    while end < len(lines) and len("\n".join(lines[start : end + 1])) <= LONGEST_HIT:
        end += 1
    while start and len("\n".join(lines[start - 1 : end])) <= LONGEST_HIT:
        start -= 1
    return "\n".join(lines[start:end]), clip(lines[best].removeprefix("- "), LONGEST_QUOTE)
