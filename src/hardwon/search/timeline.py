"""Recent conversations, and where each left off."""

from msgspec import Struct

from hardwon.agents.transcripts.resuming import resume_command
from hardwon.archive.events import TURN
from hardwon.archive.passages import in_order
from hardwon.archive.titles import conversation_labels
from hardwon.store.events import TRANSCRIPT
from hardwon.store.store import Store, healing
from hardwon.text.plain import clip, one_line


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
def recent(store: Store, project: str | None = None, limit: int = 5) -> list[Conversation]:
    records = store.records
    projects = records.projects()
    clause, values = records.where(type="turn", project=projects.find(project) if project else None)
    latest = dict(records.db.execute(f"SELECT about, max(time) FROM events{clause} GROUP BY about", values))
    transcripts = [event for event in records.events(TRANSCRIPT, about=latest) if not event.data.subagent]
    found, labels = [], conversation_labels(records)
    for event in sorted(transcripts, key=lambda event: (latest[event.about], event.id), reverse=True)[:limit]:
        turns = in_order(records.events(TURN, about=event.about))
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
