"""Why the gate kept a sentence, or kept nothing of a passage."""

from msgspec import Struct

from hardwon.archive.events import TurnData
from hardwon.errors import HardwonError
from hardwon.gate.events import DECISION
from hardwon.store.nodes import find_node, presented
from hardwon.store.store import Store, healing
from hardwon.types.nodes import Node, Source


class Reason(Struct, frozen=True):
    """One decision of a gate."""

    text: str
    gate: str
    reason: str
    accepted: bool
    evidence: list[Node]


class Why(Struct, frozen=True):
    source: Source | None
    role: str
    decisions: list[Reason]


@healing
def why(store: Store, node_id: str) -> Why:
    node, records = find_node(store, node_id), store.records
    turn = records.event(node.details.get("turn", ""), TurnData)
    if turn is None or turn.data.call:
        cause = "its archive is not in this store" if node.kind == "evidence" else f"it is a {node.kind}"
        raise HardwonError(f"No gate decision is known for {node.id[:8]}: {cause}. Try `mem show`.")
    start, end, reasons = node.details["start"], node.details["end"], []
    for event in records.events(DECISION, about=turn.id):
        if (made := event.data).start < end and start < made.end:
            kept = [presented(records, each) for each in records.nodes_with(made.evidence)]
            kept.sort(key=lambda each: each.details["start"])
            reasons.append(
                Reason(turn.data.text[made.start : made.end], made.gate, made.reason, bool(made.evidence), kept)
            )
    return Why(node.source, turn.data.role, reasons)
