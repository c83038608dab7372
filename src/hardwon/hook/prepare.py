"""What the store prepares for hooks, which `table` then reads. This module is not on their path."""

from collections.abc import Iterator

from hardwon.brief.applies import applies_to
from hardwon.brief.show import ranking
from hardwon.failures.hints import hints
from hardwon.hook.needs import needs
from hardwon.hook.statements import KINDS, line, worth
from hardwon.ids import brief_id
from hardwon.store.features import HookTable
from hardwon.store.records import Records
from hardwon.types.points import Point

Rows = Iterator[tuple[object, ...]]
WORTH_ON_A_FILE = 0.3


def _places(records: Records, _: str) -> Rows:
    return iter(records.projects().places())


def _names(records: Records, _: str) -> Rows:
    return ((project.key, project.name) for project in records.projects())


def _briefs(records: Records, project: str) -> Rows:
    if brief := records.node(brief_id(project)):
        yield project, brief.text


def points_by_line(records: Records, project: str) -> dict[str, Point]:
    return {f"- {point.text}": point for point in ranking(records, project).points}


def _points(records: Records, project: str) -> Rows:
    for text, point in points_by_line(records, project).items():
        yield project, text, point.id, " ".join(point.cites), "\n".join(needs(point.text))


def _files(records: Records, project: str) -> Rows:
    """From the project's shortlist, whose length is bounded, so that a write costs the same in a long history."""
    ranked = ranking(records, project)
    named = {point.id: point.applies.files for point in (*ranked.points, *ranked.narrow)}
    named = {each.id: applies_to(each.text).files for each in ranked.shortlist} | named
    for node in records.nodes_with([id_ for id_, files in named.items() if files]):
        for path in named[node.id] if node.kind in KINDS and worth(node) >= WORTH_ON_A_FILE else ():
            is_folder = path.endswith("/")
            if not is_folder or worth(node) == 1:
                name = path.rstrip("/").rpartition("/")[2] + "/" * is_folder
                yield name, project, path, node.id, is_folder - worth(node), line([node]), " ".join(node.parents)


HOOK_TABLES = (
    HookTable("places", "place TEXT, kind TEXT, project TEXT", _places, whole=True),
    HookTable("names", "project TEXT PRIMARY KEY, name TEXT", _names, whole=True),
    HookTable("briefs", "project TEXT PRIMARY KEY, text TEXT", _briefs),
    HookTable("points", "project TEXT, line TEXT, id TEXT, covers TEXT, needs TEXT", _points),
    HookTable(
        "files",
        "name TEXT, project TEXT, path TEXT, id TEXT, rank REAL, text TEXT, covers TEXT, "
        "UNIQUE (name, project, path, id)",
        _files,
    ),
    HookTable(
        "hints",
        "signature TEXT, project TEXT, id TEXT, author TEXT, rank INTEGER, lead INTEGER, needs TEXT, text TEXT, "
        "PRIMARY KEY (signature, project, rank)",
        hints,
    ),
)
