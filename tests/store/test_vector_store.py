import numpy as np
import pytest

from hardwon import FAISSVectorStore
from hardwon.store import vector_store


@pytest.fixture
def vectors():
    store = FAISSVectorStore(dimensions=3)
    store.add_batch(["x", "y", "between"], [[2, 0, 0], [0, 5, 0], [1, 1, 0]])
    return store


def test_search_gives_cosines_without_padding(vectors):
    assert vectors.search([3, 0, 0], top_k=10) == [("x", 1.0), ("between", pytest.approx(0.5**0.5)), ("y", 0.0)]
    assert len(vectors.search([3, 0, 0], top_k=2)) == 2
    assert FAISSVectorStore().search(np.ones(384)) == []


def test_adding_again_replaces_and_removing_forgets(vectors):
    vectors.add("x", [0, 0, 1])
    vectors.add_batch(["z", "z"], [[1, 0, 0], [0, 0, -1]])
    vectors.remove("y")
    assert (vectors.count, vectors.contains("y"), vectors.contains("x")) == (3, False, True)
    assert vectors.search([0, 0, 1]) == [("x", 1.0), ("between", 0.0), ("z", -1.0)]
    with pytest.raises(KeyError):
        vectors.remove("y")


def test_the_callers_array_is_never_changed(vectors):
    array = np.array([[3, 4, 0]], np.float32)
    vectors.add_batch(["a"], array)
    vectors.search(array[0])
    assert array.tolist() == [[3, 4, 0]]


@pytest.mark.parametrize("bad", [[1, 2], [0, 0, 0], [1, float("nan"), 0], [1, float("inf"), 0], [[1, 2, 3]]])
def test_a_bad_vector_is_refused_and_nothing_changes(vectors, bad):
    for attempt in (
        lambda: vectors.add("x", bad),
        lambda: vectors.search(bad),
        lambda: vectors.add_batch(["n", "x"], [[1, 1, 1], bad]),
    ):
        with pytest.raises(ValueError):
            attempt()
    assert (vectors.count, vectors.search([1, 0, 0], 1)) == (3, [("x", 1.0)])


def test_it_loads_what_it_saved_on_a_store_or_on_the_class(vectors, tmp_path):
    vectors.remove("x")
    vectors.save(tmp_path / "é")
    filled = FAISSVectorStore()
    filled.load(tmp_path / "é")
    for loaded in (filled, FAISSVectorStore.load(tmp_path / "é")):
        loaded.add("new", [0, 0, 1])
        assert [id_ for id_, _ in loaded.search([0, 1, 0.1])] == ["y", "between", "new"]
    (tmp_path / "é" / "vectors.faiss").write_bytes(b"damaged")
    with pytest.raises(ValueError, match="damaged"):
        filled.load(tmp_path / "é")


@pytest.mark.parametrize(("writes", "count"), [(0, 3), (1, 3), (2, 2)])
def test_an_interrupted_save_leaves_the_old_state_or_the_new(vectors, tmp_path, monkeypatch, writes, count):
    vectors.save(tmp_path)
    vectors.remove("x")
    allowed = iter([vector_store.write_atomically] * writes)
    monkeypatch.setattr(vector_store, "write_atomically", lambda *arguments: next(allowed)(*arguments))
    with pytest.raises(StopIteration):
        vectors.save(tmp_path)
    loaded = FAISSVectorStore.load(tmp_path)
    assert loaded.count == len(loaded.search([1, 1, 1])) == count
