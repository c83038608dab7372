"""A real OpenSearch that cannot be reached, refuses changes, or has lost its data."""

from contextlib import closing

import pytest
from support.history import DECISION, MISSING_YAML, learn, said, working_day
from support.storage import Relay, storage_fixture

from hardwon.catalog.context import context
from hardwon.gate.notes import remember
from hardwon.search.query import query
from hardwon.upkeep.forget import forget, plan_forget
from hardwon.upkeep.verify import verify

storage = storage_fixture("opensearch")
SECRET = "We decided to always call the acquisition zanzibarquux because the real name is confidential."
QUESTION = "why did we drop Redis for the queue?"


@pytest.fixture
def relay(storage):
    with closing(Relay(storage.opensearch)) as relay:
        yield relay


@pytest.fixture
def store(storage, relay, home, open_store, tmp_path):
    store = open_store(storage.configure(home, opensearch={"url": relay.url}))
    learn(store, tmp_path, said("private", SECRET), embed=True)
    return store


def has_caught_up(store):
    store.refresh()
    caught_up, verdict = not store.is_behind(), verify(store)
    return caught_up and (verdict.problems, verdict.pending) == ([], {"lexical": 0, "vectors": 0})


def test_learning_goes_on_and_queries_say_that_they_are_semantic(store, relay, tmp_path):
    relay.cut()
    learn(store, tmp_path, working_day(), embed=True)
    answer = query(store, QUESTION, levels=("L0",))
    assert (answer.search_strategy, answer.hits[0].text) == ("semantic", DECISION)
    assert "cannot be reached" in answer.notices[0]
    assert context(store, MISSING_YAML).cases
    assert context(store, "ImportError: cannot import the module yaml").notices
    assert store.indexes.lag("lexical") and not verify(store).ok
    relay.mend()
    assert has_caught_up(store)
    assert query(store, QUESTION, levels=("L0",), strategy="lexical").hits[0].text == DECISION


def test_an_erasure_goes_through_and_reaches_opensearch_once_it_is_back(storage, store, relay, tmp_path):
    learn(store, tmp_path, working_day(), embed=True)
    relay.cut()
    forget(store, plan_forget(store, match="zanzibarquux"))
    assert storage.holding("zanzibarquux") == storage.search_indexes() != []
    relay.mend()
    answer = query(store, QUESTION)
    assert answer.search_strategy == "semantic" and "yet to take in" in answer.notices[0]
    store.refresh()
    assert storage.holding("zanzibarquux") == [] and has_caught_up(store)


def test_old_indexes_go_even_if_the_erasure_left_nothing_to_index(storage, store, relay):
    relay.cut()
    forget(store, plan_forget(store, project="shop"))
    relay.mend()
    store.refresh()
    assert storage.holding("zanzibarquux") == [] and not store.is_behind()


def test_changes_that_are_refused_stay_due(storage, store):
    storage.http("PUT", f"/{storage.name}*/_settings", {"index.blocks.write": True})
    remember(store, DECISION, project="shop")
    assert store.indexes.lag("lexical")
    storage.http("PUT", f"/{storage.name}*/_settings", {"index.blocks.write": False})
    assert has_caught_up(store)


@pytest.mark.parametrize("meets_it", [lambda store: remember(store, DECISION, project="shop"), lambda store: None])
def test_a_lost_index_is_rebuilt_and_never_taken_for_an_empty_one(storage, store, meets_it):
    storage.http("DELETE", f"/{storage.search_indexes()[0]}")
    assert "has lost an index" in verify(store).problems[0]
    meets_it(store)
    assert query(store, "zanzibarquux", strategy="lexical").hits and has_caught_up(store)
