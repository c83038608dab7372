"""A passage with as much of the conversation around it as a hit has room for."""

from collections.abc import Collection, Mapping

from msgspec import Struct

from hardwon.projections.records import Records, decoder
from hardwon.text import clip
from hardwon.types.entries import Entry
from hardwon.types.nodes import Node

LONGEST_HIT = 1500
SHORTEST_CUT = 160
MOST_PASSAGES = 7
_JOINT = len("\n\nrelayed: ")


class Surroundings(Struct, frozen=True):
    text: str
    passages: tuple[str, ...]
    """The ids of those that it holds in full."""


def surroundings(records: Records, passage: Entry, scores: Mapping[str, float], shown: Collection[str]) -> Surroundings:
    """It grows towards the neighbour with the better score, and never into a passage that is `shown` already."""
    run = [passage.node]
    room = LONGEST_HIT - len(passage.node.text) - _JOINT
    beside = {side: _neighbour(records, passage.node, side, shown) for side in ("previous", "next")}
    while len(run) < MOST_PASSAGES:
        fitting = {side: node for side, node in beside.items() if node and len(node.text) + _JOINT <= room}
        if not fitting:
            break
        # Among equals, keep the passage in the middle. What follows comes first: it is the answer, or the outcome.
        side = max(
            fitting, key=lambda s: (scores.get(fitting[s].id, 0.0), (s == "next") == _is_late(passage.node, run))
        )
        run.insert(len(run) if side == "next" else 0, fitting[side])
        room -= len(fitting[side].text) + _JOINT
        beside[side] = _neighbour(records, fitting[side], side, shown)
    parts = [(node, node.text) for node in run]
    cuts = [side for side in ("next", "previous") if beside[side]] if len(run) < MOST_PASSAGES else []
    cuts.sort(key=lambda side: -scores.get(run[-1 if side == "next" else 0].details[side], 0.0))
    if cuts and room - _JOINT >= SHORTEST_CUT and (node := beside[cuts[0]]):
        if cuts[0] == "next":
            parts.append((node, clip(node.text, room - _JOINT)))
        else:
            parts.insert(0, (node, clip(node.text[::-1], room - _JOINT)[::-1]))
    return Surroundings(_joined(parts), tuple(node.id for node in run))


def _is_late(passage: Node, run: list[Node]) -> bool:
    return 2 * run.index(passage) >= len(run) - 1


def _neighbour(records: Records, node: Node, side: str, shown: Collection[str]) -> Node | None:
    id_ = node.details.get(side)
    entry = records.entries([id_]).get(id_) if id_ and id_ not in shown else None
    return entry.node if entry and not _holds_replaced(records, entry.node) else None


def _holds_replaced(records: Records, passage: Node) -> bool:
    """As mere context, a rule that was replaced since would be shown without its warning."""
    clause, values = records.where(kind="evidence", project=passage.project, level="L0", time=passage.time)
    rows = records.db.execute(f"SELECT entry FROM nodes{clause} AND entry LIKE ?", [*values, '%"superseded_by"%'])
    own = passage.details
    return any(
        "superseded_by" in found and found["turn"] == own["turn"] and own["start"] <= found["start"] < own["end"]
        for found in (decoder(Entry).decode(text).node.details for (text,) in rows)
    )


def _joined(parts: list[tuple[Node, str]]) -> str:
    """Who speaks is named only where several do."""
    several = len({node.details["role"] for node, _ in parts}) > 1
    text, before = "", None
    for node, part in parts:
        if before is None or before.details["turn"] != node.details["turn"]:
            is_new = several and (before is None or before.details["role"] != node.details["role"])
            text += "\n\n" + (f"{node.details['role']}: " if is_new else "")
        else:
            # The passages of a turn were cut at white space, of which a single character is most often a space.
            gap = before.details["end"] - before.details["start"] - len(before.text)
            text += "\n\n" if gap > 1 else "\n"
        text, before = text + part, node
    return text.lstrip()
