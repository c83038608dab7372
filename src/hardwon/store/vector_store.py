"""`hardwon.FAISSVectorStore`: a small vector store that can be used alone."""

import hashlib
import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import faiss
import numpy as np
from numpy.typing import ArrayLike

from hardwon.home import write_atomically

VECTORS, IDS = "vectors.faiss", "ids.json"


class _Loader:
    """Lets `load` be called on a store, to fill it, and on the class, to make one."""

    def __get__(self, store: "FAISSVectorStore | None", kind: type["FAISSVectorStore"]) -> Any:
        return (store if store is not None else kind())._load


class FAISSVectorStore:
    """String ids over an exact inner-product index of L2-normalised vectors, so scores are cosines."""

    load = _Loader()
    """`load(directory)`: read what `save` wrote, whatever its width, and return the store."""

    def __init__(self, dimensions: int | None = None) -> None:
        self.dimensions = 384 if dimensions is None else dimensions
        if self.dimensions < 1:
            raise ValueError(f"dimensions must be positive, not {dimensions}")
        self._index: Any = faiss.IndexIDMap(faiss.IndexFlatIP(self.dimensions))
        self._numbers: dict[str, int] = {}
        self._ids: dict[int, str] = {}
        self._next = 0

    @property
    def count(self) -> int:
        return len(self._numbers)

    def contains(self, id: str) -> bool:
        return id in self._numbers

    def add(self, id: str, vector: ArrayLike) -> None:
        """Adding an id again replaces its vector."""
        self.add_batch([id], [np.asarray(vector)])

    def add_batch(self, ids: Sequence[str], vectors: ArrayLike) -> None:
        """All or nothing. Of an id that is given twice, the last vector counts."""
        if isinstance(ids, str) or not all(isinstance(id_, str) for id_ in ids):
            raise TypeError("ids must be a sequence of strings")
        if len(ids) == 0 and np.size(vectors) == 0:
            return
        rows = self._normalised(vectors)
        if len(rows) != len(ids):
            raise ValueError(f"{len(ids)} ids came with {len(rows)} vectors")
        last = {id_: row for row, id_ in enumerate(ids)}
        self._drop([id_ for id_ in last if id_ in self._numbers])
        numbers = range(self._next, self._next + len(last))
        self._index.add_with_ids(rows[list(last.values())], np.array(numbers, np.int64))
        self._numbers.update(zip(last, numbers, strict=True))
        self._ids.update(zip(numbers, last, strict=True))
        self._next = numbers.stop

    def search(self, vector: ArrayLike, top_k: int = 5) -> list[tuple[str, float]]:
        """At most `top_k` pairs of id and cosine, the nearest first."""
        query = self._normalised([np.asarray(vector)])
        if top_k < 0:
            raise ValueError(f"top_k must not be negative, not {top_k}")
        if not min(top_k, self.count):
            return []
        scores, numbers = self._index.search(query, min(top_k, self.count))
        found = zip(numbers[0].tolist(), scores[0].clip(-1, 1).tolist(), strict=True)
        return sorted(((self._ids[number], score) for number, score in found), key=lambda hit: (-hit[1], hit[0]))

    def remove(self, id: str) -> None:
        """Raises `KeyError` for an unknown id."""
        self._drop([id])

    def save(self, directory: str | os.PathLike[str]) -> None:
        """Write `vectors.faiss` and `ids.json`. If it is interrupted, `load` gives the old state or the new."""
        folder = Path(directory)
        folder.mkdir(parents=True, exist_ok=True)
        index = faiss.serialize_index(self._index).tobytes()
        ours = {hashlib.sha256(index).hexdigest(): self._numbers}
        try:
            older = json.loads((folder / IDS).read_bytes())
        except (FileNotFoundError, ValueError):
            older = {}
        # Two files cannot be replaced at once, so for a moment the map serves the old index and the new.
        write_atomically(folder / IDS, json.dumps((older if isinstance(older, dict) else {}) | ours).encode())
        write_atomically(folder / VECTORS, index)
        write_atomically(folder / IDS, json.dumps(ours).encode())

    def _load(self, directory: str | os.PathLike[str]) -> Self:
        folder = Path(directory)
        index, maps = (folder / VECTORS).read_bytes(), (folder / IDS).read_bytes()
        try:
            numbers: dict[str, int] = dict(json.loads(maps)[hashlib.sha256(index).hexdigest()])
        except (ValueError, LookupError, TypeError):
            raise ValueError(f"{folder / VECTORS} and {IDS} do not belong together, or one is damaged") from None
        self._index = faiss.deserialize_index(np.frombuffer(index, np.uint8))
        self.dimensions = self._index.d
        self._numbers, self._ids = numbers, {number: id_ for id_, number in numbers.items()}
        self._next = max(self._ids, default=-1) + 1
        return self

    def _drop(self, ids: Sequence[str]) -> None:
        if numbers := [self._numbers.pop(id_) for id_ in ids]:
            self._index.remove_ids(np.array(numbers, np.int64))
        for number in numbers:
            del self._ids[number]

    def _normalised(self, vectors: ArrayLike) -> np.ndarray:
        rows = np.array(vectors, np.float64)
        if rows.ndim != 2 or rows.shape[1] != self.dimensions:
            raise ValueError(f"each vector must have {self.dimensions} numbers, but the shape is {rows.shape[1:]}")
        if not np.isfinite(rows).all():
            raise ValueError("a vector holds NaN or infinity")
        largest = abs(rows).max(axis=1, keepdims=True)
        if not largest.all():
            raise ValueError("a vector is zero, so it has no direction")
        rows /= largest  # so that squaring can neither overflow nor vanish
        return (rows / np.linalg.norm(rows, axis=1, keepdims=True)).astype(np.float32)
