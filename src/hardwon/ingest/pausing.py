"""Pausing learning on this machine. What is said during a pause is left out of every later ingest too."""

import msgspec

from hardwon.errors import HardwonError
from hardwon.home import write_atomically
from hardwon.store.store import Store
from hardwon.types.events import now

Pauses = tuple[tuple[str, str], ...]


def pause(store: Store) -> None:
    """It takes no lock, so it holds from now even while a long ingest runs."""
    store.make_home()
    if not (store.home / "paused").exists():
        write_atomically(store.home / "paused", now().encode())


def resume(store: Store) -> bool:
    """Whether it was paused."""
    marker = store.home / "paused"
    with store.locked():
        if not marker.exists():
            return False
        since = marker.read_text(encoding="ascii", errors="replace").strip() or now()
        write_atomically(store.home / "pauses.json", msgspec.json.encode([*past_pauses(store), (since, now())]))
        marker.unlink()
        return True


def past_pauses(store: Store) -> Pauses:
    """The start and the end of each."""
    path = store.home / "pauses.json"
    try:
        return msgspec.json.decode(path.read_bytes(), type=Pauses)
    except FileNotFoundError:
        return ()
    except msgspec.DecodeError:
        raise HardwonError(f"{path} is damaged. Mend it, or delete it to learn from past pauses after all.") from None
