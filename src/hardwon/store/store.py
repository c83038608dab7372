"""One store, wired from its config: the log, its projections, and the lock over both."""

import copy
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property, wraps
from pathlib import Path
from typing import Concatenate, ParamSpec, Self, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from hardwon.config import Config
from hardwon.errors import Forbidden, HardwonError, IndexDamaged
from hardwon.home import default_home
from hardwon.log.streams import Log, Stream
from hardwon.log.writer import writer_id
from hardwon.models.embedder import Embedder, configured_embedder
from hardwon.redact.storable import storable
from hardwon.store import hook_table
from hardwon.store.backends import configured_storage
from hardwon.store.cursors import cursors, heads
from hardwon.store.embedded import EmbeddedBackend
from hardwon.store.features import Features
from hardwon.store.indexes import Indexes
from hardwon.store.records import Records
from hardwon.store.schema import LAYOUT
from hardwon.store.views import views_are_whole
from hardwon.text.plain import printable
from hardwon.types.events import Draft
from hardwon.types.reporting import Reporter

P = ParamSpec("P")
T = TypeVar("T")


class Access(Struct, frozen=True):
    """What one caller may do, by project key. `None` means every project."""

    read: frozenset[str] | None = None
    write: frozenset[str] | None = None
    admin: frozenset[str] | None = None
    author: str = ""

    def may(self, right: str, project: str) -> bool:
        allowed = getattr(self, right)
        return allowed is None or project in allowed


class _State:
    """Shared by a store and its restricted views."""

    def __init__(self) -> None:
        self.indexes: Indexes | None = None
        self.turn = threading.RLock()
        self.locks = self.writes = 0


class Store:
    """Safe to share between threads. Opening one touches nothing on disk, and only writing calls `features`."""

    def __init__(
        self,
        features: Callable[[], Features],
        home: str | os.PathLike[str] | None = None,
        reporter: Reporter | None = None,
    ) -> None:
        self.features = features
        self.home = Path(os.path.expanduser(home or default_home())).absolute()
        if printable(str(self.home)) != str(self.home):
            raise HardwonError(f"MEM_HOME must be a path in UTF-8 without control characters, not {str(self.home)!a}.")
        self.reporter = reporter or Reporter()
        self.config = Config(self.home)
        self.access = Access()
        log, self.backend = configured_storage(self.home, self.config)
        self.log = Log(log)
        self._state = _State()

    @cached_property
    def embedder(self) -> Embedder | None:
        return configured_embedder(self.config)

    def restricted(self, access: Access) -> Self:
        """The same store, in which only `access.read` exists and only `access.write` can be appended to."""
        self.embedder  # noqa: B018 - so that the views share one model
        view = copy.copy(self)
        view.access = access
        return view

    @property
    def indexes(self) -> Indexes:
        """The current generation, built first if there is none. It knows nothing of `access`."""
        indexes = self._state.indexes
        if indexes and indexes.generation == self.backend.current():
            return indexes
        if not self._open():
            with self.locked():
                if not self._open():
                    self.rebuild()
        assert self._state.indexes
        return self._state.indexes

    @property
    def records(self) -> Records:
        """Take it afresh after each write: a rebuild replaces it."""
        return Records(self.indexes.records.db, self.access.read)

    @property
    def writer(self) -> str:
        with self.locked():
            return writer_id(self.home)

    @contextmanager
    def locked(self, wait: bool = True) -> Iterator[bool]:
        """Yields whether the lock was taken. A thread that holds it can take it again."""
        state = self._state
        if not state.turn.acquire(blocking=wait):
            yield False
            return
        state.locks += 1
        try:
            if state.locks > 1:
                yield True
            else:
                self.make_home()
                with ExitStack() as held:
                    taken = held.enter_context(self.backend.lock(False))
                    if wait and not taken:
                        held.close()
                        with self.reporter.task("Waiting for another mem to finish", None):
                            taken = held.enter_context(self.backend.lock(True))
                    yield taken
        finally:
            state.locks -= 1
            state.turn.release()

    @contextmanager
    def writing(self, *, finish: bool = True) -> Iterator[None]:
        """Hold the lock, with the projections up to date at the start and at the end. It can be nested.

        `finish` is as for `catch_up`.
        """
        self.features()  # nobody should wait for imports
        with self.locked():
            outermost = not self._state.writes
            self._state.writes += 1
            try:
                if outermost:
                    self.catch_up(finish=finish)
                    self.backend.prune()
                yield
                if outermost:
                    self.catch_up(finish=finish)
            finally:
                self._state.writes -= 1

    def append(self, project: str, drafts: Sequence[Draft], *, redacted: bool = False) -> list[Draft]:
        """Redact and commit what is neither logged already nor erased, and return that.

        `records.events` has it at once; nodes and indexes follow when the outermost `writing` ends.
        """
        if not self.access.may("write", project):
            raise Forbidden("You may not write to this project.")
        with self.writing():
            drafts = self.unknown(drafts)
            if not redacted:
                drafts = [
                    replace(d, about=storable(d.about), data=storable(msgspec.to_builtins(d.data))) for d in drafts
                ]
            for stream in ("memory", "archive"):  # in this order, so that a logged decision always has its evidence
                if part := [draft for draft in drafts if draft.stream == stream]:
                    own = Stream(self.writer, project, stream)
                    self.log.append(own, part, storable(self.access.author))
                    self._absorb(own)
        return drafts

    def unknown(self, drafts: Sequence[Draft]) -> list[Draft]:
        """Those that `append` would commit."""
        records = self.indexes.records
        logged = records.revisions(draft.id for draft in drafts)
        erased = records.erased({record for draft in drafts for record in (draft.id, *draft.sources)})
        new = []
        for draft in drafts:
            if draft.id in erased or not erased.isdisjoint(draft.sources):
                erased.add(draft.id)
            elif draft.revision > logged.get(draft.id, -1):
                logged[draft.id] = draft.revision
                new.append(draft)
        return new

    def catch_up(self, *, finish: bool = True) -> None:
        """Without `finish`, the folds over whole projects, their notes and the hook's table are left for later."""
        from hardwon.store.pipeline import finish_erasure, follow

        with self.locked():
            try:
                self._absorb()
                follow(self.features(), self.home, self.indexes, self.reporter, finish=finish)
                if finish and not finish_erasure(self.home, self.log, self.backend, self.indexes):
                    self.rebuild()
            except IndexDamaged as error:
                self.heal(error)

    def refresh(self) -> None:
        """For readers: finish what a killed or another writer left undone, if that needs no waiting."""
        if self.is_behind():
            with suppress(PermissionError), self.locked(wait=False) as taken:
                if taken and os.access(self.home, os.W_OK):
                    self.catch_up()

    def is_behind(self) -> bool:
        indexes = self.indexes
        due = "SELECT 1 FROM due WHERE target IN ('lexical', 'views', 'erasure')"
        undone = f"SELECT 1 FROM unsettled UNION ALL {due} LIMIT 1"
        if cursors(indexes.records) != heads(self.log) or indexes.records.db.execute(undone):
            return True
        return not views_are_whole(self.home, indexes)

    def silence_hooks(self) -> None:
        """Before an erasure is logged, inside `writing`: if it is killed, hooks say nothing until it is finished."""
        hook_table.hold(self.home / "index" / self.indexes.generation)

    def rebuild(self) -> None:
        from hardwon.store.pipeline import rebuild

        with self.locked():
            # On a move to servers, the vectors come from what the home still holds.
            holder = self.backend if self.backend.current() else EmbeddedBackend(self.home)
            current, old = holder.current(), self._state.indexes
            if not (old and old.generation == current):
                old = Indexes(holder, current) if current else None
            self._state.indexes = rebuild(self.features(), self.home, self.log, self.backend, old, self.reporter)

    def heal(self, damage: IndexDamaged, generation: str | None = None) -> None:
        """Rebuild, unless the generation that was found damaged has been replaced meanwhile."""
        if generation in (None, self.backend.current()):
            with self.locked():
                if generation in (None, self.backend.current()):
                    self.reporter.warn(f"{damage}. Rebuilding the index from the log.")
                    self.rebuild()

    def close(self) -> None:
        if indexes := self._state.indexes:
            self._state.indexes = None
            indexes.close()

    def _open(self) -> bool:
        if generation := self.backend.current():
            indexes = Indexes(self.backend, generation)
            with suppress(IndexDamaged):
                if indexes.records.meta("layout") == LAYOUT:
                    self._state.indexes = indexes
                    return True
            indexes.close()
        return False

    def _absorb(self, only: Stream | None = None) -> None:
        from hardwon.store.absorb import NeedsRebuild, absorb_new

        try:
            absorb_new(self.features(), self.log, self.indexes.records, only)
        except NeedsRebuild as need:
            if str(need):
                self.reporter.warn(str(need))
            self.rebuild()

    def make_home(self) -> None:
        if self.home.is_file():
            raise HardwonError(f"{self.home} is a file. MEM_HOME must name a folder.")
        self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        if (mode := self.home.stat().st_mode) & 0o077:  # as after a restore by hand
            with suppress(OSError):  # a mounted volume may belong to someone else, or be read-only
                self.home.chmod(mode & 0o7700)


def healing(operation: Callable[Concatenate[Store, P], T]) -> Callable[Concatenate[Store, P], T]:
    """For an operation that is safe to repeat: run it again if its indexes were damaged, or replaced under it."""

    @wraps(operation)
    def run(store: Store, *args: P.args, **kwargs: P.kwargs) -> T:
        healed = False
        while True:
            generation = store.backend.current()
            try:
                generation = store.indexes.generation
                return operation(store, *args, **kwargs)
            except (IndexDamaged, OSError) as error:
                if generation and generation != store.backend.current():
                    continue
                if healed or isinstance(error, OSError):
                    raise
                store.heal(error, generation)
                healed = True

    return run
