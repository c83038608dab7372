"""What a sync reports, and what is known about a source between syncs."""

from msgspec import Struct

from hardwon.types.answers import IngestReport, Skip


class SourceReport(Struct):
    """One source's drift, as paths. In a dry run it is what a sync would do."""

    name: str
    added: list[str] = []
    changed: list[str] = []
    retired: list[str] = []
    unchanged: int = 0
    skipped: list[Skip] = []
    failed: list[Skip] = []
    """Items that should have been read. Their stored versions stay."""
    error: str = ""
    """Why the source as a whole could not be read. Then nothing was retired."""
    ingest: IngestReport | None = None
    """Of a source of transcripts."""

    @property
    def ok(self) -> bool:
        return not (self.error or self.failed)


class SyncReport(Struct, frozen=True):
    ok: bool
    sources: list[SourceReport]
    embedded: int = 0
    dry_run: bool = False


class Health(Struct, frozen=True):
    """Times are UTC, and empty for never. `last_error` stays after a later success."""

    last_success: str = ""
    last_error: str = ""
    last_error_time: str = ""


class SourceStatus(Health, frozen=True, kw_only=True):
    name: str
    type: str = ""
    """Empty if the log holds its documents and `config.yaml` has no block for it."""
    pipeline: str = ""
    location: str = ""
    project: str = ""
    documents: int = 0
    """Its live documents or entries."""
    lag_seconds: int | None = None
    """Since its last success."""
    problem: str = ""
    """What is wrong now: a mistake in its block, or the error of its latest sync."""
