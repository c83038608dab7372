"""The pipeline of a source of transcripts. Ingest keeps its own read positions, and retires nothing."""

from pathlib import Path

from hardwon.agents.transcripts.folders import find_transcripts
from hardwon.errors import NotFound
from hardwon.ingest.progress import Progress
from hardwon.ingest.run import ingest
from hardwon.sources.configured import ConfiguredSource
from hardwon.sources.connector import Folders
from hardwon.sources.reports import SourceReport
from hardwon.sources.sync.scanning import Scanner, SourceFailed, shown
from hardwon.store.store import Store
from hardwon.types.answers import Skip
from hardwon.types.documents import Skipped, TranscriptPath


def sync_transcripts(store: Store, source: ConfiguredSource, folders: Folders, dry_run: bool) -> SourceReport:
    report = SourceReport(source.name)
    try:
        found = list(Scanner(source, folders).scan())
        for item in found:
            if isinstance(item, Skipped):
                (report.failed if item.failed else report.skipped).append(Skip(shown(item.path), shown(item.reason)))
        paths = [Path(item.path) for item in found if isinstance(item, TranscriptPath)]
        files = list(find_transcripts(paths))
        report.changed = [shown(str(path)) for path in Progress(store.records).changed(files)]
        report.unchanged = len(files) - len(report.changed)
        if paths and not dry_run:  # Without a path, ingest would read the agents' own folders.
            report.ingest = ingest(store, paths, project=source.project or None, embed=False)
            report.skipped += report.ingest.skipped
    except (SourceFailed, NotFound) as error:
        report.error = str(error)
    return report
