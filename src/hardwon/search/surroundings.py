"""A passage with as much of the conversation around it as a hit has room for."""

from collections.abc import Collection, Mapping

from msgspec import Struct

from hardwon.search.kept import Kept, is_replaced
from hardwon.search.ranking import Place
from hardwon.store.records import Records
from hardwon.text.plain import clip
from hardwon.types.indexed import Indexed
from hardwon.types.nodes import Node

LONGEST_HIT = 1500
SHORTEST_CUT = 160
MOST_PASSAGES = 7
_JOINT = len("\n\nrelayed: ")


class Surroundings(Struct, frozen=True):
    text: str
    passages: tuple[str, ...]
    """The ids of those that it holds in full."""


def surroundings(
    records: Records, passage: Indexed, matched: Mapping[str, Place], shown: Collection[str], kept: Kept
) -> Surroundings:
    """It grows towards the neighbour with the better score, and never into a passage that is `shown` already."""

    def score(id_: str) -> float:
        return matched[id_].score if id_ in matched else 0.0

    def holds_replaced(node: Node) -> bool:
        """As mere context, a rule that was replaced since would be shown without its warning."""
        return any(map(is_replaced, kept.within(node)))

    taken: dict[str, list[tuple[Node, str]]] = {"previous": [], "next": []}
    edges = {side: passage.node.details[side] for side in taken}
    whole, room = [passage.node.id], LONGEST_HIT - len(passage.node.text) - _JOINT
    too_long: list[tuple[str, Node]] = []
    while edges and len(whole) < MOST_PASSAGES:
        # Among equals, keep the passage in the middle. What follows comes first: it is the answer, or the outcome.
        side = max(edges, key=lambda side: (score(edges[side]), -len(taken[side]), side == "next"))
        id_ = edges.pop(side)
        if not id_ or id_ in shown:
            continue
        if not (entry := matched[id_].passage if id_ in matched else records.entries([id_]).get(id_)):
            continue
        if len(entry.node.text) + _JOINT > room:
            too_long.append((side, entry.node))
        elif not holds_replaced(entry.node):
            taken[side].append((entry.node, entry.node.text))
            whole.append(id_)
            room -= len(entry.node.text) + _JOINT
            edges[side] = entry.node.details[side]
    if too_long and room - _JOINT >= SHORTEST_CUT and not holds_replaced(too_long[0][1]):
        side, node = too_long[0]
        step = 1 if side == "next" else -1  # of what came before, keep the end
        taken[side].append((node, clip(node.text[::step], room - _JOINT)[::step]))
    parts = [*reversed(taken["previous"]), (passage.node, passage.node.text), *taken["next"]]
    return Surroundings(_joined(parts), tuple(whole))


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
