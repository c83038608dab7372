"""`hardwon.Memory`: the public API."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Self

from hardwon.brief import export as exports
from hardwon.brief import review as reviews
from hardwon.brief import show as briefs
from hardwon.brief.handover import Handover, handover
from hardwon.catalog.context import context as failure_context
from hardwon.failures.context import feedback
from hardwon.failures.types import Context, KnownFix
from hardwon.features import open_store
from hardwon.gate import notes
from hardwon.hook import told as tellings
from hardwon.ingest import run as ingest
from hardwon.search import query, timeline
from hardwon.store import nodes as stored
from hardwon.store.embed import embed_if_possible
from hardwon.store.store import Store
from hardwon.types.answers import Answer, Brief, IngestReport, Verdict
from hardwon.types.nodes import DEFAULT_LEVELS, LEVELS, Node, parse_levels
from hardwon.upkeep import forget, merge, verify

if TYPE_CHECKING:
    from hardwon.brief.curate.run import Curated
    from hardwon.catalog.playbook_types import MappingResult


class Memory:
    """The store in `home`, by default `$MEM_HOME`. It is safe to share between threads and processes.

    Where `project` is left out, `query`, `context` and `export` take all projects, and the others the current
    folder's. Errors that a user can act on are `HardwonError`s, and warnings go to the `hardwon` logger.
    """

    def __init__(self, home: str | os.PathLike[str] | None = None) -> None:
        self._store = open_store(home)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def home(self) -> Path:
        return self._store.home

    def close(self) -> None:
        self._store.close()

    def ingest(self, *paths: str | os.PathLike[str], project: str | None = None, embed: bool = True) -> IngestReport:
        """Learn what is new in these files and folders, or without any, in the installed agents' own folders."""
        return ingest.ingest(self._store, paths, project=project, embed=embed)

    def query(
        self,
        text: str,
        *,
        project: str | None = None,
        levels: Collection[str] = DEFAULT_LEVELS,
        k: int = query.HITS,
        strategy: str = query.STRATEGY,
        floor: float | None = None,
    ) -> Answer:
        """What is known about something. No hits means that nothing is; `confident`, that they probably answer."""
        levels = parse_levels(levels)
        return query.query(self._read(), text, project=project, levels=levels, k=k, strategy=strategy, floor=floor)

    def recent(
        self,
        *,
        project: str | None = None,
        file: str | None = None,
        since: str | None = None,
        until: str | None = None,
        k: int = timeline.CONVERSATIONS,
    ) -> timeline.Timeline:
        """Conversations, the newest first. `file` is a path from the project's root; `since` and `until` are days."""
        return timeline.recent(self._read(), project=project, file=file, since=since, until=until, k=k)

    def told(
        self, conversation: str | None = None, *, project: str | None = None, k: int = tellings.CONVERSATIONS
    ) -> tellings.Told:
        """What the hooks told agents on this machine, when and why."""
        return tellings.told(self._read(), project=project, conversation=conversation, k=k)

    def handover(self, project: str | None = None) -> Handover:
        """What another agent needs to go on with the last conversation."""
        return handover(self._read(), project=project)

    def context(
        self, text: str, *, project: str | None = None, command: str = "", exit_code: int | None = None
    ) -> Context:
        """What fixed this failure before. `text` is its output, or a description in plain words."""
        return failure_context(self._read(), text, command=command, exit_code=exit_code, project=project)

    def match(self, intent: str) -> "MappingResult":
        """The playbook in the catalog that does this, if one surely does."""
        from hardwon.catalog.playbooks import match

        return match(self._read(), intent)

    def brief(self, project: str | None = None) -> Brief:
        return briefs.brief(self._read(), project)

    def curate(self, project: str | None = None, *, agent: str = "") -> "Curated":
        """Have the configured model, or this agent, update the brief, without asking. Nothing new means no call."""
        from hardwon.brief.curate.run import curate

        return curate(self._read(), project, agent=agent)

    def curate_prompt(self, project: str | None = None) -> str:
        """For a model of your own; empty if nothing is new."""
        from hardwon.brief.curate.run import prompt_text

        return prompt_text(self._read(), project)

    def curate_apply(self, reply: str, project: str | None = None, *, model: str = "") -> "Curated":
        """Check that model's reply, and keep what holds."""
        from hardwon.brief.curate.run import apply_reply

        return apply_reply(self._read(), reply, project, model=model)

    def remember(
        self, text: str, *, project: str | None = None, standing: str | None = None, everywhere: bool = False
    ) -> Node:
        """With `everywhere`, a personal rule for all projects."""
        return notes.remember(self._store, text, project=project, standing=standing, everywhere=everywhere)

    def correct(self, node_id: str, text: str) -> Node:
        """Replace a line of the brief, or a piece of evidence, by these words."""
        return notes.correct(self._store, node_id, text)

    def pin(self, node_id: str, pinned: bool = True) -> Node:
        return notes.pin(self._store, node_id, pinned)

    def drop(self, node_id: str, dropped: bool = True) -> Node:
        """Take a line out of the brief without erasing anything, or put it back."""
        return notes.drop(self._store, node_id, dropped)

    def review(self, project: str | None = None, *, candidates: int = reviews.CANDIDATES) -> reviews.Review:
        """What awaits a verdict. `pin`, `drop` and `correct` give one."""
        return reviews.review(self._read(), project, candidates)

    def export_brief(self, file: str | os.PathLike[str], project: str | None = None) -> exports.Exported:
        """Write the brief into a marked block of a file such as AGENTS.md, and leave the rest of it alone."""
        return exports.export_brief(self._read(), Path(file), project)

    def feedback(self, case_id: str, *, worked: bool) -> KnownFix:
        """Say whether a case's fix worked."""
        return feedback(self._store, case_id, worked=worked)

    def node(self, node_id: str) -> Node:
        """By its id, or the start of it."""
        store = self._read()
        return stored.presented(store.records, stored.find_node(store, node_id))

    def export(self, *, levels: Collection[str] = LEVELS, project: str | None = None) -> Iterator[Node]:
        return stored.export(self._read(), parse_levels(levels), project)

    def forget(
        self, *ids: str, match: str | None = None, transcript: str | None = None, project: str | None = None
    ) -> int:
        """Erase for good, without asking. Returns how many events went."""
        with self._store.writing():
            plan = forget.plan_forget(self._store, ids=ids, match=match, transcript=transcript, project=project)
            forget.forget(self._store, plan)
        return len(plan.events)

    def merge(self, other_home: str | os.PathLike[str]) -> int:
        """Take in another store's log. Returns how many events were new."""
        merged = merge.merge(self._store, other_home)
        embed_if_possible(self._store)
        return merged.events

    def rebuild(self) -> None:
        self._store.rebuild()
        embed_if_possible(self._store)

    def verify(self) -> Verdict:
        return verify.verify(self._store)

    def _read(self) -> Store:
        self._store.refresh()
        return self._store
