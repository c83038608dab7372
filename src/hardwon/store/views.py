"""The projections that are rendered from the records, project by project: the vault and the hook's table.

They are files in a home, and replicas share one record store. So the records number each round of changes and note
each project's last, and each home notes the round that its own files show.
"""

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
    write_atomically(generation / SHOWN, str(_round(records)).encode(), durable=False)


def _open_round(indexes: Indexes) -> tuple[list[str], list[str], bool]:
    """The projects and parts that changed, and whether a name went, which another project may have taken."""
    records, due = indexes.records, indexes.due("views", "", 2**31)
    parts = indexes.due("views", "parts", 2**31)
    names = " ".join(f"{project.key}={project.name}" for project in records.projects())
    number = _round(records) + 1
    renamed = number == 1 or not set(records.meta("names").split(" ")) <= {"", *names.split(" ")}
    changed = every_project(records) if renamed else [project for _, project in due]
    if changed:
        with records.db.transaction():
            records.set_meta("names", names)
            for project in ("all", *changed):
                records.set_meta(f"round {project}", str(number))
        indexes.done("views", "", due)
        indexes.done("views", "parts", parts)
    return changed, [part for _, part in parts], renamed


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
