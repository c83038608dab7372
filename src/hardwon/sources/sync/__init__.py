"""Bringing the log in line with the sources. It can be killed at any point: the next sync goes on from the log."""

from collections.abc import Iterable

from hardwon.config import Config, did_you_mean
from hardwon.errors import ConfigError, NotFound
from hardwon.sources.configured import ConfiguredSource, blocks, configured_source
from hardwon.sources.reports import SourceReport, SyncReport
from hardwon.sources.sync.run import SyncRun
from hardwon.sources.sync.state import SourceState
from hardwon.store.embed import embed_if_possible
from hardwon.store.store import Store, healing


def sync(store: Store, names: Iterable[str] = (), *, dry_run: bool = False, embed: bool = True) -> SyncReport:
    """The named sources, or all. One that fails is in the report, and the others go on."""
    config = Config(store.home)  # A server outlives edits of the file.
    known = blocks(config)
    wanted = list(dict.fromkeys(names)) or list(known)
    if unknown := [name for name in wanted if name not in known]:
        raise NotFound(f'{config.path} has no source "{unknown[0]}"{did_you_mean(unknown[0], known)}.')
    reports = [_sync_named(store, name, dry_run) for name in wanted]
    embedded = embed_if_possible(store) if embed and reports and not dry_run else 0
    return SyncReport(all(report.ok for report in reports), reports, embedded, dry_run)


def _sync_named(store: Store, name: str, dry_run: bool) -> SourceReport:
    state = SourceState(store.home, name)
    with state.lock():
        config = Config(store.home)
        if name not in blocks(config):  # It was removed while an earlier source was synced.
            return SourceReport(name)
        try:
            source = configured_source(config, name)
        except ConfigError as error:
            return SourceReport(name, error=str(error))
        report = sync_source(store, source, state, dry_run=dry_run)
        if not dry_run:
            state.record(report)
    return report


@healing
def sync_source(store: Store, source: ConfiguredSource, state: SourceState, *, dry_run: bool = False) -> SourceReport:
    """The caller holds `state.lock()`. The store's own lock is taken only to commit."""
    if store.is_behind():
        store.catch_up()
    if source.connector.pipeline == "transcripts":
        from hardwon.sources.sync.transcripts import sync_transcripts

        return sync_transcripts(store, source, state.folders, dry_run)
    return SyncRun(store, source, state, dry_run).run()
