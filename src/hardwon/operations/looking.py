"""Looking at what is stored: a node and its chain, the gate's reasons, the brief, recent conversations."""

from msgspec import Struct

from hardwon.agents.transcripts.resuming import resume_command
from hardwon.archive.passages import in_order
from hardwon.archive.titles import conversation_labels
from hardwon.ids import brief_id
from hardwon.store.filing import project_key
from hardwon.store.store import Store, healing
from hardwon.text.plain import clip, one_line
from hardwon.types.answers import Brief
from hardwon.types.logged import TurnData
from hardwon.types.turns import Transcript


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
