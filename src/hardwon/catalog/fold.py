"""Playbooks and skills, what matching remembers (the `playbook_mappings` table), and drafted skills."""

from collections.abc import Iterator, Sequence

from msgspec.structs import astuple

from hardwon.catalog.types import Mapping, MappingData, SkillDraftData, with_mapping
from hardwon.store.fold import Fold
from hardwon.store.records import Records
from hardwon.store.vault.markup import ownership
from hardwon.types.documents import EntryData
from hardwon.types.events import Event
from hardwon.types.indexed import CATALOG, DRAFTS, Indexed
from hardwon.types.nodes import Node

_COLUMNS = ", ".join(Mapping.__struct_fields__)
TABLES = (
    """CREATE TABLE playbook_mappings (intent_hash TEXT NOT NULL, path TEXT NOT NULL, verdict TEXT NOT NULL,
        confidence DOUBLE PRECISION NOT NULL, basis TEXT NOT NULL, use_count BIGINT NOT NULL,
        last_used_at TEXT NOT NULL, project TEXT NOT NULL, PRIMARY KEY (intent_hash, project, path))""",
)


def _build_entries(records: Records, project: str, events: Sequence[Event[EntryData]]) -> Iterator[Indexed]:
    """Only a skill's text is indexed, for the cycle guard: the matchers hold the whole catalog in memory."""
    for event in events:
        if (entry := event.data).kind in ("playbook", "skill"):
            data = {name: value for name, value in entry.data.items() if name != "text"}
            details = {"event": event.id, "source": entry.source, "data": data}
            node = Node(id=event.id, level="C", kind=entry.kind, project=project, text=entry.path, details=details)
            yield Indexed(node, words=str(entry.data.get("text", "")), corpus=CATALOG)


def mappings_of(records: Records, intent_hash: str) -> list[Mapping]:
    clause, values = records.where(intent_hash=intent_hash)
    rows = sorted(records.db.execute(f"SELECT {_COLUMNS} FROM playbook_mappings{clause}", values))
    return [Mapping(**dict(zip(Mapping.__struct_fields__, row, strict=True))) for row in rows]


def _build_mappings(records: Records, project: str, events: Sequence[Event[MappingData]]) -> Iterator[Indexed]:
    rows: dict[str, list[Mapping]] = {}
    for event in events:
        rows[event.about] = with_mapping(rows.get(event.about, ()), event.about, event.data, event.time)
    for intent_hash, own in rows.items():
        records.db.execute(
            "DELETE FROM playbook_mappings WHERE intent_hash = ? AND project = ?", [intent_hash, project]
        )
        records.db.execute_many(
            f"INSERT INTO playbook_mappings ({_COLUMNS}, project) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            [(*astuple(row), project) for row in own],
        )
    return iter(())


def draft_path(name: str) -> str:
    return f"skills/_drafts/{name}/SKILL.md"


def _build_drafts(records: Records, project: str, events: Sequence[Event[SkillDraftData]]) -> Iterator[Indexed]:
    """Replaced drafts are indexed too: an agent may still hold one, and repeat it."""
    for event in events:
        node = Node(id=event.id, level="C", kind="draft", project=project, text=event.about, time=event.time)
        yield Indexed(node, words=event.data.text, corpus=DRAFTS)


def _draft_notes(records: Records, project: str) -> dict[str, str]:
    from hardwon.catalog.drafts.document import VALID_NAME, with_mark

    events = records.events("skill-draft", SkillDraftData, project=project)
    # A merged log is someone else's, and its names must not lead out of the vault.
    latest = {draft_path(event.about): event.data.text for event in events if VALID_NAME.fullmatch(event.about)}
    return {path: with_mark(text, ownership(path)) for path, text in latest.items()}


FOLDS = (
    Fold("catalog", {"entry": EntryData}, "about", _build_entries),
    Fold("mappings", {"mapping": MappingData}, "about", _build_mappings, tables=TABLES),
    Fold("drafts", {"skill-draft": SkillDraftData}, "about", _build_drafts, notes=_draft_notes),
)
