"""Choosing and reading the files under a folder."""

import os
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct
from pathspec import GitIgnoreSpec

from hardwon.errors import HardwonError
from hardwon.sources.connector import SourceSettings
from hardwon.types.documents import Skipped

MEGABYTE = 1_000_000
NEVER_READ = (".*", "node_modules/", "__pycache__/")
"""Left out unless `exclude` takes them back, as in `!.github/`."""


class FileSettings(SourceSettings, frozen=True, kw_only=True):
    """Which files of a folder, repository or bucket are read. Patterns are written as in `.gitignore`."""

    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    max_megabytes: Annotated[float, Meta(gt=0)] = 20


class Selection:
    """Applies `FileSettings` to relative paths with forward slashes."""

    def __init__(self, settings: FileSettings) -> None:
        try:
            self._include = GitIgnoreSpec.from_lines(settings.include or ["*"])
            self._exclude = GitIgnoreSpec.from_lines([*NEVER_READ, *settings.exclude])
        except ValueError as error:
            raise HardwonError(f"{error}. Write `include` and `exclude` as in .gitignore.") from error
        self._max_megabytes = settings.max_megabytes

    def enters(self, folder: str) -> bool:
        return not self._exclude.match_file(folder + "/")

    def takes(self, key: str) -> bool:
        return self._include.match_file(key) and not self._exclude.match_file(key)

    def oversized(self, path: str, size: int) -> Skipped | None:
        if size <= self._max_megabytes * MEGABYTE:
            return None
        return Skipped(path, f"it has {size / MEGABYTE:.1f} MB, and max_megabytes is {self._max_megabytes:g}")


class File(Struct, frozen=True):
    """A regular file. `key` is its path from the root, with forward slashes."""

    key: str
    path: Path

    def read(self) -> bytes:
        try:
            return self.path.read_bytes()
        except OSError as error:
            raise HardwonError(f"it cannot be read ({error.strerror})") from error


def existing_folder(path: str) -> Path:
    """A configured folder as an absolute path."""
    folder = Path(os.path.abspath(os.path.expanduser(path)))
    if not os.path.isdir(folder):
        cause = "is not a folder" if os.path.exists(folder) else "does not exist"
        raise HardwonError(f"{folder} {cause}. Correct the path, or mount the drive that holds it.")
    return folder


def walk(root: Path, settings: FileSettings, home: Path) -> Iterator[File | Skipped]:
    """The chosen files under `root` in a fixed order, leaving out hardwon's `home`."""
    real_root, real_home, selection = root.resolve(), home.resolve(), Selection(settings)
    if real_root.is_relative_to(real_home):
        raise HardwonError(f"{root} is inside hardwon's own home, which would learn from itself. Name another folder.")

    def detour(target: Path, key: str, is_folder: bool) -> str:
        if target.is_relative_to(real_home):
            return "it is hardwon's own home"
        if not target.is_relative_to(real_root):
            return "it is a link that leaves the source's folder"
        own_key = target.relative_to(real_root).as_posix()
        read_elsewhere = own_key != key and (is_folder or selection.takes(own_key))
        return "it is a link to another part of the source" if read_elsewhere else ""

    def visit(folder: Path, prefix: str) -> Iterator[File | Skipped]:
        try:
            names = sorted(os.listdir(folder))
        except OSError as error:
            yield Skipped(str(folder), f"it cannot be listed ({error.strerror})", failed=True)
            return
        for name in names:
            path, key = folder / name, prefix + name
            is_folder = os.path.isdir(path)
            if not (selection.enters(key) if is_folder else selection.takes(key)):
                continue
            may_lead_away = is_folder or os.path.islink(path)  # A folder may be a Windows junction.
            if may_lead_away and (reason := detour(Path(os.path.realpath(path)), key, is_folder)):
                yield Skipped(str(path), reason)
            elif is_folder:
                yield from visit(path, key + "/")
            else:
                yield _regular(File(key, path), selection)

    return visit(root, "")


def _regular(file: File, selection: Selection) -> File | Skipped:
    try:
        status = file.path.stat()
    except OSError as error:
        return Skipped(str(file.path), f"it cannot be read ({error.strerror})", failed=True, key=file.key)
    if not stat.S_ISREG(status.st_mode):
        return Skipped(str(file.path), "it is not a regular file")
    return selection.oversized(str(file.path), status.st_size) or file
