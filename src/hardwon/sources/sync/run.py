"""One pass over one source: compare what it holds with the log, and commit the difference in batches."""

import shutil
import time
from functools import cache
from importlib.metadata import version

from hardwon.ids import stable_id
from hardwon.sources.configured import ConfiguredSource
from hardwon.sources.reports import SourceReport
from hardwon.sources.sync import items
from hardwon.sources.sync.redacting import redacted
from hardwon.sources.sync.scanning import Scanner, SourceFailed, shown
from hardwon.sources.sync.state import Seen, SourceState
from hardwon.store.filing import key_for_name, open_project
from hardwon.store.store import Store
from hardwon.types.answers import Skip
from hardwon.types.documents import DOCUMENT, ENTRY, Deferred, Document, Entry, Found, Skipped, TranscriptPath
from hardwon.types.events import SHARED

BATCH_ITEMS, BATCH_CHARACTERS, BATCH_SECONDS = 1000, 16_000_000, 15
"""A commit follows whichever comes first. It is also the most that a kill can cost."""
CARRIES = {"documents": Document, "catalog": Entry, "labels": Entry}
FORGOTTEN = "it was forgotten"
EMPTY = (
    "it holds nothing now, which is how an unmounted drive looks, so nothing was retired. "
    "If it is meant to be empty, run `mem source remove {name}`."
)


class SyncRun:
    def __init__(self, store: Store, source: ConfiguredSource, state: SourceState, dry_run: bool) -> None:
        self._store, self._source, self._state, self._dry_run = store, source, state, dry_run
        self._reading = Scanner(source, state.folders)
        self._report = SourceReport(source.name)
        self._project = self._project_key()
        self._live = items.live_items(store, source.name)
        self._seen = state.seen()
        self._handled: set[str | Skipped] = set()
        self._kept: set[str] = set()
        self._complete = True
        self._batch: list[tuple[items.ItemEvent, str]] = []
        self._batch_size, self._batch_start = 0, time.monotonic()

    def run(self) -> SourceReport:
        try:
            with self._store.reporter.task(f"Syncing {self._source.name}", None) as advance:
                for found in self._reading.scan():
                    self._take(found)
                    advance(1)
        except SourceFailed as error:
            self._report.error = str(error)
        if self._live and not (self._handled or self._report.error):
            self._report.error = EMPTY.format(name=self._source.name)
        if self._complete and not self._report.error:
            self._retire_the_rest()
        self._commit()
        if any(skip.reason == FORGOTTEN for skip in self._report.skipped):
            shutil.rmtree(self._state.folders.cache, ignore_errors=True)  # a clone holds the forgotten page again
        return self._report

    def _project_key(self) -> str:
        name = self._source.project
        return (self._store.records.projects().named(name) or key_for_name(name)) if name else SHARED

    def _take(self, found: Found) -> None:
        if not isinstance(found, Skipped | Deferred | Document | Entry):
            raise SourceFailed(self._misfit(found))
        mark = found if isinstance(found, Skipped) else items.item_id(self._project, self._source.name, found.key)
        if mark in self._handled:
            return
        self._handled.add(mark)
        if isinstance(found, Skipped):
            self._skip(found)
        else:
            self._compare(str(mark), found)

    def _skip(self, skipped: Skipped) -> None:
        listed = self._report.failed if skipped.failed else self._report.skipped
        listed.append(Skip(shown(skipped.path), shown(skipped.reason)))
        if skipped.failed:
            self._kept.add(items.item_id(self._project, self._source.name, skipped.key))
            self._complete &= bool(skipped.key)

    def _compare(self, id_: str, found: Deferred | Document | Entry) -> None:
        content = found.version if isinstance(found, Deferred) else repr(found)
        wanted = stable_id(_release(), self._source.type, found.path, content)
        seen, live = self._seen.get(id_, Seen("")), self._live.get(id_)
        place = items.place_id(found.path, found.key)
        if seen.version == wanted and live and seen.stamp == live.stamp:
            self._keep(id_)
        elif seen.version == wanted and seen.skipped:
            self._skip(Skipped(found.path, seen.skipped))
        elif not live and self._store.records.erased([id_, place]):
            self._seen.pop(id_, None)
            self._skip(Skipped(found.path, FORGOTTEN))
        elif isinstance(item := self._reading.read(found) if isinstance(found, Deferred) else found, Skipped):
            self._skip(Skipped(item.path, item.reason, item.failed, found.key))
            if not item.failed:
                self._seen[id_] = Seen(wanted, skipped=shown(item.reason))
        else:
            self._stage(self._change(id_, place, item), wanted)

    def _change(self, id_: str, place: str, item: Document | Entry) -> items.ItemEvent:
        if type(item) is not CARRIES.get(self._source.connector.pipeline):
            raise SourceFailed(self._misfit(item))
        try:
            data = redacted(item) | {"source": self._source.name}
        except TypeError as error:
            raise SourceFailed(f"its connector gave what JSON cannot hold for {shown(item.path)}: {error}") from error
        return items.ItemEvent(DOCUMENT if isinstance(item, Document) else ENTRY, id_, data, (place,))

    def _misfit(self, found: TranscriptPath | Document | Entry) -> str:
        pipeline = self._source.connector.pipeline
        return f'its connector gave a {type(found).__name__}, which the pipeline "{pipeline}" does not take'

    def _stage(self, change: items.ItemEvent, wanted: str) -> None:
        live = self._live.get(change.id)
        stored = self._store.records.event(change.id) if live else None
        ignored = {"commit": ""}
        if live and stored and stored.data | ignored == change.data | ignored:
            self._seen[change.id] = Seen(wanted, live.stamp)
            self._keep(change.id)
            return
        (self._report.changed if live else self._report.added).append(change.data["path"])
        self._kept.add(change.id)
        self._batch.append((change, wanted))
        self._batch_size += len(change.data.get("text", ""))
        overdue = time.monotonic() - self._batch_start > BATCH_SECONDS
        if overdue or len(self._batch) >= BATCH_ITEMS or self._batch_size >= BATCH_CHARACTERS:
            self._commit()

    def _keep(self, id_: str) -> None:
        self._kept.add(id_)
        self._report.unchanged += 1

    def _commit(self) -> None:
        batch, self._batch, self._batch_size = self._batch, [], 0
        if self._dry_run:
            return
        if batch:
            if self._source.project:
                self._project = open_project(self._store, self._source.project)
            logged = items.commit(self._store, self._source.name, self._project, [change for change, _ in batch])
            self._seen |= {c.id: Seen(wanted, logged[c.id].stamp) for c, wanted in batch if c.id in logged}
        self._state.remember(self._seen)
        self._batch_start = time.monotonic()

    def _retire_the_rest(self) -> None:
        gone = {id_: live for id_, live in self._live.items() if id_ not in self._kept}
        self._report.retired = items.paths_of(self._store.records, gone)
        self._seen = {id_: seen for id_, seen in self._seen.items() if id_ in self._handled}
        if gone and not self._dry_run:
            with self._store.writing():
                self._commit()  # first, so that a page that was only renamed is never missing
                items.retire(self._store, self._source.name, gone)


@cache
def _release() -> str:
    """A new release may convert or redact better, so it reads everything once more."""
    return version("hardwon")
