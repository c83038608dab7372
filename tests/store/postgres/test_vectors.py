"""The HNSW graph, which the contract's small indexes never reach."""

import numpy as np
from support.storage import entry, found, storage_fixture, unit

from hardwon.store.postgres import vectors as module
from hardwon.types.indexed import MEMORY, Filter

storage = storage_fixture("postgres")


def test_the_graph_gives_the_exact_top_ten_under_a_filter_that_one_row_in_a_hundred_passes(storage, monkeypatch):
    monkeypatch.setattr(module, "SAFE_GRAPH", (0, 8))
    random = np.random.default_rng(0)
    vectors, questions = unit(random.normal(size=(6000, 24))), unit(random.normal(size=(20, 24)))
    entries = [entry(str(number), project=str(number % 100)) for number in range(len(vectors))]
    backend = storage.backend()
    generation = backend.create()
    index, db = backend.vectors(generation, MEMORY), backend.database(generation)
    index.reset("random")
    index.add(entries[:5500], vectors[:5500])
    assert db.execute("SELECT to_regclass('vectors_memory_graph')") == [(None,)]
    backend.switch(generation)
    index.add(entries[5500:], vectors[5500:])

    def answers(search):
        return [found(search(question, Filter(project=frozenset("7")), 10)) for question in questions]

    def walks():
        return db.execute("SELECT pg_stat_get_xact_numscans('vectors_memory_graph'::regclass)")[0][0]

    exact = [[entries[7 + 100 * n].node.id for n in np.argsort(-vectors[7::100] @ each)[:10]] for each in questions]
    with db.transaction():
        assert (answers(index.search), walks()) == (exact, 0)
        walked = answers(index.walk_graph)
        assert (before := walks()) >= len(questions)
        assert found(index.search(vectors[-1], Filter(), 1)) == [entries[-1].node.id] and walks() > before
    assert sum(len({*ours} & {*true}) for ours, true in zip(walked, exact, strict=True)) >= 0.95 * 10 * len(exact)
    index.remove(exact[0])
    assert not {*answers(index.walk_graph)[0]} & {*exact[0]}

    monkeypatch.setattr(module, "SAFE_GRAPH", (99,))
    on_an_old_server = backend.vectors(generation, MEMORY)
    on_an_old_server.add([entry("new")], vectors[:1])
    assert db.execute("SELECT to_regclass('vectors_memory_graph')") == [(None,)]
    assert found(on_an_old_server.search(vectors[-1], Filter(), 1)) == [entries[-1].node.id]
