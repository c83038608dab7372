"""What every `LexicalIndex` must do."""

import math

import pytest
from support.storage import entry, found, ids, storage_fixture

from hardwon.store.lexical import CONTEXT_WEIGHT
from hardwon.text.tokens import tokens
from hardwon.types.indexed import MEMORY, REFERENCE, Filter

storage = storage_fixture("embedded", "opensearch", scope="module")
ENTRIES = [
    entry("camel", "TypeError in getUserName at src/auth/session.ts", time="2026-03-01T09:00:00.000Z", agent="codex"),
    entry("snake", "call get_user_name once", time="2026-03-02T00:00:00.000Z", project="blog", level="T"),
    entry("rust", "error[E0382]: borrow of moved value", kind="case", standing="gotchas"),
    entry("prose", "We moved the deployments and value nothing borrowed", context="Kubernetes upgrade"),
    entry("japanese", "データベースの接続を確認する café"),
    entry("nul", "before\0after kubernetes " + "x" * 40_000),
    *(entry(f"twin {number}", "the very same words") for number in range(30)),
]


@pytest.fixture(scope="module")
def index(storage):
    backend = storage.backend()
    index = backend.lexical(backend.create(), MEMORY)
    index.update(ENTRIES, [])
    return index


@pytest.fixture
def empty(storage):
    backend = storage.backend()
    return backend.lexical(backend.create(), MEMORY)


def search(index, text, only=None, limit=10, phrases=()):
    return found(index.search(dict.fromkeys(tokens(text), 1.0), only or Filter(), limit, phrases))


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("username", []),
        ("getusername", ["camel", "snake"]),
        ("session.ts", ["camel"]),
        ("E0382", ["rust"]),
        ("deployment", ["prose"]),
        ("接続", ["japanese"]),
        ("CAFE", ["japanese"]),
        ("after\0", ["nul"]),
        ('* OR id:"( -f', []),
        ("", []),
    ],
)
def test_code_prose_and_other_scripts_are_found(index, text, names):
    assert sorted(search(index, text)) == sorted(ids(*names))


@pytest.mark.parametrize(
    ("only", "names"),
    [
        (Filter(project=frozenset({"blog", "gone"})), ["snake"]),
        (Filter(project=frozenset()), []),
        (Filter(project=frozenset({"blog\0"})), []),
        (Filter(level=frozenset({"L0"}), agent=frozenset({""})), ["rust"]),
        (Filter(kind=frozenset({"case"}), standing=frozenset({"gotchas"})), ["rust"]),
        (Filter(since="2026-03-02"), ["snake"]),
        (Filter(until="2026-03-02"), ["camel"]),
    ],
)
def test_a_filter_narrows_and_changes_no_score(index, only, names):
    terms = {"user": 1.0, "e0382": 1.0}
    assert index.search(terms, only, 10) == [hit for hit in index.search(terms, Filter(), 10) if hit[0] in ids(*names)]


def test_a_phrase_must_occur_in_order(index):
    assert sorted(search(index, "moved value")) == sorted(ids("rust", "prose"))
    assert search(index, "moved value", phrases=["Moved values", "borrow", "?!"]) == ids("rust")
    assert search(index, "moved value", phrases=["value moved"]) == []


def test_ties_break_by_id(index):
    assert search(index, "same", limit=3) == sorted(ids(*(f"twin {number}" for number in range(30))))[:3]


def test_a_query_of_thousands_of_terms_is_answered(index):
    assert search(index, " ".join(f"w{number}" for number in range(3000)) + " E0382") == ids("rust")


def test_frequencies_count_entries_by_stem(index):
    assert index.frequencies(["moving", "same", "absent", "moved"]) == (len(ENTRIES), [2, 30, 0, 2])
    assert index.frequencies([]) == (len(ENTRIES), [])


def test_scores_are_bm25_and_context_counts_for_less(empty):
    empty.update([entry("a", "red fox", "blue sky"), entry("b", "blue owl", "red sun"), entry("c", "x y", "z z")], [])
    rarity = math.log(1 + 2.5 / 1.5)
    scores = [2 * rarity, 2 * rarity * CONTEXT_WEIGHT]
    assert dict(empty.search({"red": 2.0}, Filter(), 5)) == pytest.approx(
        dict(zip(ids("a", "b"), scores, strict=True)), abs=1e-3
    )


def test_an_empty_index_answers_with_nothing(empty):
    empty.check()
    assert (search(empty, "x"), empty.frequencies(["x"]), list(empty.ids())) == ([], (0, [0]), [])
    assert not empty.is_stale()


def test_changes_show_at_once_to_another_reader_and_in_no_other_corpus(storage):
    backend = storage.backend()
    generation = backend.create()
    writer, reader = backend.lexical(generation, MEMORY), storage.backend().lexical(generation, MEMORY)
    assert search(reader, "old") == []
    writer.update([entry("a", "old"), entry("b", "old")], ids("never there"))
    assert len(search(reader, "old")) == 2
    writer.update([entry("a", "new")], ids("b", "never there"))
    assert (search(reader, "old"), search(reader, "new"), list(reader.ids())) == ([], ids("a"), ids("a"))
    assert search(backend.lexical(generation, REFERENCE), "new") == []


def test_a_refill_holds_exactly_its_entries_with_fresh_statistics(empty):
    entries = [entry(str(number), "common") for number in range(10_500)]  # more than a page of OpenSearch
    empty.update(entries, [])
    assert sorted(empty.ids()) == sorted(each.node.id for each in entries)
    assert not empty.is_stale()
    empty.update([], [each.node.id for each in entries[:1500]])
    assert empty.is_stale()
    empty.refill(iter(entries[:2]))
    assert (empty.frequencies(["common"]), sorted(empty.ids())) == ((2, [2]), sorted(ids("0", "1")))
    empty.refill([])
    assert (empty.frequencies(["common"]), empty.is_stale()) == ((0, [0]), False)
    empty.check()
