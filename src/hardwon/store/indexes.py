"""One generation of the indexes, and keeping its search indexes in step with its nodes."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any

from hardwon.store.due import REMOVAL, indexed, rank
from hardwon.store.protocols import Backend, LexicalIndex, VectorIndex
from hardwon.store.records import Records
from hardwon.types.indexed import CORPORA, Indexed

LEXICAL_BATCH = 10_000
Due = tuple[int, str]
"""A rank and a node's id."""


class Indexes:
    """Each search index opens on first use."""

    def __init__(self, backend: Backend, generation: str) -> None:
        self.generation = generation
        self.records = Records(backend.database(generation))
        self._lexical = cache(lambda corpus: backend.lexical(generation, corpus))
        self._vectors = cache(lambda corpus: backend.vectors(generation, corpus))

    def lexical(self, corpus: str) -> LexicalIndex:
        return self._lexical(corpus)

    def vectors(self, corpus: str) -> VectorIndex:
        return self._vectors(corpus)

    def close(self) -> None:
        self.records.db.close()
        self._lexical.cache_clear()
        self._vectors.cache_clear()

    def lag(self, target: str, corpus: str | None = None) -> int:
        """How many changes `lexical`, `vectors` or `views` has yet to take in."""
        sql, values = "SELECT count(*) FROM due WHERE target = ?", [target]
        return self.records.db.execute(*((f"{sql} AND corpus = ?", [*values, corpus]) if corpus else (sql, values)))[0][
            0
        ]

    def due(self, target: str, corpus: str, limit: int) -> list[Due]:
        """Removals first, then memory, then the archive."""
        sql = "SELECT rank, id FROM due WHERE target = ? AND corpus = ? ORDER BY rank, id LIMIT ?"
        return [(rank_, id_) for rank_, id_ in self.records.db.execute(sql, [target, corpus, limit])]

    def done(self, target: str, corpus: str, due: Sequence[Due]) -> None:
        with self.records.db.transaction():
            self.records.db.execute_many(
                "DELETE FROM due WHERE target = ? AND corpus = ? AND rank = ? AND id = ?",
                [(target, corpus, *item) for item in due],
            )

    def wanted(self, target: str, corpus: str, due: Sequence[Due]) -> list[Indexed]:
        """The entries among `due` that belong in the target now."""
        entries = self.records.entries({id_ for _, id_ in due}).values()
        return [entry for entry in entries if entry.corpus == corpus and indexed(target, entry)]

    def belonging(self, target: str, corpus: str) -> Iterator[Indexed]:
        return (entry for entry in self.records.scan(corpus=corpus) if indexed(target, entry))

    def follow_lexically(self) -> None:
        for corpus in CORPORA:
            changed = False
            while due := self.due("lexical", corpus, LEXICAL_BATCH):
                entries = self.wanted("lexical", corpus, due)
                removed = {id_ for _, id_ in due} - {entry.node.id for entry in entries}
                self.lexical(corpus).update(entries, sorted(removed))
                self.done("lexical", corpus, due)
                changed = True
            if changed and self.lexical(corpus).is_stale():
                self.lexical(corpus).refill(self.belonging("lexical", corpus))

    def drop_vectors(self) -> None:
        """Take out the vectors of nodes that went or changed, which needs no model."""
        sql = "SELECT id FROM due WHERE target = 'vectors' AND corpus = ? AND rank = ?"
        for corpus in CORPORA:
            if ids := [id_ for (id_,) in self.records.db.execute(sql, [corpus, REMOVAL])]:
                self.vectors(corpus).remove(ids)
                self.done("vectors", corpus, [(REMOVAL, id_) for id_ in ids])

    def use_model(self, corpus: str, model: str, *, again: bool = False) -> None:
        """Vectors of two models never mix: on a change, all are dropped and become due."""
        vectors = self.vectors(corpus)
        if vectors.model == model == self.records.meta(f"model {corpus}") and not again:
            return
        if vectors.model:
            due = [(corpus, rank(entry), entry.node.id) for entry in self.belonging("vectors", corpus)]
            with self.records.db.transaction():
                self.records.db.execute_many("INSERT INTO due VALUES ('vectors', ?, ?, ?) ON CONFLICT DO NOTHING", due)
        vectors.reset(model)
        self.records.set_meta(f"model {corpus}", model)

    def add_vectors(self, corpus: str, due: Sequence[Due], vectors: Mapping[str, Any]) -> int:
        """Settle those of `due` whose text has a vector in `vectors`, or that need none. Returns how many it added."""
        entries = self.wanted("vectors", corpus, due)
        ready = [entry for entry in entries if entry.meaning in vectors]
        if ready:
            import numpy as np

            self.vectors(corpus).add(ready, np.array([vectors[entry.meaning] for entry in ready], np.float32))
        waiting = {entry.node.id for entry in entries if entry.meaning not in vectors}
        self.done("vectors", corpus, [item for item in due if item[0] != REMOVAL and item[1] not in waiting])
        return len(ready)
