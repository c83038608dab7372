"""Pausing learning. What is said during a pause is left out of every later ingest too, also after a merge."""

import time
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path

import msgspec
from msgspec import Struct

from hardwon.errors import HardwonError
from hardwon.home import write_atomically
from hardwon.ids import stable_id
from hardwon.store.store import Store
from hardwon.types.events import SHARED, EventType, now, stamp

Pauses = tuple[tuple[str, str], ...]
CLOCK_SET = timedelta(seconds=2)
"""By more than this the clock does not drift from the time that has passed."""


class PauseData(Struct, frozen=True):
    """`pause`, in the reserved project."""

    since: str
    until: str


PAUSE = EventType("pause", PauseData)
EVENTS = (PAUSE,)


def pause(store: Store) -> None:
    """It takes no lock, so it holds from now even while a long ingest runs."""
    store.make_home()
    if not (store.home / "paused").exists():
        write_atomically(store.home / "paused", f"{now()} {time.monotonic()}".encode())


def resume(store: Store) -> bool:
    """Whether it was paused."""
    with store.locked():
        if not (store.home / "paused").exists():
            return False
        log_pauses(store, store.home)
        (store.home / "paused").unlink()
        return True


def log_pauses(store: Store, home: Path) -> None:
    """Log the pauses that a home's files tell of. One that still lasts is taken to end now."""
    pauses = (*_listed(home), *_lasting(home, this_machine=home == store.home))
    if drafts := [PAUSE.draft(stable_id("pause", *times), PauseData(*times)) for times in pauses]:
        store.append(SHARED, drafts)


def past_pauses(store: Store) -> Pauses:
    """The start and the end of each."""
    logged = store.indexes.records.events(PAUSE, project=SHARED)
    return (*_listed(store.home), *((event.data.since, event.data.until) for event in logged))


def _lasting(home: Path, this_machine: bool) -> Pauses:
    """If the clock was set meanwhile, turns of the pause bear the times of either clock, so it counts by both."""
    try:
        since, _, ticks = (home / "paused").read_text(encoding="ascii", errors="replace").strip().partition(" ")
    except FileNotFoundError:
        return ()
    until = now()
    with suppress(ValueError, OverflowError):
        start, end, passed = datetime.fromisoformat(since), datetime.fromisoformat(until), time.monotonic()
        length = timedelta(seconds=passed - float(ticks) if passed >= float(ticks) else passed)  # else since a restart
        if this_machine and end - start < length - CLOCK_SET:
            return (since, stamp(start + length)), (stamp(end - length), until)
    return ((since or until, until),)


def _listed(home: Path) -> Pauses:
    """Release 0.1 kept them beside the log."""
    path = home / "pauses.json"
    try:
        return msgspec.json.decode(path.read_bytes(), type=Pauses)
    except FileNotFoundError:
        return ()
    except msgspec.DecodeError:
        raise HardwonError(f"{path} is damaged. Mend it, or delete it to learn from past pauses after all.") from None
