"""What each conversation was told, as ids and never as text: one file of JSON lines under `hooks/told/`.

A hook appends what it means to tell, reads the file again, and tells only what no earlier line holds. So hooks that
run at once, for parallel tool calls or for a plug-in beside `mem install`, agree without a lock.
"""

from __future__ import annotations

import json
import os
import time

from hardwon.hook import state
from hardwon.hook.wording import Item, text_of
from hardwon.ids import stable_id
from hardwon.text.plain import count_tokens

TYPE_CHECKING = False  # importing `typing` would cost a tenth of the hook's time
if TYPE_CHECKING:
    from typing import Any

    Entry = dict[str, Any]

LOST = "lost"
"""In place of a moment: the agent's context was compacted or cleared."""
ASKED = "asked"
"""In place of a moment: the first prompt has come."""
TWIN_SECONDS = 3
"""Two reports of a loss that are so close are one loss, reported to two installations."""
FOR_FIXES = 0.2
"""The share of the budget that only fixes may use."""
KEPT_DAYS = 30


class Ledger:
    def __init__(self, home: str, agent: str, session: str, subagent: str = "") -> None:
        session = os.path.basename(session) or os.urandom(8).hex()
        self._home, self._name = home, f"{stable_id(session, subagent)}.jsonl"
        self._whose = {"agent": agent, "conversation": session, "subagent": subagent}

    def lose_context(self) -> None:
        self._append({"moment": LOST, "items": []})

    def first_prompt(self) -> bool:
        """True once for a conversation."""
        if any(entry["moment"] == ASKED for entry in self._read()):
            return False
        self._append({"moment": ASKED, "items": []})
        return True

    def tell(self, moment: str, project: str, items: list[Item], budget: int) -> str:
        """The text for those of `items` that are new to the conversation and fit its budget, which it notes."""
        before = _since_loss(self._read())
        if moment == "brief" and any(entry["moment"] == "brief" for entry in before):
            return ""  # a resumed conversation still has its brief
        known = {key for entry in before for key in _keys(entry["moment"], entry["items"])}
        room = budget * (1 if moment == "failure" else 1 - FOR_FIXES) - sum(entry.get("tokens", 0) for entry in before)
        items = [item for item in items if _key(moment, item.id) not in known]
        while items and count_tokens(text_of(moment, items)) > room:
            items.pop()
        if not items:
            return ""
        claim, tokens = os.urandom(4).hex(), count_tokens(text_of(moment, items))
        noted = [_noted(item) for item in items]
        if self._append({"moment": moment, "project": project, "claim": claim, "tokens": tokens, "items": noted}):
            won = {item["id"] for entry in self._read() if entry.get("claim") == claim for item in entry["items"]}
            items = [item for item in items if item.id in won]
        return text_of(moment, items) if items else ""

    def _read(self) -> list[Entry]:
        return read(os.path.join(self._home, "hooks", "told", self._name))

    def _append(self, entry: Entry) -> bool:
        try:
            with open(os.path.join(state.folder(self._home, "told"), self._name), "ab", buffering=0) as file:
                # The newline comes first, so that a line which a full disk cut short spoils no other.
                file.write(f"\n{json.dumps({'time': time.time(), **self._whose, **entry})}".encode())
        except OSError:
            return False  # in a store that is read-only, a repeat is better than silence
        return True


def read(path: str) -> list[Entry]:
    """All entries, each telling with only the items that it was the first to claim."""
    try:
        with open(path, "rb") as file:
            lines = file.read().splitlines()
    except OSError:
        return []
    entries, known, lost = [], set(), 0.0
    for line in lines:
        try:
            entry = json.loads(line)
            if entry["moment"] == ASKED:
                entries.append(entry)
            elif entry["moment"] != LOST:
                entry["items"] = [item for item in entry["items"] if _key(entry["moment"], item["id"]) not in known]
                known.update(_keys(entry["moment"], entry["items"]))
                entries += [entry] if entry["items"] else []
            elif abs(entry["time"] - lost) > TWIN_SECONDS:
                known, lost = set(), entry["time"]
                entries.append(entry)
        except (ValueError, LookupError, TypeError):
            continue
    return entries


def paths(home: str) -> list[str]:
    """Of all ledgers, the last written first."""
    folder = os.path.join(home, "hooks", "told")
    found = [entry for entry in os.scandir(folder) if entry.is_file()] if os.path.isdir(folder) else []
    return [entry.path for entry in sorted(found, key=lambda entry: -entry.stat().st_mtime)]


def forget_old(home: str) -> None:
    for path in paths(home):
        if os.path.getmtime(path) < time.time() - KEPT_DAYS * 86400:
            os.unlink(path)


def digest(text: str) -> str:
    """Enough to tell texts apart, and far too little to find one again."""
    return stable_id(text)[:4]


def _noted(item: Item) -> Entry:
    cues = [digest(cue) for cue in item.cues]
    return {"id": item.id, "digest": digest(item.text), "covers": item.covers, "cues": cues, "score": item.score}


def _since_loss(entries: list[Entry]) -> list[Entry]:
    return entries[max((number for number, entry in enumerate(entries, 1) if entry["moment"] == LOST), default=0) :]


def _key(moment: str, id_: str) -> str:
    """A line that mentions a failure does not stand in for its whole fix, when the failure comes."""
    return f"fix {id_}" if moment == "failure" else id_


def _keys(moment: str, items: list[Entry]) -> list[str]:
    return [key for item in items for key in (_key(moment, item["id"]), item["id"], *item["covers"])]
