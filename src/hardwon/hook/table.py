"""Reading the file that `prepare` describes."""

import os
import sqlite3

from hardwon.errors import NotFound
from hardwon.home import current_generation
from hardwon.places import is_within, locate


class Table:
    def __init__(self, home: str) -> None:
        if not (generation := current_generation(home)):
            raise NotFound(f"{home} has no index. `mem ingest` makes one")
        path = os.path.abspath(os.path.join(generation, "hooks.sqlite")).replace(os.sep, "/").lstrip("/")
        for character in "%?#":
            path = path.replace(character, f"%{ord(character):02X}")
        self._db = sqlite3.connect(f"file:///{path}?mode=ro&immutable=1", uri=True)

    def __enter__(self) -> "Table":
        return self

    def __exit__(self, *_: object) -> None:
        self._db.close()

    def project_at(self, folder: str) -> str | None:
        """Only the sure signs: a project that has moved is recognised once a transcript from there is ingested."""
        root, remote = locate(folder)
        places = self._db.execute("SELECT place, kind, project FROM places").fetchall()
        remotes = {place: project for place, kind, project in places if kind == "remote"}
        folders = {place: project for place, kind, project in places if kind == "folder"}
        if remote in remotes:
            return remotes[remote]
        if os.path.exists(os.path.join(root, ".git")):
            # Another repository may have been cloned where this project used to be.
            return None if remote and folders.get(root) in remotes.values() else folders.get(root)
        return folders.get(max((known for known in folders if is_within(root, known)), key=len, default=""))

    def brief(self, project: str | None) -> str:
        row = self._db.execute("SELECT text FROM briefs WHERE project = ?", [project]).fetchone()
        return row[0] if row else ""

    def fixes(self, signature: str, first: str | None) -> list[tuple[str, str, str, str, str]]:
        """Each project's best fix as (project, its name, case, author, text): that of `first`, then by track record."""
        sql = """SELECT project, name, id, author, text FROM fixes JOIN names USING (project) WHERE signature = ?
            ORDER BY project IS ? DESC, lead DESC, id"""
        return self._db.execute(sql, [signature, first]).fetchall()
