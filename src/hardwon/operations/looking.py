"""Looking at what is stored: a node and its chain, the gate's reasons, the brief, recent conversations."""

from msgspec import Struct

from hardwon.agents.transcripts.resuming import resume_command
from hardwon.archive.passages import in_order
from hardwon.archive.titles import conversation_labels
from hardwon.errors import HardwonError
from hardwon.ids import brief_id
from hardwon.store.filing import project_key
from hardwon.store.nodes import find_node, presented
from hardwon.store.store import Store, healing
from hardwon.text.plain import clip, one_line
from hardwon.types.answers import Brief
from hardwon.types.logged import DecisionData, TurnData
from hardwon.types.nodes import Node, Source
from hardwon.types.turns import Transcript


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
