"""From a task to the skills of the store's catalog."""

from __future__ import annotations

import re
from collections import defaultdict
from typing import TYPE_CHECKING

import msgspec

from hardwon.archive.events import TurnData
from hardwon.catalog.entries import match_settings, stored_entries, vector_file
from hardwon.catalog.types import MOST_SKILLS, NO_SKILLS, SKILL_BUDGET, Skill, SkillMatches
from hardwon.store.records import Records, decoder
from hardwon.store.store import Store, healing

if TYPE_CHECKING:
    from hardwon.catalog.match.skills import SkillMatcher

_SKILL_FILE = re.compile(r"([\w-]+)[/\\]SKILL\.md")


def skill_matcher(store: Store, *, graph: bool | None = None) -> SkillMatcher:
    """A matcher for the catalog as it is now. `graph` defaults to the config's `match.skill_graph`."""
    from hardwon.catalog.match.skills import SkillMatcher

    graph = match_settings(store).skill_graph if graph is None else graph
    return SkillMatcher(
        stored_entries(store, "skill", lambda data: msgspec.convert(data, Skill)),
        store.embedder,
        used_together=used_together(store.records) if graph else (),
        graph=graph,
        cache=vector_file(store, "skills"),
    )


@healing
def match_skills(
    store: Store, text: str, *, k: int = MOST_SKILLS, budget: int | None = None, strict: bool = False
) -> SkillMatches:
    """`strict` keeps only the skills that clearly fit. An empty catalog loads neither the model nor numpy."""
    if not store.records.node_ids(kind="skill"):
        return NO_SKILLS
    return skill_matcher(store).match(text, k=k, budget=SKILL_BUDGET if budget is None else budget, strict=strict)


def used_together(records: Records) -> list[set[str]]:
    """For each transcript, the names of the skills that its agent invoked or read."""
    clause, values = records.where(type="turn")
    sql = f"SELECT about, data FROM events{clause} AND (data LIKE ? OR data LIKE ?)"
    used: dict[str, set[str]] = defaultdict(set)
    for transcript, data in records.db.execute(sql, [*values, "%SKILL.md%", '%"tool":"_kill"%']):
        call = decoder(TurnData).decode(data).call
        if call and call.outcome != "refused" and call.tool.lower() == "skill":
            used[transcript].update(re.findall(r"[\w-]+", call.text)[:4])
        elif call and call.kind in ("read", "command"):
            used[transcript].update(_SKILL_FILE.findall(f"{call.path} {call.text}"))
    return list(used.values())
