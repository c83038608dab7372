"""The connector for a folder of playbooks, skills or both."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import ClassVar

import msgspec

from hardwon.catalog.read.playbooks import read_playbooks
from hardwon.catalog.read.skill_files import read_skills
from hardwon.sources.connector import Folders
from hardwon.sources.documents.files import File, FileSettings, existing_folder, walk
from hardwon.types.documents import Entry, Pipeline, Skipped

Reader = Callable[[Sequence[File]], Iterator[Entry | Skipped]]
AGENT_FOLDERS = ("!.claude/", "!.agents/", "!.gemini/", "!.opencode/", "!.pi/")
"""Hidden, but where a project keeps its skills."""
NO_ENTRIES = ("_drafts/", "molecule/", "ansible_collections/", "site-packages/")
"""Skills that nobody accepted yet, a role's test playbooks, and other people's packages."""


class CatalogConnector:
    pipeline: ClassVar[Pipeline] = "catalog"
    readers: ClassVar[tuple[Reader, ...]] = (read_playbooks, read_skills)

    class Settings(FileSettings, frozen=True, kw_only=True):
        path: str

    def __init__(self, settings: Settings, folders: Folders) -> None:
        self._settings, self._home = settings, folders.home

    def scan(self) -> Iterator[Entry | Skipped]:
        exclude = (*AGENT_FOLDERS, *NO_ENTRIES, *self._settings.exclude)
        settings = msgspec.structs.replace(self._settings, exclude=exclude)
        files: list[File] = []
        for found in walk(existing_folder(settings.path), settings, self._home):
            if isinstance(found, File):
                files.append(found)
            elif found.failed or Path(found.path).suffix in ("", ".yml", ".yaml", ".md"):
                yield found
        for read in self.readers:
            yield from read(files)
