"""From a working folder to its root folder and git remote. Hooks import this, so it uses `os` and `re` alone."""

import os
import re

_WORKTREE = r"[/\\](?:\.claude[/\\]worktrees|\.worktrees)[/\\].*"
"""Agents make worktrees here and remove them again, so the path must tell the root."""


def locate(folder: str) -> tuple[str, str]:
    """The root folder and the remote. A folder that is gone, or in no repository, is its own root."""
    if folder[1:3] in (":/", ":\\"):  # Windows takes c:/work for C:\work
        folder = folder[0].upper() + folder[1:].replace("/", "\\")
    folder = re.sub(_WORKTREE, "", folder).rstrip("/\\") or folder
    here = folder if os.path.isabs(folder) else ""
    while here:
        marker = os.path.join(here, ".git")
        # A home folder under git holds dotfiles, and is not the project of everything below it.
        if os.path.exists(marker) and (here == folder or here != os.path.expanduser("~")):
            shared = _shared_git_folder(marker)
            root = os.path.dirname(shared) if os.path.basename(shared) == ".git" else here
            return root, _remote(_read(os.path.join(shared, "config")))
        here = parent if (parent := os.path.dirname(here)) != here else ""
    return folder, ""


def plain_remote(url: str) -> str:
    """`git@GitHub.com:a/b.git` and `https://me:token@github.com/a/b` are both `github.com/a/b`."""
    found = re.fullmatch(r"(?:[\w+]+://)?(?:[^/]*@)?([^/:]{2,})(?::\d+(?=/))?[:/]+([^?#]+).*", url.strip())
    local = url.startswith(("file:", ".", "/"))
    return f"{found[1]}/{found[2]}".rstrip("/").removesuffix(".git").lower() if found and not local else ""


def is_within(folder: str, root: str) -> bool:
    return folder == root or folder.startswith((root.rstrip("/") + "/", root.rstrip("\\") + "\\"))


def _shared_git_folder(marker: str) -> str:
    """A worktree's `.git` is a file that leads to the main clone's."""
    pointer = _read(marker).partition("gitdir:")[2].strip()
    own = os.path.join(os.path.dirname(marker), pointer) if pointer else marker
    return os.path.normpath(os.path.join(own, _read(os.path.join(own, "commondir")).strip()))


def _remote(config: str) -> str:
    urls = dict(re.findall(r'\[remote "([^"]*)"\][^\[]*?\burl\s*=\s*(\S+)', config))
    return plain_remote(urls.get("origin") or next(iter(urls.values()), ""))


def _read(path: str) -> str:
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.read(1 << 18)
    except (OSError, ValueError):
        return ""
