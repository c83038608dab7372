"""A node with the evidence behind it, and the turns around its source."""

from msgspec import Struct
from msgspec.structs import replace

from hardwon.archive.events import TURN
from hardwon.archive.passages import call_text, in_order
from hardwon.archive.titles import conversation_labels
from hardwon.store.events import TRANSCRIPT
from hardwon.store.nodes import find_node
from hardwon.store.records import Records
from hardwon.store.store import Store, healing
from hardwon.types.nodes import Node


class ShownTurn(Struct, frozen=True):
    role: str
    text: str
    time: str
    line: int
    is_source: bool


class Provenance(Struct, frozen=True):
    node: Node
    chain: list[Node]
    """Its parents, then theirs."""
    around: list[ShownTurn]
    label: str = ""
    """Its conversation's name in agent-manager."""


@healing
def show(store: Store, node_id: str, around: int = 0) -> Provenance:
    node, records = find_node(store, node_id), store.records
    chain: list[Node] = []
    parents = node.parents
    for _ in ("L1", "L0"):
        found = records.nodes_with(parents)
        chain += found
        parents = [parent for each in found for parent in each.parents]
    name = records.projects().name(node.project)
    group = records.entries([node.id])[node.id].group
    turns = _turns_around(records, node, group, around) if around else []
    labels = conversation_labels(records)
    label = "".join(labels.get(e.data.conversation, "") for e in records.events(TRANSCRIPT, about=group))
    return Provenance(replace(node, project=name), [replace(each, project=name) for each in chain], turns, label)


def _turns_around(records: Records, node: Node, group: str, count: int) -> list[ShownTurn]:
    turns = in_order(records.events(TURN, project=node.project, about=group)) if node.source else []
    own = (n for n, t in enumerate(turns) if t.id == node.details.get("turn", t.id) and t.data.line >= node.source.line)  # type: ignore[union-attr]
    if (at := next(own, None)) is None:
        return []
    return [
        ShownTurn(turn.data.role, call_text(turn.data), turn.time, turn.data.line, turn is turns[at])
        for turn in turns[max(at - count, 0) : at + count + 1]
    ]
