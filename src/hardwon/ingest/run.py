"""Transcripts into the log: find the files, see what is new, learn from it, commit, embed."""

import os
from collections.abc import Iterable
from pathlib import Path

from hardwon.agents.paths import exists
from hardwon.agents.transcripts.folders import agent_folders, find_transcripts
from hardwon.agents.transcripts.reader import EmptyTranscript, ForeignFile, NotATranscript, open_transcript
from hardwon.errors import NotFound
from hardwon.home import is_paused
from hardwon.ingest.intake import LAST_INGEST
from hardwon.ingest.progress import Progress, logged_path
from hardwon.ingest.redacting import redact_again
from hardwon.store.embed import embed_if_possible
from hardwon.store.embedded import file_lock
from hardwon.store.store import Store, healing
from hardwon.types.answers import IngestReport, Skip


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
    given = [Path(os.path.expanduser(path)) for path in paths]
    if missing := next((path for path in given if not exists(str(path))), None):
        raise NotFound(f"{missing} does not exist.")
    if is_paused(str(store.home)):
        return IngestReport(paused=True)
    files = list(find_transcripts(given or agent_folders()))
    store.refresh()
    redact_again(store)
    progress, report = Progress(store.records), IngestReport()
    changed = files if again else progress.changed(files)
    transcripts, skipped = _sift(changed, named=bool(given))
    if transcripts:
        from hardwon.ingest.ingestion import Ingestion

        store.make_home()
        with file_lock(store.home / "ingest.lock", wait=True):
            report = Ingestion(store, project, named=bool(given)).run(transcripts, again)
        (store.home / LAST_INGEST).touch()
    report.unchanged, report.skipped = len(files) - len(changed), skipped + report.skipped
    if project:
        projects = store.records.projects()
        for other in sorted(progress.projects(files) - {projects.named(project)}):
            store.reporter.warn(
                f'Transcripts that were read before stay in "{projects.name(other)}". See `mem project merge`.'
            )
    if store.config.has("llm"):
        from hardwon.gate.regate.run import after_ingest

        after_ingest(store)
    if embed:
        report.embedded = embed_if_possible(store)
    return report


def _sift(files: Iterable[Path], named: bool) -> tuple[list[Path], list[Skip]]:
    """The transcripts among `files`. Agents' own folders always hold other files, which deserve no word and no lock."""
    transcripts, skipped = [], []
    for file in files:
        try:
            open_transcript(file)
            transcripts.append(file)
        except NotATranscript as error:
            if not isinstance(error, EmptyTranscript) and (named or not isinstance(error, ForeignFile)):
                skipped.append(Skip(logged_path(file), str(error)))
    return transcripts, skipped
