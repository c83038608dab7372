"""What the server does by itself: follow the log, embed what is due, and run the syncs that were asked for."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from hardwon.errors import HardwonError
from hardwon.sources.sync import sync
from hardwon.store.embed import embed
from hardwon.store.store import Access, Store, healing
from hardwon.types.reporting import Reporter

PAUSE, PAUSE_AFTER_FAULT, GRACE = 2.0, 10.0, 10.0
_log = logging.getLogger("hardwon")


class _Stopping(BaseException):
    """Ends long work between two of its steps, as Ctrl-C would."""


class _Interrupter(Reporter):
    def __init__(self, stop: threading.Event) -> None:
        self._stop = stop

    @contextmanager
    def task(self, description: str, total: int | None) -> Iterator[Callable[[int], None]]:
        def advance(amount: int) -> None:
            if self._stop.is_set():
                raise _Stopping

        yield advance


class BackgroundJobs:
    def __init__(self, store: Store) -> None:
        self._stop = threading.Event()
        self._store = store.restricted(Access())
        self._store.reporter = _Interrupter(self._stop)
        self._threads: dict[str, threading.Thread] = {}
        self._starting = threading.Lock()
        self.faults: dict[str, str] = {"follow": "", "embed": ""}
        """Why each job last failed; empty once it has worked again."""

    def start(self) -> None:
        # Apart, so that hours of embedding do not keep another replica's events from showing.
        self._spawn("follow", lambda: self._repeat("follow", healing(Store.refresh)))
        self._spawn("embed", lambda: self._repeat("embed", embed))

    def stop(self) -> None:
        self._stop.set()
        for thread in list(self._threads.values()):
            thread.join(GRACE)

    def start_sync(self, source: str) -> bool:
        """False if one is under way already. Its outcome becomes the source's health."""
        return self._spawn(
            f"sync {source}", lambda: self._attempt(lambda store: sync(store, [source], embed=False), "")
        )

    def _spawn(self, name: str, work: Callable[[], object]) -> bool:
        with self._starting:
            if name in self._threads and self._threads[name].is_alive():
                return False
            self._threads[name] = threading.Thread(target=work, name=name, daemon=True)
            self._threads[name].start()
        return True

    def _repeat(self, name: str, job: Callable[[Store], object]) -> None:
        while True:
            self.faults[name] = self._attempt(job, self.faults[name])
            if self._stop.wait(PAUSE_AFTER_FAULT if self.faults[name] else PAUSE):
                return

    def _attempt(self, job: Callable[[Store], object], last_fault: str) -> str:
        """A fault that goes on is logged once."""
        try:
            job(self._store)
        except _Stopping:
            pass
        except Exception as error:
            if (fault := str(error) or type(error).__name__) != last_fault:
                _log.error("%s", fault, exc_info=not isinstance(error, HardwonError | OSError))
            return fault
        return ""
