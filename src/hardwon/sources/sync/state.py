"""What is kept about a source beside the log. All of it can be deleted: the next sync is merely slower."""

import shutil
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from hardwon.home import write_atomically
from hardwon.ids import stable_id
from hardwon.sources.connector import Folders
from hardwon.sources.reports import Health, SourceReport
from hardwon.store.embedded import file_lock
from hardwon.types.events import now

T = TypeVar("T")


class Seen(Struct, frozen=True, array_like=True):
    """What came of reading one version of an item: the event with this `stamp`, or a reason to skip it."""

    version: str
    stamp: str = ""
    skipped: str = ""


class SourceState:
    def __init__(self, home: Path, name: str) -> None:
        # The hash keeps `Docs` from `docs`, and `con` from the device, on any file system.
        self._folder = home / "sources" / f"{''.join(filter(str.isalnum, name))[:40]}-{stable_id(name)[:6]}"
        self.folders = Folders(home, self._folder / "cache")

    def lock(self) -> AbstractContextManager[bool]:
        """Two syncs of one source take turns, or the slower would retire what the faster has just added."""
        self.folders.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._folder.parent.mkdir(exist_ok=True)
        return file_lock(self._folder.with_suffix(".lock"), wait=True)

    def health(self) -> Health:
        return self._read("health.json", Health)

    def record(self, report: SourceReport) -> None:
        if report.ok:
            self._write("health.json", replace(self.health(), last_success=now()))
            return
        error = report.error or f"{report.failed[0].path}: {report.failed[0].reason}"
        more = f" (and {len(report.failed) - 1} more)" if len(report.failed) > 1 and not report.error else ""
        self._write("health.json", replace(self.health(), last_error=error + more, last_error_time=now()))

    def seen(self) -> dict[str, Seen]:
        return self._read("seen.json", dict[str, Seen])

    def remember(self, seen: dict[str, Seen]) -> None:
        self._write("seen.json", seen)

    def delete(self) -> None:
        for file in self._folder.rglob("objects/*/*"):
            file.chmod(0o700)  # git's objects are read-only, which on Windows keeps them from being deleted.
        shutil.rmtree(self._folder, ignore_errors=True)

    def _read(self, name: str, shape: type[T]) -> T:
        try:
            return msgspec.json.decode((self._folder / name).read_bytes(), type=shape)
        except (OSError, msgspec.DecodeError):
            return shape()

    def _write(self, name: str, value: Any) -> None:
        self._folder.mkdir(exist_ok=True)
        write_atomically(self._folder / name, msgspec.json.encode(value), durable=False)
