"""Embedding whatever is due, memory first. It can be interrupted at any point, and holds the lock only to store."""

from hardwon.errors import Unavailable
from hardwon.models.embedder import Embedder
from hardwon.store.embedded import file_lock
from hardwon.store.store import Store, healing
from hardwon.types.indexed import CATALOG, MEMORY, REFERENCE

BATCH = 256
ORDER = (CATALOG, MEMORY, REFERENCE)


@healing
def embed(store: Store, *, again: bool = False) -> int:
    """Returns how many vectors were added. Raises `Unavailable`; what was done until then stays."""
    embedder = store.embedder
    if embedder is None:
        return 0
    corpora = [c for c in ORDER if again or store.indexes.lag("vectors", c) or _has_other_model(store, c, embedder)]
    if not corpora:
        return 0
    with file_lock(store.home / "embed.lock", wait=True):
        embedder.embed(["Is the model there?"])  # before any vector of another model is dropped
        with store.locked():
            for corpus in corpora:
                store.indexes.use_model(corpus, embedder.name, again=again)
        with store.reporter.task("Embedding", store.indexes.lag("vectors")) as advance:
            added = 0
            for corpus in corpora:
                while done := _embed_batch(store, corpus, embedder):
                    advance(done[0])
                    added += done[1]
    return added


def embed_if_possible(store: Store) -> int:
    """For the end of a command that has done its main work. Never call it while holding the lock."""
    try:
        return embed(store)
    except Unavailable as error:
        store.reporter.warn(f"{error} Until then, new text is found by its words only.")
        return 0


def _has_other_model(store: Store, corpus: str, embedder: Embedder) -> bool:
    model = store.indexes.records.meta(f"model {corpus}")
    return bool(model) and model != embedder.name


def _embed_batch(store: Store, corpus: str, embedder: Embedder) -> tuple[int, int] | None:
    """How many were due, and how many vectors were added."""
    indexes = store.indexes
    if not (due := indexes.due("vectors", corpus, BATCH)):
        return None
    texts = list(dict.fromkeys(entry.meaning for entry in indexes.wanted("vectors", corpus, due)))
    vectors = indexes.vectors(corpus).known(texts) if indexes.vectors(corpus).model == embedder.name else {}
    missing = [text for text in texts if text not in vectors]
    vectors |= dict(zip(missing, embedder.embed(missing), strict=True))
    with store.locked():
        indexes = store.indexes  # a rebuild or an erasure may have come between
        indexes.use_model(corpus, embedder.name)
        indexes.drop_vectors()
        return len(due), indexes.add_vectors(corpus, due, vectors)
