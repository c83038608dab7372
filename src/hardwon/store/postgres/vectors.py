"""The vector index in pgvector: exact where few rows pass the filter, HNSW where many do."""

import hashlib
import struct
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from hardwon.errors import IndexDamaged, Unavailable
from hardwon.store.postgres.database import Schema
from hardwon.store.postgres.pool import Binary
from hardwon.store.protocols import Scored
from hardwon.types.indexed import Facets, Filter, Indexed, time_number

WIDEST_GRAPH = 4000
"""pgvector indexes nothing wider, so such vectors are always searched exactly."""
SAFE_GRAPH = (0, 8, 4)
"""Before this pgvector a vacuum can corrupt an HNSW index, so none is kept, and every search is exact."""


class Tuning(NamedTuple):
    """Chosen with `benchmarks/scale.py hnsw`."""

    exact_rows: int = 5000
    m: int = 16
    ef_construction: int = 64
    ef_search: int = 200


class PgVectorIndex:
    """A row that was removed loses its id and stays until the next rebuild, so that its text is not embedded again."""

    def __init__(self, db: Schema, corpus: str, extension: str, is_current: Callable[[], bool]) -> None:
        self.tuning = Tuning()
        self._db, self._corpus, self._is_current = db, corpus, is_current
        self._table = f"vectors_{corpus}"
        self._pgvector = extension
        """The quoted name of the schema that holds the extension."""

    @property
    def model(self) -> str:
        return self._state()[0]

    def reset(self, model: str) -> None:
        with self._db.transaction():
            self._db.execute(f"DROP TABLE IF EXISTS {self._table}")
            self._db.execute("DELETE FROM vector_models WHERE corpus = ?", [self._corpus])
            self._db.execute("INSERT INTO vector_models VALUES (?, ?, 0)", [self._corpus, model])

    def add(self, entries: Sequence[Indexed], vectors: np.ndarray) -> None:
        if not entries:
            return
        model, width = self._state()
        if width not in (0, vectors.shape[1]):
            raise Unavailable(
                f"The model {model} now gives {vectors.shape[1]} numbers, not {width}. "
                "Run `mem embed --again` to embed everything with it."
            )
        rows = [
            (e.node.id, _digest(e.meaning), *Facets.of(e.node), time_number(e.node.time), _packed(vector))
            for e, vector in zip(entries, vectors, strict=True)
        ]
        with self._db.transaction():
            if not width:
                self._create(vectors.shape[1])
            self.remove([entry.node.id for entry in entries])
            self._db.execute_many(f"INSERT INTO {self._table} VALUES ({', '.join('?' * len(rows[0]))})", rows)
        if self._is_current():
            self.build_graph()

    def remove(self, ids: Sequence[str]) -> None:
        if self._state()[1]:
            self._db.execute(f"UPDATE {self._table} SET id = NULL WHERE id = ANY(?)", [list(ids)])

    def known(self, texts: Sequence[str]) -> dict[str, np.ndarray]:
        if not (texts and self._state()[1]):
            return {}
        wanted = {_digest(text): text for text in texts}
        sql = f"SELECT digest, {self._pgvector}.vector_send(embedding) FROM {self._table} WHERE digest = ANY(?)"
        return {
            wanted[digest]: np.frombuffer(packed, ">f4", offset=4).astype(np.float32)
            for digest, packed in self._db.execute(f"{sql} AND {self._is_unit}", [list(wanted)])
        }

    def search(self, vector: np.ndarray, only: Filter, limit: int) -> Scored:
        if len(vector) != self._state()[1]:
            return []
        rows, values = self._rows(only)
        if len(vector) <= WIDEST_GRAPH and self._graph_is_safe and self._are_many(rows, values):
            found = self.walk_graph(vector, only, limit)
            if len(found) == limit:  # or else the walk gave up before it met enough rows that pass
                return found
        return self._best(vector, rows, values, limit)

    def walk_graph(self, vector: np.ndarray, only: Filter, limit: int) -> Scored:
        """The graph holds halved numbers and gives rows in a loose order, so more are taken and scored in full."""
        rows, values = self._rows(only)
        half, taken = f"{self._pgvector}.halfvec({len(vector)})", limit + max(limit // 2, 30)
        nearest = (
            f"(SELECT id, embedding FROM {rows} ORDER BY embedding::{half} OPERATOR({self._pgvector}.<#>)"
            f" ?::{self._pgvector}.vector::{half} LIMIT {taken}) AS nearest"
        )
        walk = {
            "hnsw.ef_search": min(max(self.tuning.ef_search, taken), 1000),
            "hnsw.iterative_scan": "relaxed_order",  # without it, the filter thins out the first ef_search rows
            "hnsw.max_scan_tuples": 100_000,
            "hnsw.scan_mem_multiplier": 8,
        }
        with self._db.transaction():
            self._set(enable_sort="off", **walk)  # the choice between the two ways is made already
            return self._best(vector, nearest, [*values, _packed(vector)], limit)

    def build_graph(self) -> None:
        """Once it is of use. A rebuild leaves this to its end, as linking rows one by one is far slower."""
        width, name = self._state()[1], f"{self._table}_graph"
        if not self._graph_is_safe:
            self._db.execute(f"DROP INDEX IF EXISTS {name}")
            return
        if not 0 < width <= WIDEST_GRAPH or self._db.execute("SELECT to_regclass(?)", [name])[0][0]:
            return
        if self._are_many(*self._rows(Filter())):
            with self._db.transaction():
                # Workers would need that memory in /dev/shm, of which a container has 64 MB.
                self._set(maintenance_work_mem="512MB", max_parallel_maintenance_workers=0)
                self._db.execute(
                    f"CREATE INDEX {name} ON {self._table} USING hnsw"
                    f" ((embedding::{self._pgvector}.halfvec({width})) {self._pgvector}.halfvec_ip_ops)"
                    f" WITH (m = {self.tuning.m}, ef_construction = {self.tuning.ef_construction})"
                    " WHERE id IS NOT NULL"
                )

    def check(self) -> None:
        if self._state()[1] and self._db.execute(f"SELECT 1 FROM {self._table} WHERE NOT {self._is_unit} LIMIT 1"):
            raise IndexDamaged(f"The table {self._table} in PostgreSQL holds something that is no unit vector")

    def ids(self) -> Iterator[str]:
        rows = self._db.execute(f"SELECT id FROM {self._table} WHERE id IS NOT NULL") if self._state()[1] else []
        return (id_ for (id_,) in rows)

    @cached_property
    def _graph_is_safe(self) -> bool:
        version = self._db.execute("SELECT extversion FROM pg_extension WHERE extname = 'vector'")[0][0]
        return tuple(map(int, version.split("."))) >= SAFE_GRAPH

    @property
    def _is_unit(self) -> str:
        return f"abs({self._pgvector}.vector_norm(embedding) - 1) < 0.01"

    def _state(self) -> tuple[str, int]:
        """The model and the width, which is 0 until there is a table."""
        rows = self._db.execute("SELECT model, width FROM vector_models WHERE corpus = ?", [self._corpus])
        return rows[0] if rows else ("", 0)

    def _create(self, width: int) -> None:
        facets = ", ".join(f"{name} TEXT NOT NULL" for name in Facets._fields)
        self._db.execute(
            f"CREATE TABLE {self._table} (id TEXT UNIQUE, digest BYTEA NOT NULL, {facets}, time BIGINT NOT NULL,"
            f" embedding {self._pgvector}.vector({width}) NOT NULL)"
        )
        for columns in ("digest", "project, level", "level", "kind", "time"):
            self._db.execute(f"CREATE INDEX ON {self._table} ({columns})")
        self._db.execute("UPDATE vector_models SET width = ? WHERE corpus = ?", [width, self._corpus])

    def _rows(self, only: Filter) -> tuple[str, list[Any]]:
        """What follows FROM to select the rows that pass, and its parameters."""
        tests = ["id IS NOT NULL", *(f"{name} = ANY(?)" for name in only.facets)]
        values: list[Any] = [[value.replace("\0", "\1") for value in allowed] for allowed in only.facets.values()]
        if only.since or only.until:
            tests.append("time >= ? AND time < ?")
            values += [max(time_number(only.since), 1), time_number(only.until or "9999")]
        return f"{self._table} WHERE {' AND '.join(tests)}", values

    def _are_many(self, rows: str, values: list[Any]) -> bool:
        return bool(self._db.execute(f"SELECT 1 FROM {rows} OFFSET {self.tuning.exact_rows} LIMIT 1", values))

    def _best(self, vector: np.ndarray, rows: str, values: list[Any], limit: int) -> Scored:
        cosine = f"round({self._pgvector}.inner_product(embedding, ?::{self._pgvector}.vector) * 1e5) / 1e5"
        sql = f"SELECT id, {cosine} AS cosine FROM {rows} ORDER BY cosine DESC, id LIMIT ?"
        return self._db.execute(sql, [_packed(vector), *values, limit])

    def _set(self, **settings: object) -> None:
        """Until the transaction ends."""
        calls = ", ".join(["set_config(?, ?, true)"] * len(settings))
        self._db.execute(f"SELECT {calls}", [str(part) for setting in settings.items() for part in setting])


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()[:16]


def _packed(vector: np.ndarray) -> Binary:
    return Binary(struct.pack(">HH", len(vector), 0) + np.asarray(vector, ">f4").tobytes())
