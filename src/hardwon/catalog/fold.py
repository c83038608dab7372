"""Playbooks and skills, what matching remembers (the `playbook_mappings` table), and drafted skills."""

from collections.abc import Iterator, Sequence

from hardwon.archive.events import TURN
from hardwon.catalog.events import MAPPING, SKILL_DRAFT, MappingData, SkillDraftData
from hardwon.catalog.runs import RUNS, build_runs
from hardwon.catalog.types import Mapping, with_mapping
from hardwon.store.features import Fold
from hardwon.store.records import Records, Row, Table
from hardwon.store.vault.markup import ownership
from hardwon.types.documents import ENTRY, EntryData
from hardwon.types.events import Event
from hardwon.types.indexed import CATALOG, DRAFTS, Indexed
from hardwon.types.nodes import Node

MAPPINGS = Table("playbook_mappings", list[Mapping])


def _build_entries(project: str, events: Sequence[Event[EntryData]]) -> Iterator[Indexed]:
    """Only a skill's text is indexed, for the cycle guard: the matchers hold the whole catalog in memory."""
    for event in events:
        if (entry := event.data).kind in ("playbook", "skill"):
            data = {name: value for name, value in entry.data.items() if name != "text"}
            details = {"event": event.id, "source": entry.source, "data": data}
            node = Node(id=event.id, level="C", kind=entry.kind, project=project, text=entry.path, details=details)
            yield Indexed(node, words=str(entry.data.get("text", "")), corpus=CATALOG)


def _build_mappings(project: str, events: Sequence[Event[MappingData]]) -> Iterator[Row]:
    mappings: list[Mapping] = []
    for event in events:
        mappings = with_mapping(mappings, event.about, event.data, event.time)
    if mappings:
        yield MAPPINGS.row(events[0].about, mappings)


def draft_path(name: str) -> str:
    return f"skills/_drafts/{name}/SKILL.md"


def _build_drafts(project: str, events: Sequence[Event[SkillDraftData]]) -> Iterator[Indexed]:
    """Replaced drafts are indexed too: an agent may still hold one, and repeat it."""
    for event in events:
        node = Node(id=event.id, level="C", kind="draft", project=project, text=event.about, time=event.time)
        yield Indexed(node, words=event.data.text, corpus=DRAFTS)


def _draft_notes(records: Records, project: str) -> dict[str, str]:
    from hardwon.catalog.drafts.document import VALID_NAME, with_mark

    events = records.events(SKILL_DRAFT, project=project)
    # A merged log is someone else's, and its names must not lead out of the vault.
    notes: dict[str, str] = {}
    for event in (event for event in events if VALID_NAME.fullmatch(event.about)):
        path = draft_path(event.about)
        # The vault leaves an edited draft alone until its mark changes, as it does when it is drafted again.
        notes[path] = with_mark(event.data.text, ownership(path) + (f"-{event.id[:8]}" if path in notes else ""))
    return notes


FOLDS = (
    Fold("catalog", (ENTRY,), "about", _build_entries),
    Fold("mappings", (MAPPING,), "about", _build_mappings, tables=(MAPPINGS,)),
    Fold("playbook runs", (TURN,), "about", build_runs, tables=(RUNS,)),
    Fold("drafts", (SKILL_DRAFT,), "about", _build_drafts, notes=_draft_notes),
)
