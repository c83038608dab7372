"""Telling which project a folder belongs to, and naming and merging projects."""

import os

from msgspec import Struct

from hardwon import places
from hardwon.config import did_you_mean
from hardwon.errors import HardwonError, NotFound
from hardwon.ids import stable_id
from hardwon.redact import redact
from hardwon.store.clock import later
from hardwon.store.events import PROJECT, TRANSCRIPT, WRITER, ProjectData
from hardwon.store.projects import Project, Projects, base_name
from hardwon.store.store import Access, Store
from hardwon.text.plain import one_line, printable
from hardwon.types.events import SHARED, new_id
from hardwon.types.turns import Place

LONGEST_NAME = 100
NOWHERE = "unfiled"
"""The project of transcripts that name no folder."""


class ProjectSummary(Struct, frozen=True):
    name: str
    key: str
    transcripts: int
    folders: list[str]
    remotes: list[str]


def key_for_name(name: str) -> str:
    return stable_id("project", "name", name)


def project_key(store: Store, name: str | None) -> str:
    """The named project, or without a name the current folder's. Raises `NotFound`."""
    projects = store.records.projects()
    if name:
        return projects.find(name)
    if key := project_at(projects, os.getcwd()):
        return key
    names = ", ".join(project.name for project in projects)
    hint = f"Choose one with --project: {names}" if names else "Run `mem ingest` first"
    raise NotFound(f"No known project has the folder {os.getcwd()}. {hint}.")


def project_at(projects: Projects, folder: str) -> str | None:
    return places.project_at(projects.places(), folder)


def walled(store: Store, key: str | None) -> Store:
    """The store as an agent that works in this project sees it: that project, and what belongs to none."""
    own = frozenset([key] if key else [])
    return store.restricted(Access(own | {SHARED}, own, frozenset()))


def own_projects(store: Store) -> Projects:
    """For filing. A teammate's `/workspace` says nothing about this machine's, whose history is not the team's."""
    records, writer = store.records, store.writer
    me = {"", *(event.data.author for event in records.events(WRITER, about=writer))}
    events, projects = records.events(PROJECT), records.projects()
    projects.disregard({e.data.folder for e in events} - {e.data.folder for e in events if e.author in me})
    return projects


def open_project(store: Store, name: str | None, folder: str | None = None) -> str:
    """The key of the named project, or of `folder`'s (default: the current one). It is created if it is new."""
    with store.writing():
        projects = own_projects(store)
        if not name and (key := project_at(projects, folder or os.getcwd())):
            return key
        known = {project.key: project.name for project in store.records.projects()}
        key, seen = Filing(projects).file(Place() if name else Place(folder or os.getcwd()), name)
        if key not in known:
            new = projects.name(key) or base_name(seen[0][1].remote or seen[0][1].folder)
            store.reporter.warn(f'Started the project "{new}"{did_you_mean(new, known.values())}.')
        record(store, seen)
        return key


class Filing:
    """Files places under projects. It remembers what it has decided, so that one ingest agrees with itself."""

    def __init__(self, projects: Projects) -> None:
        self.projects = projects
        self._located: dict[str, tuple[str, str]] = {}

    def locate(self, place: Place) -> tuple[str, str]:
        if place.folder not in self._located:
            self._located[place.folder] = places.locate(place.folder)
        root, remote = self._located[place.folder]
        return redact(printable(root)), places.plain_remote(place.remote) or remote

    def recognise(self, place: Place) -> Project | None:
        return self.projects.get(places.recognise(self.projects.places(), *self.locate(place)) or "")

    def file(self, place: Place, name: str | None, earlier: bool = False) -> tuple[str, list[tuple[str, ProjectData]]]:
        """The project's key, and what must be recorded about projects for that.

        `earlier` asks for what was in that folder before the repository that is there now.
        """
        root, remote = self.locate(place)
        name = checked_name(name) if name else "" if root or remote else NOWHERE
        if name:
            key = self.projects.named(name) or key_for_name(name)
        elif earlier:
            before = [p.key for p in self.projects if root in p.folders and remote not in p.remotes]
            key, remote = before[0] if len(before) == 1 else stable_id("project", "before", root, remote), ""
        else:
            key = found.key if (found := self.recognise(place)) else self.new_key(remote or root)
        key = self.projects.canonical(key)
        known = self.projects.get(key)
        news = ProjectData(
            name="" if known and (known.name or not name) else name,
            folder="" if known and root in known.folders else root,
            remote="" if known and remote in known.remotes else remote,
        )
        if news == ProjectData():
            return key, []
        self.projects.learn(key, news)
        return key, [(key, news)]

    def new_key(self, place: str) -> str:
        """The same on every machine, unless a project that was not recognised here has that key."""
        key = stable_id("project", "place", place)
        while self.projects.get(key):
            key = stable_id(key)
        return key


def record(store: Store, seen: list[tuple[str, ProjectData]]) -> None:
    for key, data in seen:
        store.append(key, [PROJECT.draft(new_id(), data, key, time=later(store.records, key, PROJECT))])


def list_projects(store: Store) -> list[ProjectSummary]:
    records = store.records
    return [
        ProjectSummary(p.name, p.key, records.count_events(TRANSCRIPT, p.key), p.folders, p.remotes)
        for p in records.projects()
    ]


def rename_project(store: Store, old: str, new: str) -> None:
    with store.writing():
        projects = store.records.projects()
        key, new = projects.find(old), checked_name(new)
        if any(p.key != key and p.name.casefold() == new.casefold() for p in projects):
            raise HardwonError(f'There is a project "{new}" already. To make the two one, use `mem project merge`.')
        record(store, [(key, ProjectData(name=new))])


def merge_projects(store: Store, source: str, target: str) -> None:
    with store.writing():
        projects = store.records.projects()
        old, new = projects.find(source), projects.find(target)
        if old == new:
            raise HardwonError(f'"{source}" and "{target}" are one project already.')
        # The target's name is recorded too, or it might take the name of the source's older remote.
        record(store, [(new, ProjectData(name=projects.name(new))), (old, ProjectData(into=new))])


def checked_name(name: str) -> str:
    name = redact(one_line(printable(name)))
    if not 0 < len(name) <= LONGEST_NAME:
        raise HardwonError(f"A project's name must have 1 to {LONGEST_NAME} characters.")
    return name
