"""From two engines' matches to a first order of places. Evidence and the passage that it was cut from are one place."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec import Struct

from hardwon.archive.passages import call_id, passages_near
from hardwon.search.engines import Matches
from hardwon.search.fusion import FUSIONS
from hardwon.search.route import Route
from hardwon.store.records import Records
from hardwon.text.plain import one_line
from hardwon.types.indexed import Indexed
from hardwon.types.nodes import Node

WHOLE = 0.35
"""The share of a score that comes from the best matches in the whole transcript or document."""
VOUCHED_FOR, CURATED, LITERAL, IN_PERIOD = 1.8, 1.3, 1.5, 3.0
"""Factors for what a person wrote down or pinned, a model's point, a quoted text, and the dates asked for."""
TAKEN_BACK = 0.6
"""The factor for a turn that the person rewound."""


class Place(Struct):
    entry: Indexed
    """The best evidence that matched in the passage, or else what matched."""
    passage: Indexed | None = None
    """The archive's passage around it."""
    members: list[str] = []
    """Every node that matched here."""
    lexical: float = 0.0
    semantic: float = 0.0
    whole: tuple[float, float] = (0.0, 0.0)
    """Each engine's best score in its transcript or document."""
    fused: float = 0.0
    score: float = 0.0
    """`fused`, until its sentences have been read."""
    replaces: bool = False
    """`entry` stands here in the place of a statement that it replaced."""


def ranked(records: Records, matches: Matches, route: Route, fusion: str, most: int) -> list[Place]:
    """The `most` best matches are looked up. The rest score next to nothing."""
    scale = FUSIONS[fusion]
    lexical, semantic = scale(matches.lexical or [], matches.depth), scale(matches.semantic or [], matches.depth)
    # An engine that ran alone speaks for both.
    lexical, semantic = (
        semantic if matches.lexical is None else lexical,
        lexical if matches.semantic is None else semantic,
    )
    if matches.is_behind:  # what waits for its vector must not lose for want of one
        semantic = lexical | semantic
    share = 0.5 if fusion == "rrf" else route.plan.lexical
    blended = dict.fromkeys(semantic, 0.0) | {id_: share * score for id_, score in lexical.items()}
    for id_, score in semantic.items():
        blended[id_] += (1 - share) * score
    best = sorted(sorted(blended), key=blended.__getitem__, reverse=True)[:most]
    places = _places(records, best, lexical, semantic)
    wholes = _wholes(places)
    for place in places:
        node = place.entry.node
        place.whole = words, meaning = wholes[place.entry.group or node.id]
        own, whole = share * place.lexical + (1 - share) * place.semantic, share * words + (1 - share) * meaning
        factor = (
            standing_of(node) * factor_of(place, route) * (route.plan.calls if node.kind in ("call", "case") else 1)
        )
        place.score = place.fused = round(((1 - WHOLE) * own + WHOLE * whole) * factor, 6)
    return in_order(places)


def in_order(places: Iterable[Place]) -> list[Place]:
    return sorted(places, key=lambda place: (-place.score, place.entry.node.id))


def standing_of(node: Node) -> float:
    """The factor for who stands behind it."""
    if node.details.get("pinned") or (node.kind == "note" and node.details["role"] != "agent"):
        return VOUCHED_FOR
    return CURATED if node.kind in ("point", "command", "note") else 1.0


def factor_of(place: Place, route: Route) -> float:
    """The factor for holding the query's quoted text, for lying in its period, and for having been rewound."""
    node = place.entry.node
    factor = TAKEN_BACK if "taken_back" in (place.passage or place.entry).node.details else 1.0
    if route.literals:
        text = one_line((place.passage or place.entry).node.text).casefold()
        factor *= LITERAL if any(literal.casefold() in text for literal in route.literals) else 1.0
    if route.period and node.level != "R" and route.period.since <= node.time < route.period.until:
        factor *= IN_PERIOD
    return factor


def _places(
    records: Records, best: Sequence[str], lexical: Mapping[str, float], semantic: Mapping[str, float]
) -> list[Place]:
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
        node, passage = entry.node, entry if entry.node.kind == "passage" else None
        if id_ in near:
            passage = _around(entry, map(passages.get, near[id_]))
        key = passage.node.id if passage else call_id(node.details["turn"]) if node.kind == "case" else id_
        if place := places.get(key):
            place.members.append(id_)
            place.lexical = max(place.lexical, lexical.get(id_, 0.0))
            place.semantic = max(place.semantic, semantic.get(id_, 0.0))
        else:
            places[key] = Place(entry, passage, [id_], lexical.get(id_, 0.0), semantic.get(id_, 0.0))
    return list(places.values())


def _around(evidence: Indexed, passages: Iterable[Indexed | None]) -> Indexed | None:
    """None where the archive is not shared, as with a teammate's evidence."""
    for passage in filter(None, passages):
        if passage.node.details["start"] <= evidence.node.details["start"] < passage.node.details["end"]:
            return passage
    return None


def _wholes(places: Iterable[Place]) -> dict[str, tuple[float, float]]:
    best: dict[str, tuple[float, float]] = {}
    for place in places:
        lexical, semantic = best.get(group := place.entry.group or place.entry.node.id, (0.0, 0.0))
        best[group] = max(lexical, place.lexical), max(semantic, place.semantic)
    return best
