"""The default backend: SQLite, tantivy and FAISS in a folder under `index/` for each generation."""

import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from hardwon.home import current_generation, write_atomically
from hardwon.store.sqlite import SQLite
from hardwon.types.indexed import CORPORA, Indexed

if TYPE_CHECKING:
    from hardwon.store.lexical import TantivyIndex
    from hardwon.store.vectors import FaissIndex


@contextmanager
def file_lock(path: Path, wait: bool) -> Iterator[bool]:
    """Yields whether the lock was taken. The system frees it when its process dies."""
    from filelock import FileLock, Timeout

    lock = FileLock(path)
    try:
        lock.acquire(timeout=-1 if wait else 0)
    except Timeout:
        yield False
        return
    try:
        yield True
    finally:
        lock.release()


def old_generations(home: Path) -> list[Path]:
    """Nothing else in `index/` is ours to delete: MEM_HOME may have been set to a folder in use."""
    current = current_generation(str(home))
    return [folder for folder in (home / "index").glob("g" + "[0-9a-f]" * 12) if str(folder) != current]


class EmbeddedBackend:
    def __init__(self, home: Path) -> None:
        self._home = home
        self._folder = home / "index"

    @contextmanager
    def lock(self, wait: bool) -> Iterator[bool]:
        with file_lock(self._home / "write.lock", wait) as taken:
            yield taken

    def current(self) -> str | None:
        folder = current_generation(str(self._home))
        return os.path.basename(folder) if folder else None

    def create(self) -> str:
        generation = "g" + os.urandom(6).hex()
        (self._folder / generation).mkdir(parents=True)
        SQLite.create(self._folder / generation / "records.db")
        # A search index is made on its first change. Until then this marks it as empty, and not as lost.
        for corpus in CORPORA:
            for part in ("lexical", "vectors"):
                (self._folder / generation / f"{part}-{corpus}").mkdir()
                (self._folder / generation / f"{part}-{corpus}" / "EMPTY").touch()
        return generation

    def switch(self, generation: str) -> None:
        write_atomically(self._folder / "CURRENT", f"{generation}\n".encode(), via=str(self._folder / ".next"))

    def prune(self) -> None:
        for folder in old_generations(self._home):
            shutil.rmtree(folder, ignore_errors=True)  # on Windows a reader may still hold a file open

    def scrub(self, generation: str, entries: Callable[[Iterable[str]], Mapping[str, Indexed]]) -> bool:
        folder = self._folder / generation
        for corpus in CORPORA:
            if not (folder / f"lexical-{corpus}" / "EMPTY").exists():
                self.lexical(generation, corpus).scrub(entries)
            if not (folder / f"vectors-{corpus}" / "EMPTY").exists():
                self.vectors(generation, corpus).scrub()
        for cache in [*folder.glob("*.npz"), *folder.rglob(".*.tmp")]:
            cache.unlink()
        with closing(self.database(generation)) as db:
            return db.scrub()

    def database(self, generation: str) -> SQLite:
        return SQLite(self._folder / generation / "records.db")

    def lexical(self, generation: str, corpus: str) -> "TantivyIndex":
        from hardwon.store.lexical import TantivyIndex

        return TantivyIndex(self._folder / generation / f"lexical-{corpus}")

    def vectors(self, generation: str, corpus: str) -> "FaissIndex":
        from hardwon.store.vectors import FaissIndex

        return FaissIndex(self._folder / generation / f"vectors-{corpus}")
