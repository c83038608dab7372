"""A folder of transcripts as a source, so that `mem source sync` ingests it."""

from collections.abc import Iterator
from typing import ClassVar

from hardwon.sources.connector import Folders, SourceSettings
from hardwon.sources.documents.files import existing_folder
from hardwon.types.documents import Found, Pipeline, TranscriptPath


class TranscriptsConnector:
    pipeline: ClassVar[Pipeline] = "transcripts"

    class Settings(SourceSettings, frozen=True, kw_only=True):
        path: str

    def __init__(self, settings: Settings, folders: Folders) -> None:
        self._path = settings.path

    def scan(self) -> Iterator[Found]:
        yield TranscriptPath(str(existing_folder(self._path)))
