"""The projections that are rendered from the records, project by project: the vault and the hook's table."""

from pathlib import Path

from hardwon.projections import hook_table
from hardwon.projections.indexes import Indexes
from hardwon.projections.vault.files import Vault, every_project


def views_are_whole(home: Path, indexes: Indexes) -> bool:
    return Vault(home / "vault", indexes.records).exists and hook_table.is_sound(home / "index" / indexes.generation)


def update_views(home: Path, indexes: Indexes) -> None:
    records, generation = indexes.records, home / "index" / indexes.generation
    vault, due = Vault(home / "vault", records), indexes.due("views", "", 2**31)
    names = " ".join(f"{project.key}={project.name}" for project in records.projects())
    known_names = records.meta("names").split(" ")
    if not (records.meta("views") and views_are_whole(home, indexes) and set(known_names) <= {"", *names.split(" ")}):
        # A new generation, a lost file, or a new name, which may have taken another project's.
        generation.mkdir(parents=True, exist_ok=True)
        vault.restore()
        hook_table.update(generation, records, every_project(records))
    elif due:
        vault.update([project for _, project in due])
        hook_table.update(generation, records, [project for _, project in due])
    else:
        return
    records.set_meta("names", names)
    records.set_meta("views", "written")
    indexes.done("views", "", due)
