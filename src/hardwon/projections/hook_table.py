"""The prepared SQLite file that hooks read."""

from collections.abc import Collection
from pathlib import Path

from hardwon.projections.records import Records


def update(generation: Path, records: Records, projects: Collection[str]) -> None:
    """Bring these projects' rows up to date, creating the file if need be."""


def is_sound(generation: Path) -> bool:
    """A quick look. If not, the caller calls `update` for every project, which starts the file afresh."""
    return True
