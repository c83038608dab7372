"""From two engines' matches to one order of places. Evidence and the passage that it was cut from are one place."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from msgspec import Struct

from hardwon.projections.folds.archive import call_id, passages_near
from hardwon.projections.records import Records
from hardwon.recall.search.engines import Matches
from hardwon.recall.search.fusion import FUSIONS
from hardwon.recall.search.route import Route
from hardwon.text import one_line
from hardwon.types.entries import Entry

NEIGHBOUR = 0.2
"""The share of a score that comes from the better of the passages before and after."""
WHOLE = 0.2
"""The share that comes from the best matches in the whole transcript or document."""
EVIDENCE, VOUCHED_FOR, LITERAL, IN_PERIOD = 1.15, 1.6, 1.5, 2.0
"""Factors for what the gate kept, what a person wrote down or pinned, a quoted text, and the dates asked for."""


class Place(Struct):
    entry: Entry
    """What the hit is: the best evidence in the passage, if any matched."""
    passage: Entry | None = None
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
    places = _places(records, lexical, semantic)
    own = {key: (place.lexical + place.semantic) * _factor(place, route) for key, place in places.items()}
    wholes = _wholes(places.values())
    for key, place in places.items():
        details = place.passage.node.details if place.passage else {}
        beside = max(own.get(details.get(side, ""), 0.0) for side in ("previous", "next")) if details else own[key]
        whole = wholes.get(place.entry.group, place.lexical + place.semantic) * _factor(place, route)
        place.score = round((1 - NEIGHBOUR - WHOLE) * own[key] + NEIGHBOUR * beside + WHOLE * whole, 6)
    return sorted(places.values(), key=lambda place: (-place.score, place.entry.node.id))


def _places(records: Records, lexical: Mapping[str, float], semantic: Mapping[str, float]) -> dict[str, Place]:
    entries = records.entries({*lexical, *semantic})
    near = {
        id_: passages_near(entry.node.details["turn"], entry.node.details["start"])
        for id_, entry in entries.items()
        if entry.node.kind == "evidence"
    }
    passages = entries | records.entries({id_ for ids in near.values() for id_ in ids} - entries.keys())
    places: dict[str, Place] = {}
    for id_ in sorted(
        entries, key=lambda i: (entries[i].node.level == "T", -lexical.get(i, 0) - semantic.get(i, 0), i)
    ):
        entry = entries[id_]
        node = entry.node
        passage = entry if node.kind == "passage" else _around(entry, map(passages.get, near.get(id_, ())))
        key = passage.node.id if passage else call_id(node.details["turn"]) if node.kind == "case" else id_
        place = places.setdefault(key, Place(entry, passage))
        place.members.append(id_)
        place.lexical = max(place.lexical, lexical.get(id_, 0.0))
        place.semantic = max(place.semantic, semantic.get(id_, 0.0))
    return places


def _around(evidence: Entry, passages: Iterable[Entry | None]) -> Entry | None:
    """None where the archive is not shared, as with a teammate's evidence."""
    for passage in filter(None, passages):
        if passage.node.details["start"] <= evidence.node.details["start"] < passage.node.details["end"]:
            return passage
    return None


def _wholes(places: Iterable[Place]) -> dict[str, float]:
    """For each transcript or document, its best score of each engine."""
    groups: dict[str, list[Place]] = defaultdict(list)
    for place in places:
        if place.entry.group:
            groups[place.entry.group].append(place)
    return {group: max(p.lexical for p in found) + max(p.semantic for p in found) for group, found in groups.items()}


def _factor(place: Place, route: Route) -> float:
    node = place.entry.node
    factor = {"call": route.plan.calls, "case": route.plan.calls, "evidence": EVIDENCE}.get(node.kind, 1.0)
    if node.kind == "note" or node.details.get("pinned"):
        factor = EVIDENCE if node.details.get("role") == "agent" and not node.details.get("pinned") else VOUCHED_FOR
    if route.literals:
        text = one_line((place.passage or place.entry).node.text).casefold()
        factor *= LITERAL if any(literal.casefold() in text for literal in route.literals) else 1.0
    if route.period and node.level != "R" and route.period.since <= node.time < route.period.until:
        factor *= IN_PERIOD
    return factor
