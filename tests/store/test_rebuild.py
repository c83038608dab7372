import shutil
import threading

import pytest
from support.history import DECISION, files, learn, said, working_day

from hardwon.search.query import query
from hardwon.store import pipeline
from hardwon.store.embed import embed
from hardwon.upkeep.verify import verify

QUESTIONS = ["why did we drop Redis?", "yaml module", "pull request"]


def answers(store):
    return [query(store, text, floor=0) for text in QUESTIONS]


@pytest.fixture
def filled(store, tmp_path):
    learn(store, tmp_path / "in", working_day(), embed=True)
    learn(store, tmp_path / "in", working_day().user("Always use npm to install packages here."), embed=True)
    learn(store, tmp_path / "in", said("later", "From now on use pnpm, not npm, to install packages.", 6), embed=True)
    return store


def test_the_log_alone_gives_the_same_vault_digest_and_answers(filled, open_store, tmp_path):
    shutil.copytree(filled.home / "log", tmp_path / "other" / "log")
    shutil.rmtree(tmp_path / "in")
    other = open_store(tmp_path / "other")
    embed(other)
    assert files(other.home / "vault") == files(filled.home / "vault")
    assert verify(other) == verify(filled)
    assert answers(other) == answers(filled)
    assert answers(other)[0].search_strategy == "hybrid"


def test_a_rebuild_embeds_nothing_again(filled, mem):
    assert mem.json("rebuild")["embedded"] == 0
    assert verify(filled).pending["vectors"] == 0


def test_readers_do_not_wait_for_a_rebuild(filled, open_store, monkeypatch):
    before, seen, follow = answers(filled), [], pipeline.follow

    def with_a_reader(*arguments):
        reader = threading.Thread(target=lambda: seen.append(answers(open_store(filled.home))), daemon=True)
        reader.start()
        reader.join(60)
        follow(*arguments)

    monkeypatch.setattr(pipeline, "follow", with_a_reader)
    open_store(filled.home).rebuild()
    assert seen == [before]
    assert answers(filled) == before


@pytest.mark.parametrize("harm", [lambda path: path.unlink(), lambda path: path.write_bytes(b"damaged")])
def test_any_index_file_that_is_lost_or_damaged_is_noticed(filled, mem, harm, tmp_path):
    digest = verify(filled).digest
    filled.close()
    index, saved = filled.home / "index", shutil.copytree(filled.home / "index", tmp_path / "saved")
    kinds = {(path.parent.name[-7:], path.suffix or path.name): path for path in index.rglob("*") if path.is_file()}
    assert len(kinds) > 12
    for path in kinds.values():
        shutil.rmtree(index)
        shutil.copytree(saved, index)
        harm(path)
        assert DECISION in mem.json("query", QUESTIONS[0])["hits"][0]["text"], path
        if not mem.json("verify", ok=None)["ok"]:
            mem("rebuild", "--no-embed")
            assert mem.json("verify")["digest"] == digest, path


def test_another_layout_is_rebuilt(filled, mem):
    old = filled.indexes.generation
    filled.records.set_meta("layout", "0")
    assert DECISION in mem("export").stdout
    assert filled.indexes.generation != old
