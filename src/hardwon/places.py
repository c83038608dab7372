"""Which project a folder belongs to. Hooks import this, so it uses `os` and `re` alone."""

import os
import re

TYPE_CHECKING = False  # importing `typing` would cost a tenth of a hook's time
if TYPE_CHECKING:
    from collections.abc import Iterable

KnownPlace = tuple[str, str, str]
"""A place, whether it is a `folder` or a `remote`, and its project's key."""

_WORKTREE = r"(?:[/\\]\.claude[/\\]worktrees|[/\\]?\.worktrees)[/\\].*"
"""Agents make worktrees here and remove them again, so the path must tell the root."""
_CODEBASE = """
    .git .hg .svn .jj CLAUDE.md AGENTS.md GEMINI.md pyproject.toml setup.py package.json Cargo.toml go.mod pom.xml
    build.gradle build.gradle.kts CMakeLists.txt Makefile Gemfile composer.json mix.exs ansible.cfg compose.yaml
    docker-compose.yml
"""


def project_at(known: "Iterable[KnownPlace]", folder: str) -> str | None:
    return recognise(known, *locate(folder))


def recognise(known: "Iterable[KnownPlace]", root: str, remote: str) -> str | None:
    """The one rule, for filing, hooks and MCP. In doubt there is no project: joining two would leak one's text."""
    remotes, folders = {}, {}
    for place, kind, project in known:
        if kind == "remote":
            remotes[place] = project
        else:
            folders[spelling(place)] = project
    if remote in remotes:
        return remotes[remote]
    here, in_git = spelling(root), os.path.exists(os.path.join(root, ".git"))
    if owner := folders.get(here):
        if owner in remotes.values():  # so another repository has taken its place, if there is one
            return None if remote or in_git else owner
        return None if remote and cloned_at(root) else owner  # a project may gain a remote, but not by a clone
    if remote or in_git:
        return None
    # ~ and ~/clients hold many projects, so only a codebase takes in the folders below it.
    above = max((folder for folder in folders if is_within(here, folder)), key=len, default="")
    if above and not _is_home(above) and (folders[above] in remotes.values() or _is_codebase(root, here, above)):
        return folders[above]
    return None


def locate(folder: str) -> tuple[str, str]:
    """The root folder and the remote. A folder that is gone, or in no repository, is its own root."""
    if folder[1:3] in (":/", ":\\"):  # Windows takes c:/work for C:\work
        folder = folder[0].upper() + folder[1:].replace("/", "\\")
    if not os.path.exists(os.path.join(folder, ".git")):
        folder = re.sub(_WORKTREE, "", folder).rstrip("/\\") or folder
    here = folder = folder.rstrip("/\\") or folder
    while os.path.isabs(here):
        marker = os.path.join(here, ".git")
        # A home folder under git holds dotfiles, and is not the project of everything below it.
        if os.path.exists(marker) and (here == folder or here != os.path.expanduser("~")):
            shared = _shared_git_folder(marker)
            root = os.path.dirname(shared) if os.path.basename(shared) == ".git" else re.sub(_WORKTREE, "", here)
            return root, _remote(_read(os.path.join(shared, "config")))
        here = parent if (parent := os.path.dirname(here)) != here else ""
    return folder, ""


def spelling(folder: str) -> str:
    """One spelling for comparing, whether Windows, WSL or Git Bash named the folder."""
    if folder.startswith("/") and not folder.startswith(("/mnt/", "/cygdrive/", "//")) and folder[2:3] != "/":
        return folder
    folder = re.sub(r"(?i)^//wsl(?:\$|\.localhost)/[^/]+|^//\?/", "", folder.replace("\\", "/"))
    drive = re.match(r"(?:/mnt|/cygdrive)?/([a-z])(?=/|$)|([A-Za-z]):", folder)
    return f"{drive[1] or drive[2]}:{folder[drive.end() :]}".lower().rstrip("/") if drive else folder


def plain_remote(url: str) -> str:
    """`git@GitHub.com:a/b.git` and `https://me:token@github.com/a/b` are both `github.com/a/b`.

    It is empty for a local path, and for an address that names no repository.
    """
    found = re.fullmatch(r"(?:[\w+]+://)?+(?:[^/]*@)?([^/:]{2,})(?::\d+(?=/))?[:/]+([^?#]+).*", url.strip())
    if not found or url.startswith(("file:", ".", "/")):
        return ""
    path = found[2].rstrip("/").removesuffix(".git").rstrip("/")
    return f"{found[1]}/{path}".lower() if re.search(r"\w[^/]*$", path) else ""


def cloned_at(root: str) -> int:
    """When this repository was cloned, in seconds since 1970. 0 if it began here, or git no longer knows."""
    first = re.match(r"0+ [^\t\n]* (\d+) [+-]\d{4}\tclone: ", _read(os.path.join(root, ".git", "logs", "HEAD")))
    return int(first[1]) if first else 0


def is_within(folder: str, root: str) -> bool:
    return folder == root or folder.startswith((root.rstrip("/") + "/", root.rstrip("\\") + "\\"))


def _is_home(folder: str) -> bool:
    """Anyone's home folder, or one above it."""
    mine = spelling(os.path.expanduser("~"))
    return is_within(mine, folder) or bool(re.fullmatch(r"/root|(?:/home|/Users|[a-z]:/users)/[^/]+", folder))


def _is_codebase(root: str, here: str, above: str) -> bool:
    """`root` is how this machine spells `here`, which lies below `above`."""
    for _ in range(here.count("/") - above.count("/")):
        root = os.path.dirname(root)
    return any(os.path.exists(os.path.join(root, name)) for name in _CODEBASE.split())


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
