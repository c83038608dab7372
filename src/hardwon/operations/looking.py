"""Looking at what is stored: a node and its chain, the gate's reasons, the brief, recent conversations."""

from msgspec import Struct
from msgspec.structs import replace

from hardwon.agents.transcripts.resuming import resume_command
from hardwon.errors import HardwonError
from hardwon.ids import brief_id
from hardwon.projections.folds.archive import call_text, in_order
from hardwon.projections.folds.labels import conversation_labels
from hardwon.store.filing import project_key
from hardwon.store.nodes import find_node, presented
from hardwon.store.records import Records
from hardwon.store.store import Store, healing
from hardwon.text.plain import clip, one_line
from hardwon.types.answers import Brief
from hardwon.types.logged import DecisionData, TurnData
from hardwon.types.nodes import Node, Source
from hardwon.types.turns import Transcript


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


class Conversation(Struct, frozen=True):
    project: str
    agent: str
    time: str
    asked: str
    """The user's last message."""
    answered: str
    """The agent's last."""
    path: str
    folder: str
    resume: str
    label: str = ""
    """Its name in agent-manager."""


@healing
def brief(store: Store, project: str | None = None) -> Brief:
    key, records = project_key(store, project), store.records
    node = records.node(brief_id(key))
    return Brief(records.projects().name(key), node.text if node else "", node.parents if node else ())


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
    label = "".join(labels.get(e.data.conversation, "") for e in records.events("transcript", Transcript, about=group))
    return Provenance(replace(node, project=name), [replace(each, project=name) for each in chain], turns, label)


@healing
def why(store: Store, node_id: str) -> Why:
    node, records = find_node(store, node_id), store.records
    turn = records.event(node.details.get("turn", ""), TurnData)
    if turn is None or turn.data.call:
        cause = "its archive is not in this store" if node.kind == "evidence" else f"it is a {node.kind}"
        raise HardwonError(f"No gate decision is known for {node.id[:8]}: {cause}. Try `mem show`.")
    start, end, reasons = node.details["start"], node.details["end"], []
    for event in records.events("decision", DecisionData, about=turn.id):
        if (made := event.data).start < end and start < made.end:
            kept = [presented(records, each) for each in records.nodes_with(made.evidence)]
            kept.sort(key=lambda each: each.details["start"])
            reasons.append(
                Reason(turn.data.text[made.start : made.end], made.gate, made.reason, bool(made.evidence), kept)
            )
    return Why(node.source, turn.data.role, reasons)


@healing
def recent(store: Store, project: str | None = None, limit: int = 5) -> list[Conversation]:
    records = store.records
    projects = records.projects()
    clause, values = records.where(type="turn", project=projects.find(project) if project else None)
    latest = dict(records.db.execute(f"SELECT about, max(time) FROM events{clause} GROUP BY about", values))
    transcripts = [event for event in records.events("transcript", Transcript, about=latest) if not event.data.subagent]
    found, labels = [], conversation_labels(records)
    for event in sorted(transcripts, key=lambda event: (latest[event.about], event.id), reverse=True)[:limit]:
        turns = in_order(records.events("turn", TurnData, about=event.about))
        last = {turn.data.role: clip(one_line(turn.data.text), 300) for turn in turns if not turn.data.call}
        asked, answered, seen = last.get("user") or last.get("relayed", ""), last.get("agent", ""), event.data
        name, time = projects.name(event.project), latest[event.about]
        found.append(
            Conversation(
                name,
                seen.agent,
                time,
                asked,
                answered,
                seen.path,
                seen.place.folder,
                resume_command(seen),
                labels.get(seen.conversation, ""),
            )
        )
    return found


def _turns_around(records: Records, node: Node, group: str, count: int) -> list[ShownTurn]:
    turns = in_order(records.events("turn", TurnData, project=node.project, about=group)) if node.source else []
    own = (n for n, t in enumerate(turns) if t.id == node.details.get("turn", t.id) and t.data.line >= node.source.line)  # type: ignore[union-attr]
    if (at := next(own, None)) is None:
        return []
    return [
        ShownTurn(turn.data.role, call_text(turn.data), turn.time, turn.data.line, turn is turns[at])
        for turn in turns[max(at - count, 0) : at + count + 1]
    ]
