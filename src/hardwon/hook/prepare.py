"""What the store prepares for hooks, which `table` then reads. This module is not on their path."""

from collections.abc import Iterator

from hardwon.ids import brief_id
from hardwon.store.features import HookTable
from hardwon.store.records import Records

Rows = Iterator[tuple[object, ...]]


def _places(records: Records, _: str) -> Rows:
    projects = records.projects()
    yield from ((folder, "folder", key) for folder, key in projects.folders().items())
    yield from ((remote, "remote", project.key) for project in projects for remote in project.remotes)


def _names(records: Records, _: str) -> Rows:
    return ((project.key, project.name) for project in records.projects())


def _briefs(records: Records, project: str) -> Rows:
    if brief := records.node(brief_id(project)):
        yield project, brief.text


def _fixes(records: Records, project: str) -> Rows:
    for case in (entry.node for entry in records.scan(project=project, kind="case")):
        if (details := case.details)["served"]:
            yield details["signature"], project, case.id, case.author, details["worked"] - details["failed"], case.text


HOOK_TABLES = (
    HookTable("places", "place TEXT, kind TEXT, project TEXT", _places, whole=True),
    HookTable("names", "project TEXT PRIMARY KEY, name TEXT", _names, whole=True),
    HookTable("briefs", "project TEXT PRIMARY KEY, text TEXT", _briefs),
    HookTable(
        "fixes",
        "signature TEXT, project TEXT, id TEXT, author TEXT, lead INTEGER, text TEXT, PRIMARY KEY (signature, project)",
        _fixes,
    ),
)
