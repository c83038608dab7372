"""`mem told`: what agents were given, when and why. The ledgers hold ids, so the words come from the store."""

from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cache
from typing import Any, Literal

from msgspec import Struct

from hardwon.errors import HardwonError
from hardwon.failures.hints import hints
from hardwon.hook import ledger
from hardwon.hook.prepare import points_by_line
from hardwon.hook.statements import files_of, line, matter_of
from hardwon.hook.wording import Item, brief_lines, fix, text_of
from hardwon.ids import brief_id
from hardwon.store.records import Records
from hardwon.store.store import Store, healing
from hardwon.text.tokens import tokens
from hardwon.types.events import SHARED, stamp

CONVERSATIONS = 3
GONE = "- (no longer in the memory)"


class ToldItem(Struct, frozen=True):
    id: str
    text: str
    why: str
    state: Literal["same", "changed", "gone"]
    """Whether `text`, which is today's, is what the agent read."""


class Telling(Struct, frozen=True):
    time: str
    moment: Literal["brief", "prompt", "file", "failure", "lost"]
    """After `lost`, a compaction or clearing, everything may be told again."""
    tokens: int
    text: str
    """As the agent got it, if every item is the `same`."""
    items: list[ToldItem]


class ToldConversation(Struct, frozen=True):
    conversation: str
    """The id by which the agent resumes it."""
    subagent: str
    agent: str
    project: str
    tokens: int
    tellings: list[Telling]


class Told(Struct, frozen=True):
    conversations: list[ToldConversation]
    """The last one that was told something comes first."""


@healing
def told(store: Store, *, project: str | None = None, conversation: str | None = None, k: int = CONVERSATIONS) -> Told:
    """On this machine, in the last 30 days. `conversation` is an id or its start, and takes in the subagents."""
    if k < 1:
        raise HardwonError(f"k must be at least 1, not {k}.")
    records = store.records
    projects, words = records.projects(), _Words(records)
    wanted, found = projects.find(project) if project else None, []
    for path in ledger.paths(str(store.home)):
        entries = ledger.read(path)
        last = next((entry for entry in reversed(entries) if entry["items"]), None)
        if not last or not last["conversation"].startswith(conversation or ""):
            continue
        key = projects.canonical(last["project"] or SHARED)
        if wanted in (None, key) and store.access.may("read", key):
            tellings = [words.telling(entry) for entry in entries if entry["moment"] != ledger.ASKED]
            whose = last["conversation"], last["subagent"], last["agent"], projects.name(key)
            found.append(ToldConversation(*whose, sum(telling.tokens for telling in tellings), tellings))
        if len(found) == k and not conversation:
            break
    return Told(found)


class _Words:
    def __init__(self, records: Records) -> None:
        self._records, self._projects = records, records.projects()
        self._brief = cache(lambda project: dict(self._brief_lines(project)))
        self._hints = cache(lambda project: {hint.case: hint for hint in hints(records, project)})

    def telling(self, entry: dict[str, Any]) -> Telling:
        time = stamp(datetime.fromtimestamp(entry["time"], UTC))
        moment, project = entry["moment"], self._projects.canonical(entry.get("project") or SHARED)
        items, shown = [], []
        for noted in entry["items"]:
            item = self._item(moment, project, noted)
            state = "gone" if not item else "same" if ledger.digest(item.text) == noted["digest"] else "changed"
            item = item or Item(noted["id"], GONE, items[-1].heading if items else "")
            cues = [cue for cue in item.cues if ledger.digest(cue) in noted["cues"]]
            items.append(item)
            shown.append(ToldItem(item.id, item.text, _why(entry, cues, noted["score"]), state))
        return Telling(time, moment, entry.get("tokens", 0), text_of(moment, items) if items else "", shown)

    def _item(self, moment: str, project: str, noted: dict[str, Any]) -> Item | None:
        if moment == "brief" and (item := self._brief(project).get(noted["id"])):
            return item
        if not (node := self._records.node(noted["id"])):
            return None
        if moment == "brief":
            return Item(node.id, f"- {node.text}")
        if moment == "failure":
            text = hint.text if (hint := self._hints(node.project).get(node.id)) else node.text
            return fix(node.id, text, node.author, "" if node.project == project else self._projects.name(node.project))
        cues = files_of(node) if moment == "file" else dict.fromkeys(tokens(matter_of(node)))
        return Item(node.id, line(node), cues=list(cues))

    def _brief_lines(self, project: str) -> Iterator[tuple[str, Item]]:
        node, points = self._records.node(brief_id(project)), points_by_line(self._records, project)
        for item in brief_lines(node.text if node else ""):
            id_ = points[item.text].id if item.text in points else item.id
            yield id_, item._replace(id=id_)


def _why(entry: dict[str, Any], cues: list[str], score: float | None) -> str:
    if entry["moment"] == "brief":
        return f"in the brief, at the start of a {'subagent' if entry['subagent'] else 'conversation'}"
    if entry["moment"] == "failure":
        return "a command failed with this case's signature"
    if entry["moment"] == "file":
        return f"{', '.join(cues) or 'a file that it named'} was read or edited"
    return f"close to the prompt (score {score:.2f}){', with which it shares: ' if cues else ''}{', '.join(cues)}"
