"""The projects that the log's `project` events describe."""

import re
from collections.abc import Iterable, Iterator

from msgspec import Struct

from hardwon.config import did_you_mean
from hardwon.errors import NotFound
from hardwon.places import KnownPlace, plain_remote
from hardwon.store.events import ProjectData
from hardwon.types.events import SHARED


class Project(Struct):
    key: str
    name: str = ""
    folders: list[str] = []
    remotes: list[str] = []
    given_names: list[str] = []
    """All that a person has called it; each still finds it."""


def base_name(folder_or_remote: str) -> str:
    return re.split(r"[/\\]", folder_or_remote.rstrip("/\\"))[-1]


class Projects:
    """`events` are (key of the stream's project, data), oldest first."""

    def __init__(self, events: Iterable[tuple[str, ProjectData]], visible: frozenset[str] | None = None) -> None:
        events = [(key, data) for key, data in events if SHARED not in (key, data.into)]
        self._merged: dict[str, str] = {}
        for key, data in events:
            if data.into and self.canonical(key) != self.canonical(data.into):
                self._merged[self.canonical(key)] = self.canonical(data.into)
        self._all: dict[str, Project] = {}
        self._folders: dict[str, str] = {}
        for key, data in events:
            self.learn(key, data)
        self._name_all()
        self._visible = visible

    def __iter__(self) -> Iterator[Project]:
        return iter(sorted((p for p in self._all.values() if self._shows(p.key)), key=lambda p: p.name.casefold()))

    def canonical(self, key: str) -> str:
        """The key of the project that `key` has been merged into, or `key`."""
        while key in self._merged:
            key = self._merged[key]
        return key

    def merged(self) -> dict[str, str]:
        return {key: self.canonical(key) for key in self._merged}

    def learn(self, key: str, data: ProjectData) -> None:
        project = self._all.setdefault(self.canonical(key), Project(self.canonical(key)))
        if data.dropped:
            project.folders = [folder for folder in project.folders if folder != data.folder]
            project.remotes = [remote for remote in project.remotes if remote != data.remote]
            if self._folders.get(data.folder) == project.key:
                del self._folders[data.folder]
            return
        for known, value in (
            (project.folders, data.folder),
            (project.remotes, plain_remote(data.remote)),
            (project.given_names, data.name),
        ):
            if value and value not in known:
                known.append(value)
        if data.name and key == project.key:
            project.name = data.name
        if data.folder:
            self._folders[data.folder] = project.key

    def get(self, key: str) -> Project | None:
        return self._all.get(self.canonical(key))

    def name(self, key: str) -> str:
        """Empty for the reserved project."""
        project = self.get(key)
        return "" if key == SHARED else project.name if project else key[:8]

    def named(self, name: str) -> str | None:
        """The key for a name, a former name or a key."""
        projects = list(self)
        for matches in (
            lambda p: name in (p.name, p.key),
            lambda p: name in p.given_names,
            lambda p: name.casefold() == p.name.casefold(),
        ):
            if found := next(filter(matches, projects), None):
                return found.key
        return None

    def find(self, name: str) -> str:
        if key := self.named(name):
            return key
        hint = did_you_mean(name, [project.name for project in self])
        raise NotFound(f'There is no project "{name}"{hint}. `mem project list` shows them all.')

    def folders(self) -> dict[str, str]:
        """Each root folder seen, with the project that it last belonged to."""
        return {folder: key for folder, key in self._folders.items() if self._shows(key)}

    def places(self) -> list[KnownPlace]:
        """What `hardwon.places` tells a folder's project by."""
        folders = [(folder, "folder", key) for folder, key in self.folders().items()]
        return folders + [(remote, "remote", project.key) for project in self for remote in project.remotes]

    def disregard(self, folders: Iterable[str]) -> None:
        """As if these folders had never been seen. The names stay."""
        for folder in folders:
            self._folders.pop(folder, None)
            for project in self._all.values():
                project.folders = [known for known in project.folders if known != folder]

    def _shows(self, key: str) -> bool:
        return self._visible is None or key in self._visible

    def _name_all(self) -> None:
        """Given names first, then older projects: a later one of the same name gets a suffix."""
        taken: set[str] = set()
        for project in sorted(self._all.values(), key=lambda p: not p.name):
            places = [*project.remotes, *project.folders, *project.given_names]
            name = project.name or next(filter(None, map(base_name, places)), project.key[:8])
            project.name = f"{name}-{project.key[:6]}" if name.casefold() in taken else name
            taken.add(project.name.casefold())
