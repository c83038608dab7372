"""What every `VectorIndex` must do."""

import numpy as np
import pytest
from support.storage import entry, found, ids, storage_fixture, unit

from hardwon.errors import IndexDamaged, Unavailable
from hardwon.types.indexed import MEMORY, REFERENCE, Filter

storage = storage_fixture("embedded", "postgres", scope="module")
EAST = unit([1, 0, 0])
ENTRIES = [
    entry("east", time="2026-03-01T09:00:00.000Z", agent="codex"),
    entry("between", "nul \0", time="2026-03-02T00:00:00.000Z", project="blog", level="T"),
    entry("west", kind="case", standing="gotchas"),
]
VECTORS = unit([[1, 0, 0], [3, 4, 0], [-1, 0, 0]])


@pytest.fixture
def generation(storage):
    return storage.backend().create()


@pytest.fixture
def index(storage, generation):
    index = storage.backend().vectors(generation, MEMORY)
    index.reset("compass")
    index.add(ENTRIES, VECTORS)
    return index


def test_an_empty_index_answers_with_nothing(storage, generation, index):
    empty = storage.backend().vectors(generation, REFERENCE)
    empty.remove(ids("east"))
    empty.check()
    assert (empty.model, empty.search(EAST, Filter(), 5), empty.known(["east "]), list(empty.ids())) == ("", [], {}, [])


def test_scores_are_cosines_for_any_reader(storage, generation, index):
    reader = storage.backend().vectors(generation, MEMORY)
    assert reader.model == "compass"
    assert reader.search(EAST, Filter(), 5) == list(zip(ids("east", "between", "west"), [1, 0.6, -1], strict=True))


@pytest.mark.parametrize(
    ("only", "names"),
    [
        (Filter(project=frozenset({"blog", "gone"})), ["between"]),
        (Filter(project=frozenset()), []),
        (Filter(project=frozenset({"blog\0", '{"shop",NULL}'})), []),
        (Filter(level=frozenset({"L0"}), agent=frozenset({""})), ["west"]),
        (Filter(kind=frozenset({"case"}), standing=frozenset({"gotchas"})), ["west"]),
        (Filter(since="2026-03-02"), ["between"]),
        (Filter(until="2026-03-02"), ["east"]),
    ],
)
def test_a_filter_comes_before_the_limit(index, only, names):
    assert found(index.search(EAST, only, 1)) == ids(*names)


def test_ties_break_by_id(index):
    twins = [f"twin {number}" for number in range(30)]
    index.add([entry(name) for name in twins], unit([[0, 0, 1]] * 30))
    assert found(index.search(unit([0, 0, 1]), Filter(), 3)) == sorted(ids(*twins))[:3]


def test_adding_again_replaces_and_removing_removes(index):
    index.add([entry("west")], unit([[1, 1, 0]]))
    index.remove(ids("east", "never there"))
    assert found(index.search(EAST, Filter(), 5)) == ids("west", "between")
    assert sorted(index.ids()) == sorted(ids("west", "between"))


def test_a_text_keeps_its_exact_vector_even_after_its_node_went(index):
    index.remove(ids("between"))
    known = index.known([ENTRIES[1].meaning, "unknown"])
    assert list(known) == [ENTRIES[1].meaning] and np.array_equal(known[ENTRIES[1].meaning], VECTORS[1])


@pytest.mark.parametrize("width", [1, 5000])
def test_another_width_needs_a_reset(index, width):
    wide = unit([[1] * width])
    with pytest.raises(Unavailable, match="mem embed --again"):
        index.add([entry("new")], wide)
    assert index.search(wide[0], Filter(), 5) == []
    index.reset("other")
    assert (index.model, list(index.ids()), index.known([ENTRIES[0].meaning])) == ("other", [], {})
    index.add([entry("new")], wide)
    assert found(index.search(wide[0], Filter(), 5)) == ids("new")


def test_what_is_no_unit_vector_is_damage_and_is_never_passed_on(index):
    index.check()
    index.add([entry("zero")], np.zeros((1, 3), np.float32))
    assert index.known([entry("zero").meaning]) == {}
    with pytest.raises(IndexDamaged):
        index.check()
