"""Making two stores one, and mending one from its own sound events."""

import os
from pathlib import Path

from msgspec import Struct

from hardwon.errors import HardwonError, NotFound
from hardwon.ingest.pausing import log_pauses
from hardwon.ingest.redacting import redact_again, take_redactions
from hardwon.log import repair as mending
from hardwon.log.erasure import erased_records, stub_out, with_derived
from hardwon.log.streams import Log, Stream
from hardwon.log.transfer import Diverged, adopt, receive, restore_lost
from hardwon.store.moved import drop_moved
from hardwon.store.store import Store


class Merged(Struct, frozen=True):
    events: int
    """New to this store."""
    erased_records: int
    """Records that only the other store had erased."""


class Repaired(Struct, frozen=True):
    faults: list[str]
    lost: int


def merge(store: Store, other_home: str | os.PathLike[str]) -> Merged:
    """The other store is only read. It is checked whole before anything is written here."""
    log, other = store.log, _other_log(store, home := Path(os.path.expanduser(other_home)))
    theirs = erased_records(other)
    with store.locked():  # not `writing`, which refuses a store whose log is gone
        store.indexes  # noqa: B018 - it must know the old erasures, to tell the new ones
        ours = erased_records(log)
        erased = ours | theirs
        while erased != (erased := with_derived(other, with_derived(log, erased))):
            pass
        added = restored = 0
        before = {stream: log.head(stream).seq for stream in log.streams()}
        if theirs - ours:
            store.silence_hooks()
        with store.reporter.task("Merging", len(other.streams())) as advance:
            for stream in other.streams():
                restored += restore_lost(log, other, stream, erased)
                take_redactions(store, other, stream)
                try:
                    added += receive(log, stream, (line for _, line in other.read(stream)), erased)
                except Diverged as diverged:
                    rest = (line for _, line in other.read(stream, diverged.seq - 1))
                    added += adopt(log, Stream(store.writer, *stream[1:]), rest, erased)
                advance(1)
        if stub_out(log, erased) or restored:
            store.rebuild()
        redact_again(store, {} if restored else before)
        with store.writing():
            drop_moved(store)
            log_pauses(store, home)
    return Merged(added + restored, len(theirs - ours))


def repair(store: Store) -> Repaired:
    log = store.log
    with store.locked():
        faults = {stream: fault for stream in log.streams() if (fault := mending.damage(log, stream))}
        lost = sum(mending.repair(log, stream, store.home / "damaged") for stream in faults)
        if faults:
            store.rebuild()
    return Repaired([str(fault).partition(". `mem repair`")[0] for fault in faults.values()], lost)


def _other_log(store: Store, home: Path) -> Log:
    if not home.is_dir():
        raise NotFound(f"{home} is not a folder.")
    log = Log(home / "log" if (home / "log").is_dir() else home)
    if not log.streams():
        raise NotFound(f"{home} holds no hardwon log. Name the other store's home, or a copy of its log folder.")
    if log.folder.resolve() == store.log.folder.resolve():
        raise HardwonError(f"{home} is this very store.")
    return log
