"""The short cut that large indexes take. tests/contracts has what every vector index must do."""

import numpy as np
import pytest

from hardwon.errors import IndexDamaged
from hardwon.store import vectors as module
from hardwon.store.vectors import FaissIndex
from hardwon.types.indexed import Filter, Indexed
from hardwon.types.nodes import Node

ROWS = 6000


def entry(number):
    project = "small" if number % 500 == 0 else "even" if number % 2 == 0 else "odd"
    return Indexed(Node(id=f"{number:024x}", level="T", kind="passage", project=project, text=""), meaning=str(number))


def filled(folder, vectors, order=range(ROWS)):
    folder.mkdir()
    index = FaissIndex(folder)
    index.reset("model")
    index.add([entry(number) for number in order], vectors[list(order)])
    return index


@pytest.fixture(params=[384, 100])
def vectors(request, monkeypatch):
    monkeypatch.setattr(module, "EXACT_UP_TO", 1000)
    monkeypatch.setattr(module, "SHORTLIST", 300)
    random = np.random.default_rng(0)
    found = random.normal(size=(60, request.param))[random.integers(60, size=ROWS)]
    found += random.normal(size=found.shape)
    return (found / np.linalg.norm(found, axis=1, keepdims=True)).astype(np.float32)


@pytest.mark.parametrize("project", [None, "odd", "small"])
def test_signs_and_rescoring_find_what_an_exact_scan_does(vectors, tmp_path, project):
    index, only = filled(tmp_path / "index", vectors), Filter(project=project and frozenset([project]))
    rows = np.array([n for n in range(ROWS) if project in (None, entry(n).node.project)])
    kept = 0
    for vector in vectors[:20]:
        found = {int(id_, 16): score for id_, score in index.search(vector, only, 10)}
        assert set(found) <= set(rows) and len(found) == 10
        assert list(found.values()) == pytest.approx(vectors[list(found)] @ vector, abs=1e-4)
        kept += len(found.keys() & set(rows[np.argsort(vectors[rows] @ vector)[-10:]]))
    assert kept >= 0.95 * 200


def test_the_order_of_arrival_changes_no_result(vectors, tmp_path):
    one, other = filled(tmp_path / "a", vectors), filled(tmp_path / "b", vectors, range(ROWS)[::-1])
    for vector in np.roll(vectors[:10], 7, axis=1):  # far from every row, where the short list matters most
        assert one.search(vector, Filter(), 30) == other.search(vector, Filter(), 30)


def test_a_reader_sees_what_another_process_removed(vectors, tmp_path):
    writer, reader = filled(tmp_path / "index", vectors), FaissIndex(tmp_path / "index")
    best = reader.search(vectors[5], Filter(), 1)[0][0]
    writer.remove([best])
    assert best not in dict(reader.search(vectors[5], Filter(), 10))


def test_damaged_signs_are_noticed(vectors, tmp_path):
    index = filled(tmp_path / "index", vectors)
    index.check()
    with next((tmp_path / "index").glob("*.signs")).open("r+b") as file:
        file.write(bytes(8))
    with pytest.raises(IndexDamaged, match="signs"):
        index.check()
