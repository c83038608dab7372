"""Asking the memory a question."""

from collections.abc import Collection

from msgspec.structs import replace

from hardwon.errors import HardwonError
from hardwon.operations.store import Store, healing
from hardwon.recall.search import Request, search
from hardwon.types.answers import Answer
from hardwon.types.entries import Filter
from hardwon.types.events import SHARED
from hardwon.types.nodes import DEFAULT_LEVELS


@healing
def query(
    store: Store,
    text: str,
    *,
    project: str | None = None,
    levels: Collection[str] = DEFAULT_LEVELS,
    kinds: Collection[str] | None = None,
    k: int = 10,
    strategy: str = "auto",
    floor: float | None = None,
) -> Answer:
    """`project` is a name or a key. The reserved project's references belong to every project."""
    if not text.strip():
        raise HardwonError("The query is empty.")
    records = store.records
    projects = records.projects()
    allowed = frozenset((projects.find(project), SHARED)) if project else None
    if store.access.read is not None:
        allowed = store.access.read & allowed if allowed else store.access.read
    only = Filter(allowed, frozenset(levels), frozenset(kinds) if kinds else None)
    answer = search(store.indexes, records, store.embedder, Request(text, only, k, strategy, floor))
    return replace(answer, hits=[replace(hit, project=projects.name(hit.project)) for hit in answer.hits])
