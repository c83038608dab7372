"""Keeping the vault's files equal to what the folds render, and leaving everything else in it alone."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from hardwon.home import write_atomically
from hardwon.ids import stable_id
from hardwon.store.features import Features
from hardwon.store.records import Records
from hardwon.store.vault.markup import link, note, ownership
from hardwon.types.events import SHARED

FRONT_PAGE, HALF_WRITTEN = "hardwon.md", ".hardwon.tmp"
_PATHS = "SELECT path FROM notes"


def render(features: Features, records: Records, project: str) -> dict[str, str]:
    """All of a project's notes, by path."""
    owners = _owners(features, records, project)
    return {path: text for owner in owners for path, text in _notes(features, records, owner).items()}


def _owners(features: Features, records: Records, project: str) -> list[str]:
    """Notes belong to a project's key, or to that and a part's `about` after a space."""
    types = [type_.name for fold in features.folds if fold.part_notes for type_ in fold.types]
    clause, values = records.where(project=project, type=types)
    parts = records.db.execute(f"SELECT DISTINCT about FROM events{clause}", values)
    return [project, *sorted(f"{project} {about}" for (about,) in parts)]


def _notes(features: Features, records: Records, owner: str) -> dict[str, str]:
    project, is_part, about = owner.partition(" ")
    notes: dict[str, str] = {}
    for fold in features.folds:
        if is_part and fold.part_notes:
            notes |= fold.part_notes(records, project, about)
        elif fold.notes and not is_part:
            notes |= fold.notes(records, project)
    return notes


def every_project(records: Records) -> list[str]:
    return sorted({SHARED, *(key for (key,) in records.db.execute("SELECT DISTINCT project FROM events"))})


def has_vault(folder: Path) -> bool:
    return (folder / FRONT_PAGE).exists()


def _is_current(path: str, present: bytes, wanted: bytes) -> bool:
    """A drafted skill is there to be edited, so only its mark is compared."""
    if path.endswith("/SKILL.md"):
        mark = re.compile(ownership(path).encode() + rb"[\w-]*")
        return mark.findall(present)[:1] == mark.findall(wanted)[:1]
    return present == wanted


class Vault:
    def __init__(self, features: Features, folder: Path, records: Records) -> None:
        self._features = features
        self._folder = folder
        self._records = records

    def update(self, owners: Collection[str]) -> None:
        """Write the notes of these projects and parts that changed, and remove those that are gone."""
        (self._folder / HALF_WRITTEN).unlink(missing_ok=True)
        for owner in owners:
            self._replace(owner, _notes(self._features, self._records, owner))
        self._replace("", {FRONT_PAGE: self._front_page()})

    def restore(self, projects: Collection[str] | None = None) -> None:
        """Trust nothing that is remembered about the files of these projects, or of any."""
        records = self._records
        for project in [""] if projects is None else projects:
            records.db.execute("DELETE FROM notes WHERE owner = '' OR owner LIKE ?", [f"{project}%"])
        projects = every_project(records) if projects is None else projects
        self.update([owner for project in projects for owner in _owners(self._features, records, project)])
        for path in list(self._left_over(self._paths())):
            self._remove(path)

    def differences(self) -> Iterator[str]:
        wanted = {FRONT_PAGE: self._front_page()}
        for project in every_project(self._records):
            wanted |= render(self._features, self._records, project)
        for path, text in wanted.items():
            if (content := self._read(path)) is None:
                yield f"{self._folder / path} is missing"
            elif not _is_current(path, content, text.encode()) and self._is_own(path):
                yield f"{self._folder / path} is not what the log says"
        yield from (f"{self._folder / path} is left over" for path in self._left_over(wanted))

    def _front_page(self) -> str:
        briefs = sorted(path for (path,) in self._records.db.execute(f"{_PATHS} WHERE path LIKE 'projects/%/brief.md'"))
        listing = "\n".join(f"- {link(path, path.split('/')[1])}" for path in briefs)
        return note(FRONT_PAGE, {}, "# Projects", listing or "Nothing is known yet. Run `mem ingest`.")

    def _paths(self) -> set[str]:
        return {path for (path,) in self._records.db.execute(_PATHS)}

    def _replace(self, owner: str, notes: dict[str, str]) -> None:
        db = self._records.db
        old: dict[str, str] = dict(db.execute("SELECT path, digest FROM notes WHERE owner = ?", [owner]))
        for path in old.keys() - notes.keys():  # first, because a new name may differ from the old in case alone
            self._remove(path)
        digests = {path: stable_id(text) for path, text in notes.items()}
        for path, text in notes.items():
            if old.get(path) != digests[path]:
                self._write(path, text.encode())
        if digests != old:
            with db.transaction():
                db.execute("DELETE FROM notes WHERE owner = ?", [owner])
                db.execute_many(
                    "INSERT INTO notes VALUES (?, ?, ?) ON CONFLICT (path) DO UPDATE"
                    " SET owner = excluded.owner, digest = excluded.digest",
                    [(path, owner, digest) for path, digest in digests.items()],
                )

    def _read(self, path: str, size: int = -1) -> bytes | None:
        try:
            with (self._folder / path).open("rb") as file:
                return file.read(size)
        except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
            return None

    def _is_own(self, path: str) -> bool:
        opening = self._read(path, 8192)
        return opening is not None and ownership(path).encode() in opening

    def _left_over(self, wanted: Collection[str]) -> Iterator[str]:
        for file in self._folder.rglob("*.md"):
            path = file.relative_to(self._folder).as_posix()
            if path not in wanted and self._is_own(path):
                yield path

    def _write(self, path: str, content: bytes) -> None:
        present = self._read(path)
        if not present or (not _is_current(path, present, content) and self._is_own(path)):
            (self._folder / path).parent.mkdir(parents=True, exist_ok=True)
            write_atomically(self._folder / path, content, durable=False, via=str(self._folder / HALF_WRITTEN))

    def _remove(self, path: str) -> None:
        if self._is_own(path):
            (self._folder / path).unlink()
            with suppress(OSError):  # stops at the first folder that is not empty
                for parent in Path(path).parents[:-1]:
                    (self._folder / parent).rmdir()
