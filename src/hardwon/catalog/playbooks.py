"""From an intent to a playbook of the store's catalog."""

from contextlib import suppress

from hardwon.catalog.entries import match_settings, stored_entries, vector_file
from hardwon.catalog.events import MAPPING, MappingData
from hardwon.catalog.fold import MAPPINGS
from hardwon.catalog.match.mapper import TaskMapper
from hardwon.catalog.playbook_types import MappingResult, PlaybookMetadata
from hardwon.catalog.runs import served_requests
from hardwon.catalog.types import Mapping
from hardwon.store.store import Store, healing
from hardwon.types.events import SHARED, new_id, now


class LoggedMappings:
    def __init__(self, store: Store) -> None:
        self._store = store

    def of(self, intent_hash: str) -> list[Mapping]:
        return [mapping for row in self._store.records.rows(MAPPINGS, key=intent_hash) for mapping in row]

    def record(self, intent_hash: str, news: MappingData) -> None:
        store, drafts = self._store, [MAPPING.draft(new_id(), news, intent_hash, time=now())]
        if news.verdict in ("confirmed", "rejected"):
            store.append(SHARED, drafts)
        elif news.verdict == "guess" and store.access.may("write", SHARED):
            # A match only reads. It neither waits for an ingest nor fails on a full disk to keep its guess.
            with suppress(OSError), store.locked(wait=False) as taken:
                if taken:
                    store.append(SHARED, drafts)


def task_mapper(store: Store) -> TaskMapper:
    """A mapper for the catalog as it is now, which keeps its mappings in the log."""
    playbooks = stored_entries(store, "playbook", PlaybookMetadata.model_validate)
    return TaskMapper(
        playbooks,
        served=served_requests(store.records, [playbook.path for playbook in playbooks]),
        threshold=match_settings(store).threshold,
        embedder=store.embedder,
        mappings=LoggedMappings(store),
        cache=vector_file(store, "playbooks"),
    )


@healing
def match(store: Store, text: str) -> MappingResult:
    return task_mapper(store).match(text)


def confirm(store: Store, text: str, path: str) -> PlaybookMetadata:
    return task_mapper(store).confirm(text, path)


def reject(store: Store, text: str, path: str) -> PlaybookMetadata:
    return task_mapper(store).reject(text, path)
