"""The prepared SQLite file that hooks read. It is replaced whole, so a hook needs no lock and never waits."""

import sqlite3
from collections.abc import Collection
from contextlib import closing
from pathlib import Path

from hardwon.home import write_atomically
from hardwon.ids import brief_id
from hardwon.store.records import Records

FILE = "hooks.sqlite"
SCHEMA = """
CREATE TABLE places (place TEXT NOT NULL, kind TEXT NOT NULL, project TEXT NOT NULL);
CREATE TABLE names (project TEXT PRIMARY KEY, name TEXT NOT NULL);
CREATE TABLE briefs (project TEXT PRIMARY KEY, text TEXT NOT NULL);
CREATE TABLE fixes (signature TEXT NOT NULL, project TEXT NOT NULL, id TEXT NOT NULL, author TEXT NOT NULL,
    lead INTEGER NOT NULL, text TEXT NOT NULL, PRIMARY KEY (signature, project));
"""


def update(generation: Path, records: Records, projects: Collection[str]) -> None:
    """Bring these projects' rows up to date, creating the file if need be."""
    with closing(sqlite3.connect(":memory:")) as table:
        if is_sound(generation):
            table.deserialize((generation / FILE).read_bytes())
        else:
            table.executescript(SCHEMA)
        table.execute("PRAGMA secure_delete = ON")
        with table:
            _write_places(table, records)
            for project in projects:
                _write_project(table, records, project)
        write_atomically(generation / FILE, table.serialize(), durable=False)


def is_sound(generation: Path) -> bool:
    """A quick look. If not, the caller calls `update` for every project, which starts the file afresh."""
    try:
        with closing(sqlite3.connect(f"{(generation / FILE).as_uri()}?mode=ro&immutable=1", uri=True)) as table:
            table.execute("SELECT 1 FROM fixes LIMIT 1")
            return table.execute("PRAGMA quick_check(1)").fetchone() == ("ok",)
    except sqlite3.Error:
        return False


def _write_places(table: sqlite3.Connection, records: Records) -> None:
    projects = records.projects()
    places = [(folder, "folder", key) for folder, key in projects.folders().items()]
    places += [(remote, "remote", project.key) for project in projects for remote in project.remotes]
    table.execute("DELETE FROM places")
    table.execute("DELETE FROM names")
    table.executemany("INSERT INTO places VALUES (?, ?, ?)", places)
    table.executemany("INSERT INTO names VALUES (?, ?)", [(project.key, project.name) for project in projects])


def _write_project(table: sqlite3.Connection, records: Records, project: str) -> None:
    table.execute("DELETE FROM briefs WHERE project = ?", [project])
    table.execute("DELETE FROM fixes WHERE project = ?", [project])
    if brief := records.node(brief_id(project)):
        table.execute("INSERT INTO briefs VALUES (?, ?)", [project, brief.text])
    cases = (entry.node for entry in records.scan(project=project, kind="case"))
    rows = [
        (
            case.details["signature"],
            project,
            case.id,
            case.author,
            case.details["worked"] - case.details["failed"],
            case.text,
        )
        for case in cases
        if case.details["served"]
    ]
    table.executemany("INSERT INTO fixes VALUES (?, ?, ?, ?, ?, ?)", rows)
