"""Whether a store is in working order. It only looks: nothing is built, downloaded or waited for."""

import shlex
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from typing import Literal

from msgspec import Struct

from hardwon.errors import ConfigError, HardwonError, Unavailable
from hardwon.home import is_paused
from hardwon.models.minilm import MiniLM
from hardwon.store import hook_table
from hardwon.store.cursors import cursors, heads
from hardwon.store.indexes import Indexes
from hardwon.store.schema import LAYOUT
from hardwon.store.store import Store
from hardwon.upkeep.twins import find_twins


class Check(Struct, frozen=True):
    name: str
    status: Literal["ok", "warning", "problem"]
    detail: str
    next_step: str = ""


def check_store(store: Store) -> Iterator[Check]:
    yield _attempt("store", "", lambda: _check_home(store))
    yield _attempt("index", "Run `mem rebuild`.", lambda: _check_index(store))
    yield from _check_projects(store)
    yield _attempt("model", "", lambda: _check_model(store))
    if store.config.has("llm"):
        yield _attempt("llm", "", lambda: _check_llm(store))


def ago(moment: float) -> str:
    seconds = time.time() - moment
    for unit, length in (("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{seconds // length:.0f} {unit} ago"
    return "just now"


def _attempt(name: str, next_step: str, check: Callable[[], Check]) -> Check:
    try:
        return check()
    except (ConfigError, Unavailable) as error:  # a rebuild cures neither
        return Check(name, "problem", str(error))
    except (HardwonError, OSError) as error:
        return Check(name, "problem", str(error), next_step)


def _check_home(store: Store) -> Check:
    if not heads(store.log):
        return Check("store", "warning", f"{store.home} is empty", "Run `mem ingest`.")
    if sys.platform != "win32" and store.home.stat().st_mode & 0o077:
        return Check("store", "warning", f"other users can enter {store.home}", "Set its mode to 700.")
    if is_paused(str(store.home)):
        return Check("store", "warning", "learning is paused", "Run `mem resume`.")
    return Check("store", "ok", str(store.home))


def _check_index(store: Store) -> Check:
    if not (generation := store.backend.current()):
        missing = Check("index", "problem", "it is missing or damaged", "Run `mem rebuild`.")
        return missing if heads(store.log) else Check("index", "ok", "nothing to index yet")
    indexes = Indexes(store.backend, generation)  # not `store.indexes`, which would mend what it is to report
    try:
        return _check_generation(store, indexes)
    finally:
        indexes.close()


def _check_generation(store: Store, indexes: Indexes) -> Check:
    records = indexes.records
    if records.meta("layout") != LAYOUT:
        return Check("index", "problem", "another release built it", "Run `mem rebuild`.")
    if not hook_table.is_sound(store.home / "index" / indexes.generation):
        return Check("index", "problem", "the hooks' table is missing or damaged", "Run `mem rebuild`.")
    if cursors(records) != heads(store.log) or indexes.lag("lexical") or indexes.lag("views"):
        return Check("index", "warning", "it is behind the log", "Unless an ingest is running, run `mem ingest`.")
    if store.embedder and (pending := indexes.lag("vectors")):
        return Check("index", "warning", f"texts without a vector: {pending:,}", "Run `mem embed`.")
    newest = records.newest_turn()
    return Check("index", "ok", "up to date" + (f"; the newest turn is from {newest[:10]}" if newest else ""))


def _check_projects(store: Store) -> list[Check]:
    """Nothing if the index cannot be read, which its own check reports."""
    with suppress(HardwonError, OSError):
        if generation := store.backend.current():
            with closing(Indexes(store.backend, generation)) as indexes:
                return [
                    Check(
                        "projects",
                        "warning",
                        f'"{source}" and "{target}" look like one: {reason}',
                        f"Run `mem project merge {shlex.join([source, target])}`.",
                    )
                    for source, target, reason in find_twins(indexes.records)
                ]
    return []


def _check_model(store: Store) -> Check:
    embedder = store.embedder
    if embedder is None:
        return Check("model", "ok", "turned off; search goes by words only")
    if isinstance(embedder, MiniLM) and not embedder.at_hand:
        return Check("model", "warning", "not downloaded yet", "Run `mem embed` while online.")
    embedder.embed(["Is the model there?"])
    return Check("model", "ok", embedder.name)


def _check_llm(store: Store) -> Check:
    from hardwon.gate.llm.health import model_health

    summary, trouble = model_health(store)
    return Check("llm", "warning" if trouble else "ok", summary, trouble)
