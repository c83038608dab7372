"""Which changes the search indexes and the views must follow, as rows of the `due` table."""

from collections.abc import Iterable, Iterator, Set

from hardwon.store.protocols import Database
from hardwon.types.indexed import Facets, Indexed

REMOVAL = 0
_RANKS = {"T": 2}
"""Memory (1) is embedded before the archive."""


def changes(old: Indexed | None, new: Indexed | None) -> Iterator[tuple[str, str, int, str]]:
    for target in ("lexical", "vectors"):
        before, after = indexed(target, old), indexed(target, new)
        if before == after:
            continue
        if old and before:
            yield target, old.corpus, REMOVAL, old.node.id
        if new and after:
            yield target, new.corpus, rank(new), new.node.id


def mark_views(db: Database, projects: Set[str]) -> None:
    db.execute_many("INSERT INTO due VALUES ('views', '', 0, ?) ON CONFLICT DO NOTHING", [[key] for key in projects])


def mark_parts(db: Database, parts: Iterable[tuple[str, ...]]) -> None:
    """`parts` are (project, about)."""
    rows = [[" ".join(part)] for part in parts]
    db.execute_many("INSERT INTO due VALUES ('views', 'parts', 0, ?) ON CONFLICT DO NOTHING", rows)


def rank(entry: Indexed) -> int:
    return _RANKS.get(entry.node.level, 1)


def indexed(target: str, entry: Indexed | None) -> tuple[object, ...] | None:
    """All that the target holds of an entry; `None` if it does not belong there."""
    if entry is None or not (text := entry.words if target == "lexical" else entry.meaning):
        return None
    return text, entry.context if target == "lexical" else "", entry.corpus, Facets.of(entry.node), entry.node.time
