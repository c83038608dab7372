"""Adding, listing and removing sources."""

import os
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from msgspec.structs import asdict

from hardwon.config import Config, did_you_mean
from hardwon.errors import ConfigError, HardwonError, NotFound
from hardwon.sources.configured import blocks, configured_source, proposed_source
from hardwon.sources.documents.git import is_remote
from hardwon.sources.reports import SourceStatus, SyncReport
from hardwon.sources.sync import items, sync_source
from hardwon.sources.sync.state import SourceState
from hardwon.store.embed import embed_if_possible
from hardwon.store.store import Store, healing
from hardwon.types.documents import Pipeline

LOCAL_PATHS = ("path", "token_file")
"""Settings that are saved as absolute paths, since a later sync runs in another folder."""


def reference_block(location: str, ref: str = "") -> dict[str, Any]:
    """The block for documentation at a folder, an Obsidian vault, a git repository or `s3://bucket/prefix`."""
    at_ref = {"ref": ref} if ref else {}
    if location.startswith("s3://"):
        bucket, _, prefix = location.removeprefix("s3://").partition("/")
        return {"type": "s3", "bucket": bucket} | ({"prefix": prefix.rstrip("/") + "/"} if prefix else {}) | at_ref
    if is_remote(location):
        return {"type": "git", "url": location} | at_ref
    path = _absolute(location)
    if os.path.isfile(path):
        folder, name = os.path.split(path)
        literal = "".join(f"\\{character}" if character in "[]*?\\" else character for character in name)
        return {"type": "git" if ref else "folder", "path": folder, "include": [f"/{literal}"]} | at_ref
    is_vault = os.path.isdir(os.path.join(path, ".obsidian"))
    return {"type": "git" if ref else "obsidian" if is_vault else "folder", "path": path} | at_ref


def add_source(store: Store, name: str, block: Mapping[str, Any], *, embed: bool = True) -> SyncReport:
    """Sync a source and save its block in `config.yaml`, in place of one of that name and pipeline.

    A source that cannot be read at all raises, and leaves the file as it was.
    """
    block = {k: _absolute(str(v)) if k in LOCAL_PATHS and v else v for k, v in block.items() if v not in (None, [])}
    source, config, state = proposed_source(name, block), Config(store.home), SourceState(store.home, name)
    _refuse_other_pipeline(config, name, source.connector.pipeline)
    config.edited(["sources", name], dict(block))  # A file that cannot be edited should stop it before the work.
    with state.lock():
        report = sync_source(store, source, state)
        if report.error and not (report.added or report.changed):
            if name not in blocks(config):
                state.delete()
            raise HardwonError(f'Source "{name}" was not added: {report.error}')
        _save(store, name, block)
        state.record(report)
    return SyncReport(report.ok, [report], embed_if_possible(store) if embed else 0)


@healing
def remove_source(store: Store, name: str, pipeline: Pipeline | None = None) -> int:
    """Take its block out and retire its items, whose number is returned. What transcripts taught stays."""
    config, state = Config(store.home), SourceState(store.home, name)
    known = {*blocks(config), *items.item_counts(store)}
    if name not in known:
        raise NotFound(f'There is no source "{name}"{did_you_mean(name, known)}.')
    if pipeline:
        _refuse_other_pipeline(config, name, pipeline)
    with state.lock(), store.writing():
        if name in blocks(config):
            _save(store, name, None)
        live = items.live_items(store, name)
        items.retire(store, name, live)
        state.delete()
    return len(live)


def list_sources(store: Store, pipeline: Pipeline | None = None) -> list[SourceStatus]:
    """With their health. It contacts no source. Those whose pipeline cannot be told are always listed."""
    config, counts = Config(store.home), items.item_counts(store)
    names = dict.fromkeys([*blocks(config), *sorted(counts)])
    statuses = [_status(store, config, name, counts[name]) for name in names]
    return [status for status in statuses if pipeline is None or status.pipeline in (pipeline, "")]


def _status(store: Store, config: Config, name: str, documents: int) -> SourceStatus:
    health = SourceState(store.home, name).health()
    facts: dict[str, Any] = asdict(health) | {"name": name, "documents": documents}
    if health.last_success:
        facts["lag_seconds"] = int((datetime.now(UTC) - datetime.fromisoformat(health.last_success)).total_seconds())
    if name not in blocks(config):
        return SourceStatus(**facts)
    try:
        source = configured_source(config, name)
    except ConfigError as error:
        return SourceStatus(**facts, type="invalid", problem=str(error))
    return SourceStatus(
        **facts,
        type=source.type,
        pipeline=source.connector.pipeline,
        location=source.location,
        project=source.project,
        problem=health.last_error if health.last_error_time > health.last_success else "",
    )


def _refuse_other_pipeline(config: Config, name: str, pipeline: Pipeline) -> None:
    with suppress(ConfigError):  # A block with a mistake may always be replaced or removed.
        if name in blocks(config) and (old := configured_source(config, name)).connector.pipeline != pipeline:
            raise HardwonError(
                f'"{name}" is a source of type {old.type}. To remove it, run `mem source remove {name}`.'
            )


def _save(store: Store, name: str, block: Mapping[str, Any] | None) -> None:
    with store.locked():
        Config(store.home).set(["sources", name], None if block is None else dict(block))


def _absolute(path: str) -> str:
    return os.path.abspath(os.path.expanduser(path))
