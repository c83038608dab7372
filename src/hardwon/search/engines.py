"""Running both engines side by side. Either one stands in for the other."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from hardwon.errors import Unavailable
from hardwon.models.embedder import Embedder, embed_queries
from hardwon.models.minilm import HOW_TO_GET, REPOSITORY, MiniLM
from hardwon.search.route import Route
from hardwon.store.indexes import Indexes
from hardwon.store.protocols import Scored
from hardwon.types.indexed import Filter

if TYPE_CHECKING:
    import numpy as np

STRANGERS = (
    "The choir rehearses in the chapel every Thursday evening.",
    "Rename the variable and move the helper to the top of the file.",
    "Invoices are due thirty days after delivery.",
)
"""MiniLM gives unrelated texts a cosine near 0, and other models up to 0.8. These show where a model's 0 lies."""


class Matches(Struct, frozen=True):
    """Raw BM25 scores and cosines. `None` stands for an engine that did not run."""

    lexical: Scored | None
    semantic: Scored | None
    depth: int
    chance: float = 0.0
    """The cosine that this embedder gives to unrelated texts."""
    is_behind: bool = False
    """Some entries have no vector yet."""

    def closeness(self, cosine: float) -> float:
        """On MiniLM's scale."""
        return (cosine - self.chance) / (1 - self.chance)


class Engines:
    """For one query. It is embedded once, however many corpora and filters it is run against."""

    def __init__(self, indexes: Indexes, embedder: Embedder | None, strategy: str, tells_causes: bool) -> None:
        self._tells_causes = tells_causes
        self._indexes, self._embedder, self._strategy = indexes, embedder, strategy
        self._vectors: dict[str, np.ndarray] = {}
        self._failure: Unavailable | None = None
        self._chance = 0.0
        self._behind: set[str] = set()
        self._ran: set[str] = set()
        self.notices: list[str] = []

    @property
    def ran(self) -> str:
        return "hybrid" if len(self._ran) > 1 else next(iter(self._ran), "lexical")

    def match(self, route: Route, corpus: str, only: Filter, depth: int) -> Matches:
        strategy = route.plan.strategy if self._strategy == "auto" else self._strategy
        if self._strategy == "auto" and route.is_foreign and self._reads_english_only():
            strategy = "lexical"  # to MiniLM, all texts in another script are alike
        lexical = semantic = None
        if strategy == "hybrid":
            with ThreadPoolExecutor(1) as pool:
                words = pool.submit(self._lexical, route, corpus, only, depth)
                semantic, lexical = self._semantic(route, corpus, only, depth), words.result()
        else:
            if strategy == "lexical":
                lexical = self._lexical(route, corpus, only, depth)
            if lexical is None:
                semantic = self._semantic(route, corpus, only, depth)
            if semantic is None and strategy == "semantic":
                lexical = self._lexical(route, corpus, only, depth)
        if lexical is None and semantic is None:
            raise Unavailable(f"Neither index can be searched. {' '.join(sorted(set(self.notices)))}")
        return Matches(lexical, semantic, depth, self._chance, corpus in self._behind)

    def _lexical(self, route: Route, corpus: str, only: Filter, depth: int) -> Scored | None:
        terms = dict.fromkeys(route.terms, 1.0)
        phrases = route.literals if route.kind == "phrase" else ()
        try:
            index = self._indexes.lexical(corpus)
            found = _with_period(route, lambda within: index.search(terms, within, depth, phrases), only)
        except Unavailable as error:
            self._note("The lexical index was not searched.", error)
            return None
        self._ran.add("lexical")
        return found

    def _semantic(self, route: Route, corpus: str, only: Filter, depth: int) -> Scored | None:
        if self._embedder is None:
            if self._strategy in ("hybrid", "semantic"):
                self.notices.append("Only words were matched: config.yaml turns the embedder off.")
            return None
        try:
            index = self._indexes.vectors(corpus)
            is_behind = bool(self._indexes.due("vectors", corpus, 1))
            if index.model != self._embedder.name:
                if index.model or is_behind:
                    raise Unavailable(self._why_no_vectors(index.model))
                return None
            vector = self._embedded(self._embedder, route.meaning)
            found = _with_period(route, lambda within: index.search(vector, within, depth), only)
        except Unavailable as error:
            self._note("Only words were matched.", error)
            return None
        if is_behind:
            self._behind.add(corpus)
            self.notices.append("Some text is not embedded yet, and is found by its words only: run `mem embed`.")
        self._ran.add("semantic")
        return found

    def _embedded(self, embedder: Embedder, text: str) -> np.ndarray:
        """An endpoint that is down is waited for once, and a model is never downloaded for a query."""
        if self._failure or self._needs_download():
            raise self._failure or Unavailable(HOW_TO_GET)
        if text not in self._vectors:
            try:
                self._vectors[text] = vector = embed_queries(embedder, [text])[0]
                if embedder.name != REPOSITORY:
                    self._chance = min(max(float((embedder.embed(STRANGERS) @ vector).mean()), 0.0), 0.95)
            except Unavailable as error:
                self._failure = error
                raise
        return self._vectors[text]

    def _note(self, effect: str, error: Unavailable) -> None:
        self.notices.append(f"{effect} {error if self._tells_causes else '`mem doctor` on the store tells why.'}")

    def _reads_english_only(self) -> bool:
        return self._embedder is not None and self._embedder.name == REPOSITORY

    def _needs_download(self) -> bool:
        return isinstance(self._embedder, MiniLM) and not self._embedder.at_hand

    def _why_no_vectors(self, stored: str) -> str:
        if self._needs_download():
            return HOW_TO_GET
        cause = f"The vectors are those of another model, {stored}" if stored else "Nothing is embedded yet"
        return f"{cause}: run `mem embed`."


def _with_period(route: Route, search: Callable[[Filter], Scored], only: Filter) -> Scored:
    """Date words only lift a period, as people misremember dates. Its best matches get a search too."""
    found, period = search(only), route.period
    if period is None:
        return found
    within = replace(only, since=max(only.since, period.since), until=min(only.until or "9", period.until))
    return sorted({*found, *search(within)}, key=lambda hit: (-hit[1], hit[0]))
