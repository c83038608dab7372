"""One name for a file in all of a project's clones and worktrees: its path from the root."""

import posixpath
import re
from collections.abc import Iterable

_ABSOLUTE = re.compile(r"/|~/|[A-Za-z]:/")
_HOME = re.compile(r"(?:[A-Z]:)?(?:/(?:home|Users)/[^/]+|/root)?/?")
_WORKTREE = re.compile(r"(?:.*?/)??(?:\.claude/worktrees|[^/]*[.-]worktrees|\.trees)/[^/]+/")


class FileNames:
    """`folders` are those in which the project's conversations ran. One inside another is a subfolder, not a root."""

    def __init__(self, folders: Iterable[str]) -> None:
        self._roots = sorted({f"{folder}/" for folder in map(_plain, folders) if not _HOME.fullmatch(folder)}, key=len)

    def of(self, path: str, folder: str = "") -> str:
        """`folder` is where a relative path starts. A file outside the project keeps its whole path."""
        path = _plain(path)
        if folder and not _ABSOLUTE.match(path):
            path = _plain(f"{folder}/{path}")
        path = path.removeprefix(next(filter(path.startswith, self._roots), ""))
        return path[found.end() :] if (found := _WORKTREE.match(path)) else path


def is_named(name: str, wanted: str) -> bool:
    """Whether `name` is the file `wanted`, or lies in that folder.

    A clone in which no conversation started has no known root. There, a path with a folder in it is enough.
    """
    if name == wanted or name.startswith(f"{wanted}/"):
        return True
    return bool(_ABSOLUTE.match(name)) and "/" in wanted and name.endswith(f"/{wanted}")


def is_in_project(name: str) -> bool:
    return not _ABSOLUTE.match(name)


def _plain(path: str) -> str:
    path = posixpath.normpath(path.replace("\\", "/")) if path else ""
    return path[0].upper() + path[1:] if path[1:2] == ":" else path
