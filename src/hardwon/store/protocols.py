"""The swappable parts. One suite in tests/contracts runs against every implementation.

Each raises `IndexDamaged` for what a rebuild cures, and `Unavailable` for a server that cannot be reached.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, Protocol

from hardwon.types.indexed import Filter, Indexed

if TYPE_CHECKING:
    import numpy as np

Scored = list[tuple[str, float]]
"""Node ids with their scores: the best first, ties by id."""


class Database(Protocol):
    """Runs the SQL that SQLite and PostgreSQL share, with `?` for parameters. Safe to use from several threads."""

    def execute(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]: ...

    def execute_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None: ...

    def transaction(self) -> AbstractContextManager[None]:
        """This thread's statements take effect together, or not at all."""
        ...

    def check(self) -> None:
        """Look through all of the storage for damage."""
        ...

    def close(self) -> None: ...


class LexicalIndex(Protocol):
    """BM25 over one corpus. Changes are durable and visible once the call returns."""

    def update(self, entries: Sequence[Indexed], removed: Sequence[str]) -> None:
        """Add or replace `entries`, and take out the ids in `removed`."""
        ...

    def is_stale(self) -> bool:
        """Whether removed entries still weigh on the scores enough to call for `refill`."""
        ...

    def refill(self, entries: Iterable[Indexed]) -> None:
        """Hold exactly these, with fresh statistics."""
        ...

    def search(self, terms: Mapping[str, float], only: Filter, limit: int, phrases: Sequence[str] = ()) -> Scored:
        """`terms` are weighted `tokens`, of which any may match. Each of `phrases` must occur."""
        ...

    def frequencies(self, terms: Sequence[str]) -> tuple[int, list[int]]:
        """The number of entries, and how many hold each term."""
        ...

    def check(self) -> None:
        """Look through all of the storage for damage."""
        ...

    def ids(self) -> Iterator[str]: ...


class VectorIndex(Protocol):
    """Unit vectors of one corpus and one model."""

    @property
    def model(self) -> str:
        """The embedder's name; empty while there is none."""
        ...

    def reset(self, model: str) -> None:
        """Drop every vector, and take those of `model` from now on, whatever their width."""
        ...

    def add(self, entries: Sequence[Indexed], vectors: np.ndarray) -> None:
        """Add or replace."""
        ...

    def remove(self, ids: Sequence[str]) -> None: ...

    def known(self, texts: Sequence[str]) -> dict[str, np.ndarray]:
        """The vectors that it holds for any of these `Indexed.meaning` texts, so that none is embedded twice."""
        ...

    def search(self, vector: np.ndarray, only: Filter, limit: int) -> Scored:
        """By cosine."""
        ...

    def check(self) -> None:
        """Look through all of the storage for damage."""
        ...

    def ids(self) -> Iterator[str]: ...


class Backend(Protocol):
    """Holds generations of indexes. A rebuild fills a new one while readers use the current one."""

    def lock(self, wait: bool) -> AbstractContextManager[bool]:
        """The one lock for appending and projecting; it yields whether it was taken. It dies with its process."""
        ...

    def current(self) -> str | None: ...

    def create(self) -> str:
        """Start an empty generation and return its name."""
        ...

    def switch(self, generation: str) -> None:
        """Make it current, atomically."""
        ...

    def prune(self) -> None:
        """Destroy every generation but the current one."""
        ...

    def scrub(self, generation: str, entries: Callable[[Iterable[str]], Mapping[str, Indexed]]) -> bool:
        """Leave no trace of anything that was removed from it, if that can be done. `entries` looks up live nodes."""
        ...

    def database(self, generation: str) -> Database: ...

    def lexical(self, generation: str, corpus: str) -> LexicalIndex: ...

    def vectors(self, generation: str, corpus: str) -> VectorIndex: ...
