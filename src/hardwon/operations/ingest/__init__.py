"""Transcripts into the log: find the files, see what is new, learn from it, commit, embed."""

import os
from collections.abc import Iterable
from pathlib import Path

from hardwon.errors import NotFound
from hardwon.home import is_paused
from hardwon.operations.embed import embed_if_possible
from hardwon.operations.ingest.progress import Progress
from hardwon.operations.store import Store, healing
from hardwon.sources.transcripts.folders import agent_folders, find_transcripts
from hardwon.types.answers import IngestReport


@healing
def ingest(
    store: Store,
    paths: Iterable[str | os.PathLike[str]] = (),
    *,
    project: str | None = None,
    embed: bool = True,
    again: bool = False,
) -> IngestReport:
    """Without `paths`, the installed agents' own folders. `again` reads files from their start."""
    given = [Path(path).expanduser() for path in paths]
    if missing := next((path for path in given if not path.exists()), None):
        raise NotFound(f"{missing} does not exist.")
    if is_paused(str(store.home)):
        return IngestReport(paused=True)
    files = list(find_transcripts(given or agent_folders()))
    store.refresh()
    report = IngestReport(unchanged=len(files))
    if again or Progress(store.records).changed(files):
        from hardwon.operations.ingest.run import Ingestion

        with store.writing():
            report = Ingestion(store, project, name_strays=bool(given)).run(files, again)
    if store.config.has("llm"):
        from hardwon.operations.regate import after_ingest

        after_ingest(store)
    if embed:
        report.embedded = embed_if_possible(store)
    return report
