"""What the store prepares for hooks, which `table` then reads. This module is not on their path."""

from collections.abc import Iterator

from hardwon.brief.applies import applies_to
from hardwon.brief.show import ranking
from hardwon.failures.fold import failures
from hardwon.failures.hints import hints
from hardwon.hook.needs import needs
from hardwon.hook.statements import KINDS, files_of, is_good, is_safe, line, worth
from hardwon.ids import brief_id
from hardwon.store.events import TRANSCRIPT
from hardwon.store.features import HookTable
from hardwon.store.records import Records
from hardwon.types.points import Point

Rows = Iterator[tuple[object, ...]]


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
    said = [each for each in ranked.shortlist if is_good(each) and applies_to(each.text).files]
    points = [point.id for point in (*ranked.points, *ranked.narrow) if point.applies.files]
    mended = _mended(records, project)
    entries = records.entries({*points, *mended, *(each.id for each in said)}).values()
    transcripts = records.events(TRANSCRIPT, about={entry.group for entry in entries})
    conversations = {event.about: event.data.conversation for event in transcripts}
    for entry in sorted(entries, key=lambda entry: entry.node.id):
        node, conversation = entry.node, conversations.get(entry.group, "")
        for path in mended.get(node.id) or (files_of(node) if node.kind in KINDS and is_safe(node) else ()):
            is_folder = path.endswith("/")
            if worth(node) == 1 or (worth(node) and not is_folder):
                name, rank = path.rstrip("/").rpartition("/")[2] + "/" * is_folder, is_folder - worth(node)
                yield name, project, path, node.id, rank, line(node), " ".join(node.parents), conversation


def _mended(records: Records, project: str) -> dict[str, list[str]]:
    """By its case's id, the files whose edit cured a failure that came back in another conversation."""
    fixes = (each.cases[0] for each in failures(records, project=project) if each.cases and each.conversations > 1)
    return {
        fix.id: list(dict.fromkeys(step.text.partition("\n")[0].replace("\\", "/") for step in fix.steps))
        for fix in fixes
        if not (fix.doubt or fix.harm) and all(step.kind == "edit" for step in fix.steps)
    }


HOOK_TABLES = (
    HookTable("places", "place TEXT, kind TEXT, project TEXT", _places, whole=True),
    HookTable("names", "project TEXT PRIMARY KEY, name TEXT", _names, whole=True),
    HookTable("briefs", "project TEXT PRIMARY KEY, text TEXT", _briefs),
    HookTable("points", "project TEXT, line TEXT, id TEXT, covers TEXT, needs TEXT", _points),
    HookTable(
        "files",
        "name TEXT, project TEXT, path TEXT, id TEXT, rank REAL, text TEXT, covers TEXT, conversation TEXT, "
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
