"""Asking the memory a question."""

import re
from collections.abc import Collection
from typing import Final

from msgspec.structs import replace

from hardwon.errors import HardwonError
from hardwon.models import reranker
from hardwon.redact import redact
from hardwon.search.fusion import FUSIONS
from hardwon.search.periods import bounds
from hardwon.search.pipeline import STRATEGIES, Request, Search
from hardwon.search.weights import fitted
from hardwon.store.store import Access, Store, healing
from hardwon.text.plain import clip, printable
from hardwon.types.answers import Answer
from hardwon.types.events import SHARED
from hardwon.types.indexed import Filter
from hardwon.types.nodes import DEFAULT_LEVELS, LEVELS

HITS, MOST_HITS = 5, 1000
STRATEGY: Final = "auto"
FUSION = "scores"


@healing
def query(
    store: Store,
    text: str,
    *,
    project: str | None = None,
    levels: Collection[str] = DEFAULT_LEVELS,
    kinds: Collection[str] | None = None,
    k: int = HITS,
    strategy: str = STRATEGY,
    floor: float | None = None,
    fusion: str = FUSION,
    agent: str | None = None,
    standing: str | None = None,
    since: str | None = None,
    until: str | None = None,
    prefer: str | None = None,
    rerank: bool = False,
    explain: bool = False,
) -> Answer:
    """`project` keeps to one project, and `prefer` ranks one first; both are names or keys.

    The reserved project's references belong to every project. `since` and `until` are days, and both count.
    """
    text = printable(text)
    _check(text, levels, k, strategy, floor, fusion)
    # A search server or an embedding endpoint may keep what it is asked.
    text = re.sub(r"\[REDACTED:[\w-]+\]", " ", redact(text))
    if rerank:
        reranker.require_reranker()
    records = store.records
    projects = records.projects()
    allowed = frozenset((projects.find(project), SHARED)) if project else None
    if store.access.read is not None:
        allowed = store.access.read & allowed if allowed else store.access.read
    since, until = bounds(since, until)
    only = Filter(
        project=allowed,
        level=frozenset(levels),
        kind=frozenset(kinds) if kinds else None,
        agent=frozenset([printable(agent)]) if agent else None,
        standing=frozenset([printable(standing)]) if standing else None,
        since=since,
        until=until,
    )
    first = projects.find(prefer) if prefer and not project else None
    reorder = reranker.rerank if rerank else None
    request = Request(
        text, only, k, strategy, fusion, fitted(), floor, first, reorder, explain, store.access == Access()
    )
    answer = Search(store.indexes, records, projects, store.embedder, request).answer()
    return replace(answer, hits=[replace(hit, project=projects.name(hit.project)) for hit in answer.hits])


def _check(text: str, levels: Collection[str], k: int, strategy: str, floor: float | None, fusion: str) -> None:
    if not text.strip():
        raise HardwonError('The query is empty. Ask something, such as "why did we drop Redis?".')
    choices = [("strategy", strategy, STRATEGIES), ("fusion", fusion, FUSIONS), *(("level", n, LEVELS) for n in levels)]
    for name, given, known in choices:
        if given not in known:
            raise HardwonError(f'There is no {name} "{clip(given, 40)}". Use one of {", ".join(known)}.')
    if not 1 <= k <= MOST_HITS:
        raise HardwonError(f"k must be from 1 to {MOST_HITS}, not {k}. `mem export` prints everything.")
    if floor is not None and not 0 <= floor <= 1:
        raise HardwonError(f"The floor must be from 0 (off) to 1, not {floor}.")
