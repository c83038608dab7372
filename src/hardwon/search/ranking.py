"""From two engines' matches to one order of places. Evidence and the passage that it was cut from are one place."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec import Struct

from hardwon.archive.passages import call_id, passages_near
from hardwon.search.engines import Matches
from hardwon.search.fusion import FUSIONS
from hardwon.search.route import Route
from hardwon.store.records import Records
from hardwon.text.plain import one_line
from hardwon.types.indexed import Indexed

KEPT = 1.5
"""Of the two engines' matches, so many times the depth of one are read. The rest score next to nothing."""
NEIGHBOUR = 0.15
"""The share of a score that comes from the better of the passages before and after."""
WHOLE = 0.35
"""The share that comes from the best matches in the whole transcript or document."""
OPENING = 1.15
"""The factor for a turn's first passage: people and agents lead with the request or the conclusion."""
EVIDENCE, VOUCHED_FOR, LITERAL, IN_PERIOD = 1.3, 1.8, 1.5, 2.0
"""Factors for what the gate kept, what a person wrote down or pinned, a quoted text, and the dates asked for."""


class Place(Struct):
    entry: Indexed
    """What the hit is: the best evidence in the passage, if any matched."""
    passage: Indexed | None = None
    """The archive's passage around it."""
    members: list[str] = []
    """Every node that matched here."""
    lexical: float = 0.0
    semantic: float = 0.0
    score: float = 0.0


def ranked(records: Records, matches: Matches, route: Route, fusion: str) -> list[Place]:
    scale = FUSIONS[fusion]
    lexical, semantic = scale(matches.lexical or [], matches.depth), scale(matches.semantic or [], matches.depth)
    weight = 1.0 if matches.semantic is None else 0.0 if matches.lexical is None else route.plan.lexical
    if fusion == "rrf" and 0 < weight < 1:
        weight = 0.5
    lexical = {id_: weight * score for id_, score in lexical.items()}
    semantic = {id_: (1 - weight) * score for id_, score in semantic.items()}
    blended = {id_: lexical.get(id_, 0.0) + semantic.get(id_, 0.0) for id_ in (*lexical, *semantic)}
    best = sorted(sorted(blended), key=blended.__getitem__, reverse=True)[: int(KEPT * matches.depth)]
    places = _places(records, best, lexical, semantic)
    factors = {key: _factor(place, route) for key, place in places.items()}
    own = {key: (place.lexical + place.semantic) * factors[key] for key, place in places.items()}
    wholes = _wholes(places.values())
    for key, place in places.items():
        beside = own[key]
        if place.passage:
            details = place.passage.node.details
            beside = max(own.get(details["previous"], 0.0), own.get(details["next"], 0.0))
        whole = wholes[place.entry.group] * factors[key] if place.entry.group else own[key]
        place.score = round((1 - NEIGHBOUR - WHOLE) * own[key] + NEIGHBOUR * beside + WHOLE * whole, 6)
        if place.passage and _is_bystander(place, blended[place.entry.node.id]):
            place.entry = place.passage
    return sorted(places.values(), key=lambda place: (-place.score, place.entry.node.id))


def _places(
    records: Records, best: Sequence[str], lexical: Mapping[str, float], semantic: Mapping[str, float]
) -> dict[str, Place]:
    entries = records.entries(best)
    near = {
        id_: passages_near(entry.node.details["turn"], entry.node.details["start"])
        for id_, entry in entries.items()
        if entry.node.kind == "evidence"
    }
    passages = entries | records.entries({id_ for ids in near.values() for id_ in ids} - entries.keys())
    places: dict[str, Place] = {}
    for id_ in sorted(filter(entries.__contains__, best), key=lambda id_: entries[id_].node.level == "T"):
        entry = entries[id_]
        node = entry.node
        passage = entry if node.kind == "passage" else _around(entry, map(passages.get, near.get(id_, ())))
        key = passage.node.id if passage else call_id(node.details["turn"]) if node.kind == "case" else id_
        place = places.setdefault(key, Place(entry, passage))
        place.members.append(id_)
        place.lexical = max(place.lexical, lexical.get(id_, 0.0))
        place.semantic = max(place.semantic, semantic.get(id_, 0.0))
    return places


def _around(evidence: Indexed, passages: Iterable[Indexed | None]) -> Indexed | None:
    """None where the archive is not shared, as with a teammate's evidence."""
    for passage in filter(None, passages):
        if passage.node.details["start"] <= evidence.node.details["start"] < passage.node.details["end"]:
            return passage
    return None


def _wholes(places: Iterable[Place]) -> dict[str, float]:
    """For each transcript or document, its best score of each engine."""
    best: dict[str, tuple[float, float]] = {}
    for place in places:
        lexical, semantic = best.get(place.entry.group, (0.0, 0.0))
        best[place.entry.group] = max(lexical, place.lexical), max(semantic, place.semantic)
    return {group: lexical + semantic for group, (lexical, semantic) in best.items()}


def _is_bystander(place: Place, own: float) -> bool:
    """Evidence that stands in a matching passage, and itself has little to do with the query."""
    details = place.entry.node.details
    is_marked = details.get("pinned") or details.get("superseded_by")
    matched = place.passage is not None and place.passage.node.id in place.members
    return not is_marked and matched and own < (place.lexical + place.semantic) / 3


def _factor(place: Place, route: Route) -> float:
    node = place.entry.node
    if node.details.get("pinned") or (node.kind == "note" and node.details["role"] != "agent"):
        factor = VOUCHED_FOR
    elif node.kind in ("call", "case"):
        factor = route.plan.calls
    else:
        factor = EVIDENCE if node.level == "L0" else 1.0
    if place.passage and place.passage.node.details["start"] == 0:
        factor *= OPENING
    if route.literals:
        text = one_line((place.passage or place.entry).node.text).casefold()
        factor *= LITERAL if any(literal.casefold() in text for literal in route.literals) else 1.0
    if route.period and node.level != "R" and route.period.since <= node.time < route.period.until:
        factor *= IN_PERIOD
    return factor
