"""Proving that the log is sound, and that every projection says exactly what the log says."""

import hashlib
from collections.abc import Iterator, Mapping
from graphlib import CycleError, TopologicalSorter
from itertools import islice
from typing import NamedTuple

from hardwon.errors import IndexDamaged, Unavailable
from hardwon.log.repair import damage
from hardwon.log.strays import strays
from hardwon.store import hook_table
from hardwon.store.cursors import cursors, heads, losses
from hardwon.store.due import indexed
from hardwon.store.embedded import old_generations
from hardwon.store.features import Features
from hardwon.store.indexes import Indexes
from hardwon.store.pipeline import new_records
from hardwon.store.records import Records, marks, pages
from hardwon.store.settle import settle
from hardwon.store.store import Store
from hardwon.store.vault.files import Vault, every_project
from hardwon.types.answers import Verdict
from hardwon.types.events import SHARED
from hardwon.types.indexed import CORPORA

CITES = {"L1": "L0", "L2": "L1"}
NAMED = 5
CURE = "`mem rebuild` cures this."


class Link(NamedTuple):
    level: str
    project: str
    parents: tuple[str, ...]


def verify(store: Store) -> Verdict:
    """It first finishes work that a killed command left. What it then finds wrong it reports, and leaves."""
    with store.locked():
        if faults := [str(fault) for stream in store.log.streams() if (fault := damage(store.log, stream))]:
            return Verdict(False, "", faults)
        if lost := losses(cursors(store.indexes.records), heads(store.log)):
            return Verdict(False, "", lost)
        store.refresh()
        store.backend.prune()
        features = store.features()
        truth = new_records(features, store.log, store.backend, store.reporter)
        try:
            settle(features, truth.records)
            digest, problems = _digest(truth.records), _problems(store, truth.records)
            misfits = _misfits(features, truth.records)
        finally:
            truth.close()
            store.backend.prune()
        problems += [f"{folder} cannot be deleted, and may hold erased text." for folder in old_generations(store.home)]
        problems += [
            f"{file} is no part of the log: a sync tool's conflict copy? Its events are ignored, so move it away."
            for file in strays(store.log)
        ]
        targets = ("lexical", "vectors") if store.embedder else ("lexical",)
        pending = {} if problems else {target: store.indexes.lag(target) for target in targets}
        return Verdict(not problems, digest, problems, pending, misfits)


def broken_links(links: Mapping[str, Link]) -> Iterator[str]:
    """The rules of provenance."""
    for id_, (level, project, parents) in links.items():
        if level in CITES and not parents:
            yield f"{level} node {id_} cites no {CITES[level]}"
        for parent in parents:
            if parent not in links:
                yield f"the parent {parent} of node {id_} does not exist"
                continue
            if (cited := links[parent].level) != CITES.get(level):
                yield f"{level} node {id_} has the {cited} node {parent} as a parent"
            if links[parent].project not in (project, SHARED):  # a rule for everywhere
                yield f"node {id_} has a parent in another project: {parent}"
    try:
        TopologicalSorter({id_: link.parents for id_, link in links.items() if link.parents}).prepare()
    except CycleError as cycle:
        yield f"a cycle: {' -> '.join(cycle.args[1])}"


def _problems(store: Store, truth: Records) -> list[str]:
    indexes, problems = store.indexes, []
    for findings in (
        _record_problems(indexes.records, truth),
        _table_problems(store.features(), indexes.records, truth),
        _link_problems(indexes.records),
        *(_index_problems(indexes, truth, corpus) for corpus in CORPORA),
        _view_problems(store, truth),
    ):
        try:
            problems += [f"{finding}. {CURE}" for finding in islice(findings, NAMED)]
        except IndexDamaged as error:
            problems.append(f"{error}. {CURE}")
        except Unavailable as error:
            problems.append(str(error))
    return list(dict.fromkeys(problems))


def _digest(records: Records) -> str:
    digest = hashlib.sha256()
    for entry in records.scan():
        node = entry.node
        digest.update(f"{node.id} {node.level} {' '.join(node.parents)} {len(node.text)} {node.text}\n".encode())
    return digest.hexdigest()


def _record_problems(records: Records, truth: Records) -> Iterator[str]:
    records.db.check()
    for table in ("events", "nodes", "erased"):
        held, wanted = ({id_ for (id_,) in each.db.execute(f"SELECT id FROM {table}")} for each in (records, truth))
        yield from _differences(f"the record store's {table}", held, wanted)
        for page in pages(sorted(held & wanted)):
            sql = f"SELECT * FROM {table} WHERE id IN {marks(page)}"
            ours, theirs = (set(map(tuple, each.db.execute(sql, page))) for each in (records, truth))
            yield from (f"{row[0]} in the record store's {table} is not what the log says" for row in ours - theirs)


def _table_problems(features: Features, records: Records, truth: Records) -> Iterator[str]:
    for table in ("marks", *(table.name for fold in features.folds for table in fold.tables)):
        held, wanted = (set(map(tuple, each.db.execute(f"SELECT * FROM {table}"))) for each in (records, truth))
        if held != wanted:
            yield f"the record store's {table} is not what the log says"


def _misfits(features: Features, truth: Records) -> dict[str, int]:
    counts = {name: truth.count_events(type_) - len(truth.events(type_)) for name, type_ in features.events.items()}
    return {name: count for name, count in counts.items() if count}


def _link_problems(records: Records) -> Iterator[str]:
    yield from broken_links({e.node.id: Link(e.node.level, e.node.project, e.node.parents) for e in records.scan()})


def _index_problems(indexes: Indexes, truth: Records, corpus: str) -> Iterator[str]:
    wanted: dict[str, set[str]] = {"lexical": set(), "vectors": set()}
    for entry in truth.scan(corpus=corpus):
        for target in wanted:
            if indexed(target, entry):
                wanted[target].add(entry.node.id)
    for target, index in (("lexical", indexes.lexical(corpus)), ("vectors", indexes.vectors(corpus))):
        index.check()
        held, due = list(index.ids()), {id_ for _, id_ in indexes.due(target, corpus, 2**31)}
        name = f"the {corpus} {target} index"
        if len(held) != len(set(held)):
            yield f"{name} holds a node twice"
        yield from _differences(name, set(held) - due, wanted[target] - due)


def _view_problems(store: Store, truth: Records) -> Iterator[str]:
    yield from Vault(store.features(), store.home / "vault", store.indexes.records).differences()
    folder = store.home / "index" / store.indexes.generation
    if not hook_table.is_sound(folder):
        yield f"the hook's table in {folder} is missing or damaged"
        return
    for name in hook_table.differing(store.features(), folder, truth, every_project(truth)):
        yield f"the hook's table of {name} is not what the log says"


def _differences(name: str, held: set[str], wanted: set[str]) -> Iterator[str]:
    if missing := wanted - held:
        yield f"{len(missing)} missing from {name}, such as {min(missing)}"
    if orphans := held - wanted:
        yield f"{len(orphans)} in {name} but not in the log, such as {min(orphans)}"
