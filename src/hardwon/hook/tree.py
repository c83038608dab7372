"""What the working tree holds now. It is walked only when a plain look does not settle the question."""

from __future__ import annotations

import os
import re

MOST_ENTRIES = 20_000
MADE = frozenset({".git", ".next", ".venv", "__pycache__", "build", "dist", "node_modules", "target", "vendor", "venv"})
"""Folders that tools fill. They are not walked, and a fresh clone lacks them."""
RUNNERS = {
    "npm": (("package.json",), r'"{}"\s*:'),
    "make": (("Makefile", "makefile", "GNUmakefile"), r"(?m)^[^\t#\n=]*{}[^\n=]*:|^-?include\b|^%"),
    "just": (("justfile", "Justfile", ".justfile"), r"(?m)^(?:alias |@)?{}\b|^(?:import|mod)\b"),
}
"""Where each keeps its tasks, and what shows that a task is there or may come from another file."""


class Tree:
    def __init__(self, folder: str) -> None:
        self._above = [os.path.abspath(folder)]
        while not os.path.exists(os.path.join(self._above[-1], ".git")):
            if (parent := os.path.dirname(self._above[-1])) == self._above[-1]:
                self._root = self._above[0]
                break
            self._above.append(parent)
        else:
            self._root = self._above[-1]
        self._files: dict[str, list[str]] | None = None
        self._whole = True

    def has(self, needs: list[str]) -> bool:
        """Whether each path, and each task such as `make lint`, is there. In doubt it is."""
        return all(self._has_task(*need.split()) if " " in need else self._has_path(need) for need in needs)

    def means(self, written: str, path: str) -> bool:
        """Whether a file or folder, as someone wrote it, is that at `path` or above it. `mod.rs` may be any of many."""
        inside = f"/{os.path.relpath(path, self._root)}".replace(os.sep, "/")
        if written.endswith("/"):
            return f"/{written}" in inside
        if inside == f"/{written}" or not inside.endswith(f"/{written}"):
            return inside == f"/{written}"
        return len(self._ending(written)) <= 1

    def _has_path(self, path: str) -> bool:
        if MADE & set(path.split("/")) or any(os.path.lexists(os.path.join(top, path)) for top in self._above):
            return True
        return bool(self._ending(path)) or not self._whole

    def _has_task(self, runner: str, task: str) -> bool:
        names, pattern = RUNNERS[runner]

        def defined(path: str) -> bool:
            if not (os.path.isfile(path) and os.access(path, os.R_OK)):
                return False
            with open(path, encoding="utf-8", errors="replace") as file:
                return bool(re.search(pattern.format(re.escape(task)), file.read(1 << 20)))

        if any(defined(os.path.join(top, name)) for top in self._above for name in names):
            return True
        found = [path for name in names for path in self._ending(name)]
        return not found or not self._whole or any(map(defined, found))

    def _ending(self, written: str) -> list[str]:
        if self._files is None:
            self._files = self._walk()
        named = self._files.get(written.rpartition("/")[2], [])
        return [path for path in named if path.replace(os.sep, "/").endswith(f"/{written}")]

    def _walk(self) -> dict[str, list[str]]:
        """Paths by their last part. A worktree inside this tree is no part of it."""
        found: dict[str, list[str]] = {}
        count = 0
        for folder, folders, files in os.walk(self._root):
            if folder != self._root and ".git" in files and "worktrees" in folder:
                folders.clear()
                continue
            for name in folders + files:
                found.setdefault(name, []).append(os.path.join(folder, name))
            folders[:] = [name for name in folders if name not in MADE]
            if (count := count + len(folders) + len(files)) > MOST_ENTRIES:
                break
        self._whole = bool(found) and count <= MOST_ENTRIES  # of a folder that is gone, nothing can be said
        return found
