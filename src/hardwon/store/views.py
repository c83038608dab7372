"""The projections that are rendered from the records, project by project: the vault and the hook's table.

They are files in a home, and replicas share one record store. So the records number each round of changes and note
each project's last, and each home notes the round that its own files show.
"""

from collections.abc import Iterable
from pathlib import Path

from hardwon.home import write_atomically
from hardwon.store import hook_table
from hardwon.store.features import Features
from hardwon.store.indexes import Indexes
from hardwon.store.records import Records
from hardwon.store.vault.files import Vault, every_project, has_vault

SHOWN = "ROUND"


def views_are_whole(home: Path, indexes: Indexes) -> bool:
    held = hook_table.is_held(home / "index" / indexes.generation)
    return not held and 0 < _shown(home, indexes) == _round(indexes.records)


def update_views(features: Features, home: Path, indexes: Indexes) -> None:
    records, generation = indexes.records, home / "index" / indexes.generation
    vault, shown, before = Vault(features, home / "vault", records), _shown(home, indexes), _round(records)
    changed, parts, renamed = _open_round(indexes)
    if 0 < shown == before and not changed and not hook_table.is_held(generation):
        return
    if 0 < shown == before and not renamed:
        vault.update([*changed, *parts])
    else:
        # A new generation, a lost file, a new name, a kill, or another replica's work.
        since = shown if shown <= before else 0
        changed = [project for project in every_project(records) if not since or _round(records, project) > since]
        generation.mkdir(parents=True, exist_ok=True)
        vault.restore(changed if since else None)
    hook_table.update(features, generation, records, changed)
    _note_shown(home, indexes)


def update_parts(features: Features, home: Path, indexes: Indexes) -> None:
    """Only the notes of the parts that changed, ahead of `update_views`. Their projects stay due."""
    records, parts = indexes.records, indexes.due("views", "parts", 2**31)
    if parts and views_are_whole(home, indexes) and not _is_renamed(records):
        _count_round(records, {part.partition(" ")[0] for _, part in parts})
        indexes.done("views", "parts", parts)
        Vault(features, home / "vault", records).update([part for _, part in parts])
        _note_shown(home, indexes)


def _open_round(indexes: Indexes) -> tuple[list[str], list[str], bool]:
    """The projects and parts that changed, and `_is_renamed`."""
    records, due = indexes.records, indexes.due("views", "", 2**31)
    parts, renamed = indexes.due("views", "parts", 2**31), _is_renamed(records)
    changed = every_project(records) if renamed else [project for _, project in due]
    if changed:
        _count_round(records, changed)
        indexes.done("views", "", due)
        indexes.done("views", "parts", parts)
    return changed, [part for _, part in parts], renamed


def _count_round(records: Records, changed: Iterable[str]) -> None:
    number = _round(records) + 1
    with records.db.transaction():
        records.set_meta("names", _names(records))
        for project in ("all", *changed):
            records.set_meta(f"round {project}", str(number))


def _is_renamed(records: Records) -> bool:
    """Whether a name went since the last round, which another project may have taken."""
    return not _round(records) or not set(records.meta("names").split(" ")) <= {"", *_names(records).split(" ")}


def _names(records: Records) -> str:
    return " ".join(f"{project.key}={project.name}" for project in records.projects())


def _note_shown(home: Path, indexes: Indexes) -> None:
    write_atomically(home / "index" / indexes.generation / SHOWN, str(_round(indexes.records)).encode(), durable=False)


def _round(records: Records, project: str = "all") -> int:
    return int(records.meta(f"round {project}") or 0)


def _shown(home: Path, indexes: Indexes) -> int:
    """0 if a file is lost."""
    generation = home / "index" / indexes.generation
    if not (has_vault(home / "vault") and hook_table.is_sound(generation)):
        return 0
    try:
        return int((generation / SHOWN).read_bytes())
    except (FileNotFoundError, ValueError):
        return 0
