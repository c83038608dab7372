"""The embedded vector index: append-only, memory-mapped files that are searched in place, by FAISS once they are large.

`state.json` is written last, and says how many rows count. So a reader never sees half a change.
"""

import hashlib
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec
import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from hardwon.errors import IndexDamaged, Unavailable
from hardwon.home import write_atomically
from hardwon.store.protocols import Scored
from hardwon.types.indexed import Facets, Filter, Indexed, time_number

REMOVED = 0
"""The facet number of a row that no longer counts; the others are 1 + their place in `State.facets`."""
EXACT_UP_TO = 50_000
SHORTLIST, SHORTLIST_PER_HIT = 2000, 10
"""Among more rows than `EXACT_UP_TO`, the signs of their numbers pick so many, whose cosines are then exact."""
MASKS_KEPT = 8


class State(Struct, frozen=True):
    model: str = ""
    prefix: str = ""
    width: int = 0
    rows: int = 0
    facets: tuple[Facets, ...] = ()
    removals: int = 0
    """Tells readers that rows were marked in place."""


class Columns:
    """A file for each column."""

    def __init__(self, folder: Path, state: State) -> None:
        self.state = state
        self.paths = {name: folder / f"{state.prefix}.{name}" for name in self.types(state.width)}
        self.vector, self.signs, self.id, self.text, self.facet, self.time = (self._map(name) for name in self.paths)
        self._masks: dict[Filter, tuple[np.ndarray, int]] = {}

    @staticmethod
    def types(width: int) -> dict[str, np.dtype]:
        return {
            "vector": np.dtype(("<f4", (max(width, 1),))),
            "signs": np.dtype(("u1", (8 * (max(width - 1, 0) // 64 + 1),))),
            "id": np.dtype(("<u4", (3,))),
            "text": np.dtype("<u8"),
            "facet": np.dtype("<u4"),
            "time": np.dtype("<i8"),
        }

    def allowed(self, only: Filter) -> tuple[np.ndarray, int]:
        """A mask of the rows that pass, and their number."""
        if (found := self._masks.get(only)) is None:
            if len(self._masks) >= MASKS_KEPT:
                self._masks = {}
            mask = self.mask(only)
            found = self._masks[only] = mask, int(np.count_nonzero(mask))
        return found

    def mask(self, only: Filter) -> np.ndarray:
        try:
            mask = np.array([False, *map(only.allows, self.state.facets)])[self.facet]
        except IndexError:
            raise IndexDamaged(f"{self.paths['facet']} is damaged") from None
        if only.since or only.until:
            mask &= (self.time >= max(time_number(only.since), 1)) & (self.time < time_number(only.until or "9999"))
        return mask

    def _map(self, name: str) -> np.ndarray:
        kind, rows = self.types(self.state.width)[name], self.state.rows
        return np.asarray(np.memmap(self.paths[name], kind, "r", shape=(rows,))) if rows else np.empty(0, kind)


class FaissIndex:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._cached: tuple[bytes, Columns] | None = None

    @property
    def model(self) -> str:
        return self._columns().state.model

    def reset(self, model: str) -> None:
        self._save(State(model, os.urandom(4).hex()))
        for path in self._folder.iterdir():
            if path.name != "state.json":
                path.unlink()

    def add(self, entries: Sequence[Indexed], vectors: np.ndarray) -> None:
        if not entries:
            return
        old = self._columns().state
        if old.rows and vectors.shape[1] != old.width:
            raise Unavailable(
                f"The model {old.model} now gives {vectors.shape[1]} numbers, not {old.width}. "
                "Run `mem embed --again` to embed everything with it."
            )
        self.remove([entry.node.id for entry in entries])
        old = self._columns().state
        facets = [Facets.of(entry.node) for entry in entries]
        numbers = {known: n for n, known in enumerate(dict.fromkeys([*old.facets, *facets]), 1)}
        state = replace(old, width=vectors.shape[1], rows=old.rows + len(entries), facets=tuple(numbers))
        values = {
            "vector": vectors,
            "signs": _signs(vectors),
            "id": _pack([entry.node.id for entry in entries]),
            "text": _hashes([entry.meaning for entry in entries]),
            "facet": [numbers[item] for item in facets],
            "time": [time_number(entry.node.time) for entry in entries],
        }
        for name, kind in Columns.types(state.width).items():
            self._write(name, [(old.rows * kind.itemsize, np.asarray(values[name], kind.base).tobytes())])
        self._save(state)

    def remove(self, ids: Sequence[str]) -> None:
        columns, unwanted = self._columns(), set(ids)
        near = np.flatnonzero(np.isin(columns.id[:, 0], _pack(ids)[:, 0]) & (columns.facet != REMOVED))
        if rows := [int(row) for row in near if columns.id[row].tobytes().hex() in unwanted]:
            self._write("facet", [(row * 4, bytes(4)) for row in rows])
            self._save(replace(columns.state, removals=columns.state.removals + 1))

    def scrub(self) -> None:
        """Zero the rows that no longer count, and the facets that only they had."""
        columns = self._columns()
        rows = np.flatnonzero((columns.facet == REMOVED) & (columns.text != 0)).tolist()
        for name in ("vector", "signs", "text") if rows else ():  # `text` last: it tells what is left to do
            size = Columns.types(columns.state.width)[name].itemsize
            self._write(name, [(row * size, bytes(size)) for row in rows])
        used = set(np.unique(columns.facet).tolist())
        facets = tuple(facet if n in used else _no_facets(n) for n, facet in enumerate(columns.state.facets, 1))
        if facets != columns.state.facets:
            self._save(replace(columns.state, facets=facets))

    def known(self, texts: Sequence[str]) -> dict[str, np.ndarray]:
        columns, hashes = self._columns(), _hashes(texts)
        wanted = dict(zip(hashes.tolist(), texts, strict=True))
        rows = np.flatnonzero(np.isin(columns.text, hashes))
        found = {wanted[int(columns.text[row])]: np.array(columns.vector[row]) for row in rows}
        return {text: vector for text, vector in found.items() if _are_units(vector[None])}

    def search(self, vector: np.ndarray, only: Filter, limit: int) -> Scored:
        columns = self._columns()
        if not columns.state.rows or len(vector) != columns.state.width:
            return []
        mask, count = columns.allowed(only)
        shortlist = max(SHORTLIST, SHORTLIST_PER_HIT * limit)
        rows = (
            _nearest(columns, vector, mask, shortlist) if count > max(EXACT_UP_TO, shortlist) else np.flatnonzero(mask)
        )
        scores = _cosines(columns, np.ascontiguousarray(vector, np.float32), rows).round(5)
        best = np.flatnonzero(scores >= np.partition(scores, -limit)[-limit]) if len(rows) > limit else range(len(rows))
        scored = [(columns.id[rows[n]].tobytes().hex(), round(float(scores[n]), 5)) for n in best]
        return sorted(scored, key=lambda hit: (-hit[1], hit[0]))[:limit]

    def check(self) -> None:
        columns = self._columns()
        columns.mask(Filter())
        for rows in (slice(start, start + 50_000) for start in range(0, columns.state.rows, 50_000)):
            if not _are_units(columns.vector[rows][columns.facet[rows] != REMOVED]):
                raise IndexDamaged(f"{columns.paths['vector']} holds something that is no vector")
            if not np.array_equal(columns.signs[rows], _signs(columns.vector[rows])):
                raise IndexDamaged(f"{columns.paths['signs']} does not match the vectors")

    def ids(self) -> Iterator[str]:
        columns = self._columns()
        return (packed.tobytes().hex() for packed in columns.id[columns.facet != REMOVED])

    def _columns(self) -> Columns:
        try:
            empty = (self._folder / "EMPTY").exists()
            text = b"{}" if empty else (self._folder / "state.json").read_bytes()
            cached = self._cached
            if cached is None or cached[0] != text:
                cached = self._cached = text, Columns(self._folder, msgspec.json.decode(text, type=State))
        except (FileNotFoundError, ValueError, msgspec.DecodeError) as error:
            raise IndexDamaged(f"{self._folder} cannot be read: {error}") from error
        return cached[1]

    def _write(self, column: str, pieces: Sequence[tuple[int, bytes]]) -> None:
        path = self._columns().paths[column]
        with path.open("r+b" if path.exists() else "wb") as file:
            for offset, content in pieces:
                file.seek(offset)
                file.write(content)
            file.flush()
            os.fsync(file.fileno())

    def _save(self, state: State) -> None:
        write_atomically(self._folder / "state.json", msgspec.json.encode(state))
        (self._folder / "EMPTY").unlink(missing_ok=True)
        self._cached = None


def _no_facets(number: int) -> Facets:
    return Facets(f"unused {number}", "", "", "", "")


def _cosines(columns: Columns, vector: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Row by row and not by BLAS, whose last digits depend on where a row lies."""
    if columns.state.rows <= EXACT_UP_TO:  # scanning all of these takes a tenth of the time of importing FAISS
        if 4 * len(rows) < columns.state.rows:  # one project among many
            return np.einsum("ij,j->i", columns.vector[rows], vector)
        return np.einsum("ij,j->i", columns.vector, vector)[rows]
    import faiss

    scores = np.empty(len(rows), np.float32)
    pointers = map(faiss.swig_ptr, (scores, vector, columns.vector, rows))
    faiss.fvec_inner_products_by_idx(*pointers, len(vector), 1, len(rows))  # type: ignore[attr-defined]
    return scores


def _nearest(columns: Columns, vector: np.ndarray, mask: np.ndarray, count: int) -> np.ndarray:
    """At least `count` rows by Hamming distance. Equally near ones all go in, so the order of rows cannot matter."""
    import faiss

    signs, distances = _signs(vector[None]), np.empty(len(mask), np.int32)
    pointers = faiss.swig_ptr(signs), faiss.swig_ptr(columns.signs)
    faiss.hammings(*pointers, 1, len(mask), signs.shape[1], faiss.swig_ptr(distances))  # type: ignore[attr-defined]
    # A sample gives a limit that is nearly always wide enough, and spares a sort of every distance.
    sample = np.sort(distances[::64][mask[::64]])
    rows = np.flatnonzero((distances <= sample[min(count // 32, len(sample) - 1)]) & mask) if len(sample) else ()
    if len(rows) < count:
        rows = np.flatnonzero(mask)
    near = distances[rows]
    return np.compress(near <= np.partition(near, count - 1)[count - 1], rows)


def _signs(vectors: np.ndarray) -> np.ndarray:
    """One bit for each number, in whole 64-bit words."""
    bits = np.packbits(vectors > 0, axis=1)
    return np.ascontiguousarray(np.pad(bits, ((0, 0), (0, -bits.shape[1] % 8))))


def _pack(ids: Sequence[str]) -> np.ndarray:
    return np.frombuffer(bytes.fromhex("".join(ids)), "<u4").reshape(-1, 3)


def _hashes(texts: Sequence[str]) -> np.ndarray:
    return np.frombuffer(b"".join(hashlib.sha256(text.encode()).digest()[:8] for text in texts), "<u8")


def _are_units(vectors: np.ndarray) -> bool:
    with np.errstate(all="ignore"):
        return bool((abs(np.linalg.norm(vectors, axis=1) - 1) < 0.01).all())
