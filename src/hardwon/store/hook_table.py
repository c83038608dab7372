"""The prepared SQLite file that hooks read. It is replaced whole, so a hook needs no lock and never waits."""

import os
import sqlite3
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import closing, suppress
from pathlib import Path

from hardwon.home import write_atomically
from hardwon.store.features import Features
from hardwon.store.records import Records, marks

FILE, HELD = "hooks.sqlite", "hooks.held"


def update(features: Features, generation: Path, records: Records, projects: Collection[str]) -> None:
    """Bring these projects' rows up to date, creating the file if need be."""
    with closing(sqlite3.connect(":memory:")) as db:
        if is_sound(generation):
            db.deserialize(_path(generation).read_bytes())
        _fill(features, db, records, projects)
        db.execute("VACUUM")  # so that no old row stays in free space
        write_atomically(generation / FILE, db.serialize(), durable=False)
    (generation / HELD).unlink(missing_ok=True)


def hold(generation: Path) -> None:
    """Take the file from the hooks until the next `update`."""
    with suppress(FileNotFoundError):
        os.replace(generation / FILE, generation / HELD)


def is_held(generation: Path) -> bool:
    return (generation / HELD).exists()


def is_sound(generation: Path) -> bool:
    """A quick look. If not, the caller calls `update` for every project, which starts the file afresh."""
    try:
        with closing(_read(generation)) as db:
            has_tables = db.execute("SELECT 1 FROM sqlite_master LIMIT 1").fetchone()
            return bool(has_tables) and db.execute("PRAGMA quick_check(1)").fetchone() == ("ok",)
    except sqlite3.Error:
        return False


def differing(features: Features, generation: Path, records: Records, projects: Collection[str]) -> Iterator[str]:
    """The names of the tables that do not hold what `records` says."""
    with closing(sqlite3.connect(":memory:")) as wanted, closing(_read(generation)) as held:
        _fill(features, wanted, records, projects)
        for table in features.hook_tables:
            sql = f"SELECT * FROM {table.name}"
            try:
                if Counter(held.execute(sql)) != Counter(wanted.execute(sql)):
                    yield table.name
            except sqlite3.Error:
                yield table.name


def _path(generation: Path) -> Path:
    return generation / (HELD if is_held(generation) else FILE)


def _read(generation: Path) -> sqlite3.Connection:
    return sqlite3.connect(f"{_path(generation).as_uri()}?mode=ro&immutable=1", uri=True)


def _fill(features: Features, db: sqlite3.Connection, records: Records, projects: Collection[str]) -> None:
    with db:
        for table in features.hook_tables:
            db.execute(f"CREATE TABLE IF NOT EXISTS {table.name} ({table.columns})")
            for project in [""] if table.whole else projects:
                db.execute(f"DELETE FROM {table.name} WHERE ? IN ('', project)", [project])
                if rows := list(table.rows(records, project)):
                    db.executemany(f"INSERT INTO {table.name} VALUES {marks(rows[0])}", rows)
