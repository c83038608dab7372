"""Documents in a folder."""

import hashlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import ClassVar

from hardwon.errors import HardwonError
from hardwon.sources.connector import Folders
from hardwon.sources.documents.files import File, FileSettings, existing_folder, walk
from hardwon.sources.documents.formats import UNKNOWN_FORMAT, is_document, read_document
from hardwon.types.documents import Deferred, Document, Found, Pipeline, Skipped

Reader = Callable[[str, str, bytes], Document | Skipped]


class FolderConnector:
    pipeline: ClassVar[Pipeline] = "documents"

    class Settings(FileSettings, frozen=True, kw_only=True):
        path: str

    def __init__(self, settings: Settings, folders: Folders) -> None:
        self._settings = settings
        self._home = folders.home

    def scan(self) -> Iterator[Found]:
        return scan_folder(existing_folder(self._settings.path), self._settings, self._home, read_document)


def scan_folder(root: Path, settings: FileSettings, home: Path, read: Reader) -> Iterator[Found]:
    for file in walk(root, settings, home):
        if isinstance(file, Skipped):
            yield file
        elif is_document(file.key, settings):
            yield _deferred(file, read)
        else:
            yield Skipped(str(file.path), UNKNOWN_FORMAT)


def _deferred(file: File, read: Reader) -> Deferred | Skipped:
    path = str(file.path)
    try:
        content = file.read()
    except HardwonError as error:
        return Skipped(path, str(error), failed=True, key=file.key)
    # The bytes decide, since copying and restoring keep a file's time. Reading is cheap; converting is not.
    version = hashlib.sha256(content).hexdigest()
    return Deferred(key=file.key, path=path, version=version, read=partial(read, file.key, path, content))
