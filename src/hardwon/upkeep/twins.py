"""Projects that are plainly one codebase. Filing keeps them apart, and leaves the merge to the person."""

import os
import re
from collections.abc import Iterator
from itertools import permutations
from pathlib import Path
from typing import NamedTuple

from hardwon.places import plain_remote, spelling
from hardwon.store.events import PROJECT, TRANSCRIPT
from hardwon.store.projects import Project, base_name
from hardwon.store.records import Records


class Twins(NamedTuple):
    source: str
    target: str
    reason: str


def find_twins(records: Records) -> Iterator[Twins]:
    """Each source once, and only if a single project fits it."""
    projects = list(records.projects())
    broken = {
        event.project for event in records.events(PROJECT) if plain_remote(event.data.remote) == "" != event.data.remote
    }
    found: dict[str, list[Twins]] = {}
    for source, target in permutations(projects, 2):
        reason = _same_folder(source, target, source.key in broken) or _removed_worktree(records, source, target)
        if reason and not any(twins.target == source.name for twins in found.get(target.key, ())):
            found.setdefault(source.key, []).append(Twins(source.name, target.name, reason))
    return (fits[0] for fits in found.values() if len(fits) == 1)


def _same_folder(source: Project, target: Project, broken: bool) -> str:
    """The folder alone does not tell: another repository may have taken its place."""
    shared = [
        (ours, theirs) for ours in source.folders for theirs in target.folders if spelling(ours) == spelling(theirs)
    ]
    if not shared:
        return ""
    if source.remotes:
        paths = [{remote.partition("/")[2] for remote in project.remotes} for project in (source, target)]
        return "one folder, and one repository under two host names" if paths[0] & paths[1] else ""
    if broken:
        return "one folder, once with a broken git remote"
    return next((f"{ours} is {theirs}" for ours, theirs in shared if ours != theirs), "")


def _removed_worktree(records: Records, source: Project, target: Project) -> str:
    if source.remotes or len(source.folders) != 1:
        return ""
    (folder,) = source.folders
    for root in target.folders:
        name, path = re.escape(base_name(spelling(root))), spelling(folder)
        # ~/.codex/worktrees/1a2b/shop, ~/conductor/workspaces/shop/oslo, ~/shop-worktrees/fix
        layouts = rf"worktrees/(?:\w+/)?{name}(?:/[^/]+)?|(?:conductor/workspaces/{name}|{name}[._-]worktrees)/[^/]+"
        laid_out = re.search(rf"/(?:{layouts})$", path)
        beside = re.fullmatch(rf"{re.escape(spelling(root))}[._-][^/]+", path)
        gone = (laid_out or beside) and root != folder and not os.path.isdir(folder)
        if gone and (laid_out or _has_branch_of(records, source, Path(root))):
            return f"{folder} was a worktree of {root}"
    return ""


def _has_branch_of(records: Records, source: Project, root: Path) -> bool:
    """`shop-admin` beside `shop` may be a repository of its own, unless `shop` knows the branch that it was on."""
    branches = {event.data.place.branch for event in records.events(TRANSCRIPT, project=source.key)}
    packed = root / ".git" / "packed-refs"
    known = packed.read_text(encoding="utf-8", errors="replace") if packed.is_file() else ""
    return any(
        f"/{branch}\n" in known
        or any(os.path.isfile(root / ".git/refs" / kind / branch) for kind in ("heads", "remotes/origin"))
        for branch in branches - {"", "main", "master", "develop", "dev", "trunk", "HEAD"}
    )
