"""Bringing every projection up to date with the log, or building them all afresh. Callers hold the lock."""

import math
import shutil
from pathlib import Path

from hardwon.errors import IndexDamaged, Unavailable
from hardwon.log.erasure import stub_out
from hardwon.log.streams import Log
from hardwon.store.absorb import absorb_all
from hardwon.store.cursors import heads
from hardwon.store.embedded import old_generations
from hardwon.store.features import Features
from hardwon.store.indexes import Indexes
from hardwon.store.protocols import Backend
from hardwon.store.schema import LAYOUT, TABLES, fold_table
from hardwon.store.settle import settle
from hardwon.store.views import update_parts, update_views
from hardwon.types.indexed import CORPORA
from hardwon.types.reporting import Reporter

CARRIED_AT_ONCE = 5000


def follow(features: Features, home: Path, indexes: Indexes, reporter: Reporter, *, finish: bool = True) -> None:
    """From the record store's events to everything but new vectors. A search server that is down only lags."""
    settle(features, indexes.records, whole_projects=finish)
    for step in (indexes.follow_lexically, indexes.drop_vectors):
        try:
            step()
        except Unavailable as error:
            reporter.warn(f"{error} That index will catch up later.")
    if finish:
        update_views(features, home, indexes)
    else:
        update_parts(features, home, indexes)


def finish_erasure(home: Path, log: Log, backend: Backend, indexes: Indexes) -> bool:
    """After `follow`: remove what was erased from the log, and from the free space of the indexes' files.

    Returns false if this backend cannot, and so needs a new generation.
    """
    if not (due := indexes.due("erasure", "", 2**31)):
        return True
    stub_out(log, {id_ for _, id_ in due})
    shutil.rmtree(home / "damaged", ignore_errors=True)  # nobody can tell what its broken lines hold
    if scrubbed := backend.scrub(indexes.generation, indexes.records.entries):
        indexes.done("erasure", "", due)
    return scrubbed


def new_records(features: Features, log: Log, backend: Backend, reporter: Reporter) -> Indexes:
    """A generation that is not current, with the log's live events and nothing else yet."""
    total = sum(head.seq for head in heads(log).values())
    new = Indexes(backend, backend.create())
    try:
        with new.records.db.transaction():
            own = [each for fold in features.folds for table in fold.tables for each in fold_table(table.name)]
            for statement in (*TABLES, *own):
                new.records.db.execute(statement)
            new.records.set_meta("layout", LAYOUT)
        with reporter.task("Reading the log", total) as advance:
            absorb_all(features, log, new.records, advance)
    except BaseException:
        new.close()
        raise
    return new


def rebuild(
    features: Features, home: Path, log: Log, backend: Backend, old: Indexes | None, reporter: Reporter
) -> Indexes:
    """Fill a new generation from the log while readers use the old one, switch, and destroy the old."""
    backend.prune()
    new = new_records(features, log, backend, reporter)
    try:
        with reporter.task("Indexing", None):
            settle(features, new.records)
            if old:
                _carry_vectors(old, new)
            follow(features, home, new, reporter)
        if old and _erasures(new) > _erasures(old):
            shutil.rmtree(home / "damaged", ignore_errors=True)  # nobody can tell what its broken lines hold
    except BaseException:
        new.close()
        raise
    backend.switch(new.generation)
    if old:
        old.close()
    backend.prune()
    for folder in old_generations(home):
        reporter.warn(f"{folder} is still in use, and may hold erased text. The next change to the store deletes it.")
    return new


def _erasures(indexes: Indexes) -> float:
    try:
        return indexes.records.db.execute("SELECT count(*) FROM erased")[0][0]
    except IndexDamaged:
        return math.inf


def _carry_vectors(old: Indexes, new: Indexes) -> None:
    """A text that has not changed keeps its vector. Whatever cannot be read stays due for the embedder."""
    for corpus in CORPORA:
        due = new.due("vectors", corpus, 2**31)
        try:
            if not (due and (model := old.vectors(corpus).model)):
                continue
            new.use_model(corpus, model)
            for start in range(0, len(due), CARRIED_AT_ONCE):
                entries = new.wanted("vectors", corpus, page := due[start : start + CARRIED_AT_ONCE])
                new.add_vectors(corpus, page, old.vectors(corpus).known([entry.meaning for entry in entries]))
        except (IndexDamaged, Unavailable):
            continue
