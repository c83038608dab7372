"""Running both engines side by side. Either one stands in for the other."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from hardwon.errors import Unavailable
from hardwon.models.embedder import Embedder
from hardwon.models.minilm import HOW_TO_GET, MiniLM
from hardwon.projections.indexes import Indexes
from hardwon.projections.protocols import Scored
from hardwon.recall.search.route import Route
from hardwon.types.entries import Filter

if TYPE_CHECKING:
    import numpy as np


class Matches(Struct, frozen=True):
    """Raw BM25 scores and cosines. `None` stands for an engine that did not run."""

    lexical: Scored | None
    semantic: Scored | None
    depth: int


class Engines:
    """For one query. It is embedded once, however many corpora and filters it is run against."""

    def __init__(self, indexes: Indexes, embedder: Embedder | None, route: Route, strategy: str) -> None:
        self._indexes, self._embedder, self._route = indexes, embedder, route
        self._strategy = route.plan.strategy if strategy == "auto" else strategy
        self._asked_for = strategy
        self._vector: np.ndarray | Unavailable | None = None
        self._ran: set[str] = set()
        self.notices: list[str] = []

    @property
    def ran(self) -> str:
        return "hybrid" if len(self._ran) > 1 else next(iter(self._ran), "lexical")

    def match(self, corpus: str, only: Filter, depth: int) -> Matches:
        lexical = semantic = None
        if self._strategy == "hybrid":
            with ThreadPoolExecutor(1) as pool:
                words = pool.submit(self._lexical, corpus, only, depth)
                semantic, lexical = self._semantic(corpus, only, depth), words.result()
        else:
            if self._strategy == "lexical":
                lexical = self._lexical(corpus, only, depth)
            if lexical is None:
                semantic = self._semantic(corpus, only, depth)
            if semantic is None and self._strategy == "semantic":
                lexical = self._lexical(corpus, only, depth)
        if lexical is None and semantic is None:
            raise Unavailable(f"Neither index can be searched. {' '.join(sorted(set(self.notices)))}")
        return Matches(lexical, semantic, depth)

    def _lexical(self, corpus: str, only: Filter, depth: int) -> Scored | None:
        terms = dict.fromkeys(self._route.terms, 1.0)
        phrases = self._route.literals if self._route.kind == "phrase" else ()
        try:
            index = self._indexes.lexical(corpus)
            found = self._with_period(lambda within: index.search(terms, within, depth, phrases), only)
        except Unavailable as error:
            self.notices.append(f"The lexical index was not searched. {error}")
            return None
        self._ran.add("lexical")
        return found

    def _semantic(self, corpus: str, only: Filter, depth: int) -> Scored | None:
        if self._embedder is None:
            if self._asked_for in ("hybrid", "semantic"):
                self.notices.append("Only words were matched: config.yaml turns the embedder off.")
            return None
        try:
            index = self._indexes.vectors(corpus)
            if index.model != self._embedder.name:
                if index.model or self._indexes.due("vectors", corpus, 1):
                    raise Unavailable(self._why_no_vectors(index.model))
                return None
            vector = self._embedded(self._embedder)
            found = self._with_period(lambda within: index.search(vector, within, depth), only)
        except Unavailable as error:
            self.notices.append(f"Only words were matched. {error}")
            return None
        self._ran.add("semantic")
        return found

    def _embedded(self, embedder: Embedder) -> np.ndarray:
        if self._vector is None:
            try:
                if self._needs_download():
                    raise Unavailable(HOW_TO_GET)
                self._vector = embedder.embed([self._route.meaning])[0]
            except Unavailable as error:
                self._vector = error
        if isinstance(self._vector, Unavailable):
            raise self._vector
        assert self._vector is not None
        return self._vector

    def _needs_download(self) -> bool:
        return isinstance(self._embedder, MiniLM) and not self._embedder.at_hand

    def _why_no_vectors(self, stored: str) -> str:
        if self._needs_download():
            return HOW_TO_GET
        cause = f"The vectors are those of another model, {stored}" if stored else "Nothing is embedded yet"
        return f"{cause}: run `mem embed`."

    def _with_period(self, search: Callable[[Filter], Scored], only: Filter) -> Scored:
        """Date words only lift a period, as people misremember dates. Its best matches get a search too."""
        found, period = search(only), self._route.period
        if period is None:
            return found
        within = replace(only, since=max(only.since, period.since), until=min(only.until or "9", period.until))
        return sorted({*found, *search(within)}, key=lambda hit: (-hit[1], hit[0]))
