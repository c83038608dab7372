"""Reading the file that `prepare` describes."""

import os
import sqlite3

from hardwon.home import current_generation
from hardwon.hook.wording import Item, brief_lines, fix
from hardwon.ids import ID_LENGTH
from hardwon.places import project_at

SHARED = "0" * ID_LENGTH
"""As in `types.events`, which this path cannot afford to import."""


class Table:
    def __init__(self, home: str) -> None:
        path = os.path.abspath(os.path.join(current_generation(home) or home, "hooks.sqlite"))
        path = path.replace(os.sep, "/").lstrip("/")
        for character in "%?#":
            path = path.replace(character, f"%{ord(character):02X}")
        self._db = sqlite3.connect(f"file:///{path}?mode=ro&immutable=1", uri=True)

    def __enter__(self) -> "Table":
        return self

    def __exit__(self, *_: object) -> None:
        self._db.close()

    def project_at(self, folder: str) -> str:
        """Its key, or nothing."""
        return project_at(self._db.execute("SELECT place, kind, project FROM places"), folder) or ""

    def brief(self, project: str) -> list[tuple[Item, list[str]]]:
        """Each line, with what it needs of the working tree. Outside any project, the rules for everywhere."""
        key = [project or SHARED]
        text = "".join(text for (text,) in self._db.execute("SELECT text FROM briefs WHERE project = ?", key))
        points = {
            line: rest for line, *rest in self._rows("SELECT line, id, covers, needs FROM points", "project", key)
        }
        found = []
        for item in brief_lines(text):
            id_, covers, needs = points.get(item.text, (item.id, "", ""))
            found.append((item._replace(id=id_, covers=covers.split()), needs.splitlines()))
        return found

    def about(self, path: str, but: str) -> list[tuple[str, str, Item]]:
        """What any project says of a file of this name, or a folder on this path: (project, as written, item).

        What was said in the conversation `but` is left out.
        """
        *folders, name = path.replace(os.sep, "/").split("/")
        names = [name, *(f"{folder}/" for folder in folders)]
        rows = self._rows("SELECT rank, project, path, id, text, covers, conversation FROM files", "name", names)
        return [
            (project, written, Item(id_, text, covers=covers.split(), cues=[written]))
            for _, project, written, id_, text, covers, conversation in sorted(rows)
            if not (but and conversation == but)
        ]

    def fixes(self, signature: str, project: str, *, anywhere: bool) -> list[tuple[str, Item]]:
        """Each with what it needs: those of `project`, and then other projects' by their track record."""
        rows = self._rows("SELECT project, rank, lead, id, author, needs, text FROM hints", "signature", [signature])
        names = dict(self._db.execute("SELECT project, name FROM names")) if rows and anywhere else {}
        return [
            (needs, fix(case, text, author, "" if owner == project else names[owner]))
            for owner, _, _, case, author, needs, text in sorted(rows, key=lambda r: (r[0] != project, r[1], -r[2], r))
            if owner == project or owner in names
        ]

    def _rows(self, select: str, column: str, values: list[str]) -> list[tuple]:
        """None from a table that the file lacks: after an upgrade, it is as it was until the store is next opened."""
        if not self._db.execute("SELECT 1 FROM sqlite_master WHERE name = ?", select.split()[-1:]).fetchone():
            return []
        return self._db.execute(f"{select} WHERE {column} IN ({', '.join('?' * len(values))})", values).fetchall()
