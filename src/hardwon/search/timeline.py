"""Conversations by time and by the files that they edited: what was asked, what changed and how each ended."""

from collections import Counter
from collections.abc import Iterator

from msgspec import Struct

from hardwon.agents.transcripts.resuming import resume_command
from hardwon.archive import story
from hardwon.archive.events import TURN
from hardwon.archive.file_names import FileNames, is_in_project, is_named
from hardwon.archive.outlines import OUTLINES, edited_path
from hardwon.archive.passages import in_order, passage_id
from hardwon.archive.titles import conversation_labels
from hardwon.errors import HardwonError
from hardwon.search.periods import bounds
from hardwon.store.events import TRANSCRIPT
from hardwon.store.records import Records
from hardwon.store.store import Store, healing
from hardwon.text.plain import printable
from hardwon.types.events import Event
from hardwon.types.indexed import Filter
from hardwon.types.turns import Transcript

CONVERSATIONS = 5
FILES_SHOWN = 5


class Conversation(Struct, frozen=True, kw_only=True):
    """All of it is about the days that were asked for."""

    id: str
    """Of the passage that holds the request, for `mem show`."""
    project: str
    agent: str
    time: str
    """Of its last turn, or of its last edit of the file."""
    request: str
    """What it set out to do, or the request that led to that edit."""
    reason: str = ""
    """What the agent said about that edit."""
    changed: list[str]
    """The project's files that it edited, the most often edited first."""
    asked: str
    """The user's last message."""
    answered: str
    """The agent's last."""
    path: str
    folder: str
    resume: str
    label: str = ""
    """Its name in agent-manager."""
    subagent: bool = False
    """Subagents are listed only in a file's history."""


class Timeline(Struct, frozen=True):
    conversations: list[Conversation]
    """The newest first."""


@healing
def recent(
    store: Store,
    *,
    project: str | None = None,
    file: str | None = None,
    since: str | None = None,
    until: str | None = None,
    k: int = CONVERSATIONS,
) -> Timeline:
    """With `file`, a path from the project's root, those that edited it. `since` and `until` are days; both count."""
    if k < 1:
        raise HardwonError(f"k must be at least 1, not {k}.")
    if file is not None and not file.strip():
        raise HardwonError("The file's path is empty. Give it from the project's root, such as src/app.py.")
    records = store.records
    allowed = frozenset([records.projects().find(project)]) if project else None
    since, until = bounds(since, until)
    return Timeline(conversations(records, Filter(allowed, since=since, until=until), k, printable(file or "")))


def conversations(records: Records, only: Filter, k: int, file: str = "") -> list[Conversation]:
    reader = Reader(records, only)
    return [reader.conversation(transcript, file) for transcript in reader.newest_first(file)[:k]]


def changed_line(changed: list[str]) -> str:
    more = f" and {len(changed) - FILES_SHOWN} more" if len(changed) > FILES_SHOWN else ""
    return ", ".join(changed[:FILES_SHOWN]) + more


def facts(conversation: Conversation) -> list[tuple[str, str]]:
    """What every interface shows of it, each fact with its caption."""
    each = conversation
    told = {"Name": each.label, "Asked": each.request, "Reason": each.reason, "Changed": changed_line(each.changed)}
    if not each.reason:
        told |= {"You": each.asked if each.asked != each.request else "", "Agent": each.answered}
    return [(caption, text) for caption, text in told.items() if text]


def timeline_text(timeline: Timeline) -> str:
    """For an agent."""
    blocks = [
        [f"[{each.id[:8]} · {each.time[:16].replace('T', ' ')} · {each.project} · {each.agent}]"]
        + [f"{caption}: {text}" for caption, text in facts(each)]
        for each in timeline.conversations
    ]
    return "\n\n".join(map("\n".join, blocks)) or "No such conversation is known."


class Reader:
    """The conversations that pass a filter's project, agent and days."""

    def __init__(self, records: Records, only: Filter) -> None:
        self._records, self._only, self._projects = records, only, records.projects()
        keys = [project.key for project in self._projects if only.project is None or project.key in only.project]
        self._transcripts = [event for key in keys for event in records.events(TRANSCRIPT, project=key)]
        self._outlines = {
            (row.project, row.transcript): row for key in keys for row in records.rows(OUTLINES, project=key)
        }
        self._names = {
            key: FileNames(project.folders) for key in keys if (project := self._projects.get(key)) is not None
        }
        self._labels = conversation_labels(records)

    def newest_first(self, file: str = "") -> list[Event[Transcript]]:
        found = [
            (max(times), event.id, event)
            for event in self._transcripts
            if (file or not event.data.subagent) and (self._only.agent is None or event.data.agent in self._only.agent)
            if (times := list(filter(self._only.allows_time, self._times(event, file))))
        ]
        return [event for *_, event in sorted(found, key=lambda each: each[:2], reverse=True)]

    def turns(self, transcript: Event[Transcript]) -> story.Turns:
        return in_order(self._records.events(TURN, project=transcript.project, about=transcript.about))

    def conversation(self, transcript: Event[Transcript], file: str = "") -> Conversation:
        seen, turns = transcript.data, self.turns(transcript)
        within = [number for number, turn in enumerate(turns) if self._only.allows_time(turn.time)]
        edits = {n: self._name(transcript, path) for n in within if (path := edited_path(turns[n].data))}
        wanted = self._names[transcript.project].of(file)
        last_edit = max((n for n, name in edits.items() if is_named(name, wanted)), default=0) if file else None
        opening = next((n for n in story.requests(turns) if within[0] <= n <= within[-1]), within[0])
        request = story.request_for(turns, opening if last_edit is None else last_edit)
        cited = request or next((turn for turn in turns if not turn.data.call), None)
        during = [turns[number] for number in within]
        return Conversation(
            id=passage_id(cited.id, 0) if cited else "",
            project=self._projects.name(transcript.project),
            agent=seen.agent,
            time=max(turn.time for turn in during) if last_edit is None else turns[last_edit].time,
            request=story.line(request.data.text) if request else "",
            reason="" if last_edit is None else story.reason_for(turns, last_edit),
            changed=[name for name, _ in Counter(filter(is_in_project, edits.values())).most_common()],
            asked=story.line(story.last_said(during, "user", "relayed")),
            answered=story.line(story.last_said(during, "agent")),
            path=seen.path,
            folder=seen.place.folder,
            resume=resume_command(seen),
            label=self._labels.get(seen.conversation, ""),
            subagent=seen.subagent,
        )

    def _times(self, transcript: Event[Transcript], file: str) -> Iterator[str]:
        if outline := self._outlines.get((transcript.project, transcript.about)):
            if not file:
                yield from outline.times
            wanted = self._names[transcript.project].of(file)
            for path, times in outline.edits.items() if file else ():
                if is_named(self._name(transcript, path), wanted):
                    yield from times

    def _name(self, transcript: Event[Transcript], path: str) -> str:
        return self._names[transcript.project].of(path, transcript.data.place.folder)
