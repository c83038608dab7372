"""What a whole store must do on every backend."""

import shutil

import pytest
from support.catalog import PLAYBOOKS, BrokenModel, write
from support.history import DECISION, MISSING_YAML, files, learn, on_disk, said, texts, working_day
from support.storage import hooks_brief, storage_fixture

from hardwon.catalog.context import context
from hardwon.catalog.playbooks import confirm, match
from hardwon.failures.context import feedback
from hardwon.gate.notes import remember
from hardwon.search.query import query
from hardwon.sources.manage import add_source
from hardwon.store.store import Access
from hardwon.types.indexed import MEMORY
from hardwon.upkeep.forget import forget, plan_forget
from hardwon.upkeep.verify import verify

storage = storage_fixture("embedded", "postgres", "opensearch")
SECRET = "We decided to always call the acquisition zanzibarquux because the real name is confidential."
QUESTION = "why did we drop Redis for the queue?"


@pytest.fixture
def store(storage, home, open_store, tmp_path):
    store = open_store(storage.configure(home))
    learn(store, tmp_path / "said", working_day(), said("private", SECRET), embed=True)
    return store


def best(store, text, **options):
    answer = query(store, text, levels=("L0",), **options)
    return answer.search_strategy, answer.hits[0].text if answer.hits else None


def test_it_holds_what_an_embedded_store_does_and_each_engine_finds_it(store, open_store, tmp_path):
    shutil.copytree(store.log.folder, tmp_path / "embedded" / "log")
    embedded = open_store(tmp_path / "embedded")
    assert list(store.records.nodes()) == list(embedded.records.nodes())
    assert files(store.home / "vault") == files(embedded.home / "vault")
    assert verify(store).digest == verify(embedded).digest
    for strategy in ("lexical", "semantic", "hybrid"):
        assert best(store, QUESTION, strategy=strategy) == (strategy, DECISION)
    assert best(store, "Redis\0queue")[1] == best(store, "drop Redis queue " * 5000, floor=0)[1] == DECISION
    assert best(store.restricted(Access(read=frozenset())), QUESTION, floor=0)[1] is None


def test_without_the_model_only_words_are_matched_and_a_rebuild_keeps_the_vectors(store):
    before, model = query(store, QUESTION), store.embedder
    store.embedder = BrokenModel(model.name)
    assert best(store, QUESTION) == ("lexical", DECISION)
    assert "Only words were matched" in query(store, QUESTION).notices[0]
    store.rebuild()
    store.embedder = model
    assert [hit.id for hit in query(store, QUESTION).hits] == [hit.id for hit in before.hits]
    verdict = verify(store)
    assert (verdict.problems, verdict.pending) == ([], {"lexical": 0, "vectors": 0})


def test_an_erasure_leaves_the_text_nowhere(storage, store):
    def places():
        return on_disk(store.home, "zanzibarquux") + storage.holding("zanzibarquux")

    assert len(storage.holding("zanzibarquux")) >= {"embedded": 0, "postgres": 2, "opensearch": 3}[storage.kind]
    forget(store, plan_forget(store, match="zanzibarquux"))
    assert places() == []
    assert store.indexes.vectors(MEMORY).known([SECRET]) == {}
    assert best(store, QUESTION) == ("hybrid", DECISION)
    assert verify(store).ok
    assert storage.schemas() in ([], [storage.name, f"{storage.name}_{store.indexes.generation}"])


def test_cases_and_mappings_work_and_come_back_after_a_rebuild(store, tmp_path):
    def mappings():
        return store.records.db.execute("SELECT * FROM playbook_mappings ORDER BY key")

    [fix] = context(store, MISSING_YAML).cases
    feedback(store, fix.id, worked=True)
    add_source(store, "infra", {"type": "catalog", "path": str(write(tmp_path / "infra", PLAYBOOKS))}, embed=False)
    confirm(store, "the usual", "squid.yml")
    assert match(store, "save a copy of the team chat").method == "semantic"
    before = mappings()
    store.rebuild()
    assert mappings() == before and len(before) == 2
    assert match(store, "the usual").path == str(tmp_path / "infra" / "squid.yml")
    assert [(each.id, each.worked) for each in context(store, MISSING_YAML).cases] == [(fix.id, fix.worked + 1)]


def test_verify_names_what_each_part_lacks_and_a_write_heals_a_lost_table(store):
    [decision] = [node.id for node in store.records.nodes(level="L0") if node.text == DECISION]
    store.indexes.lexical(MEMORY).update([], [decision])
    store.indexes.vectors(MEMORY).remove([decision])
    store.records.db.execute("UPDATE nodes SET time = '' WHERE id = ?", [decision])
    problems = verify(store).problems
    for part in ("record store's nodes", "lexical index", "vectors index"):
        assert any(part in problem and decision in problem for problem in problems), problems
    store.records.db.execute("DROP TABLE cursors")
    remember(store, "Invoices are kept for ten years.", project="shop")
    assert DECISION in texts(store) and verify(store).ok


def test_every_command_that_reads_works(store, mem):
    node = mem.lines("export", "--level", "L0")[0]["id"]
    for command in (["stats"], ["recent"], ["cases"], ["project", "list"], ["show", node[:8]], ["why", node]):
        assert mem.json(*command), command
    assert "PostgreSQL" in mem("brief", "--project", "shop").stdout
    assert "PostgreSQL" in hooks_brief(store.home)
