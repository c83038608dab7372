import shutil

import pytest
import tantivy
from support.history import DECISION, RULE, learn, on_disk, said, texts, working_day
from support.repositories import git, repository

from hardwon.ingest.run import ingest
from hardwon.search.query import query
from hardwon.upkeep import forget as forgetting
from hardwon.upkeep.verify import verify

WORD = "zanzibarquux"
PRIVATE = f"We decided to always call the acquisition {WORD} because the real name is confidential."


@pytest.fixture
def private(store, tmp_path):
    # Its neighbour in the term dictionary shares a prefix, so the word's own bytes are never there to be found.
    talk = said("private", PRIVATE).agent(f"I will write {WORD.upper()} everywhere.")
    learn(store, tmp_path / "in", talk, working_day(), said("near", "Is zanzibarpier open?"), embed=True)
    return talk


def terms(home):
    found = []
    for meta in home.glob("index/*/lexical-*/meta.json"):
        searcher = tantivy.Index.open(str(meta.parent)).searcher()
        found += [WORD for field in ("words", "context") if searcher.doc_freq(field, WORD)]
    return found


def test_it_leaves_the_log_the_vault_sqlite_and_the_term_dictionary(store, mem, private):
    holders = on_disk(store.home, WORD)
    assert {name.split("/")[0] for name in holders} == {"log", "vault", "index"}
    assert any(name.endswith("-wal") for name in holders), "the store is open, so its WAL holds the text too"
    assert terms(store.home)
    done = mem("forget", "--match", WORD, "--yes")
    assert WORD in done.stderr
    assert on_disk(store.home, WORD) == terms(store.home) == []
    assert not any(WORD in hit.text.lower() for hit in query(store, WORD, floor=0).hits)
    assert DECISION in texts(store)
    verdict = verify(store)
    assert (verdict.ok, verdict.pending) == (True, {"lexical": 0, "vectors": 0})


def test_it_is_not_learnt_again_from_the_file_or_a_fork(store, mem, private, tmp_path):
    mem("forget", "--match", WORD, "--yes")
    fork = private.content().replace(private.id.encode(), b"0f0f0f0f" + private.id[8:].encode())
    (tmp_path / "in" / "fork.jsonl").write_bytes(fork)
    assert ingest(store, [tmp_path / "in"], again=True, embed=False).transcripts == 4
    assert on_disk(store.home, WORD) == []


@pytest.mark.parametrize("by", ["id", "path", "conversation"])
def test_by_id_or_transcript(store, mem, tmp_path, by):
    talk = said("private", PRIVATE)
    learn(store, tmp_path, talk, working_day())
    (node,) = [node for node in store.records.nodes(level="L0") if WORD in node.text]
    target = {
        "id": [node.id[:8]],
        "path": ["--transcript", node.source.path],
        "conversation": ["--transcript", talk.id],
    }
    assert mem.json("forget", *target[by], "--yes")["nodes"] >= 2
    (tmp_path / "fork.jsonl").write_bytes(talk.content().replace(talk.id.encode(), b"0f0f0f0f" + talk.id[8:].encode()))
    ingest(store, [tmp_path], again=True, embed=False)
    assert on_disk(store.home, WORD) == []
    assert RULE in texts(store)


def test_a_project_goes_with_its_name_and_others_stay(store, mem, tmp_path):
    learn(store, tmp_path / "a", said("private", DECISION, cwd=f"/home/dev/{WORD}"), project=None)
    learn(store, tmp_path / "b", said("other", RULE))
    mem("forget", "--project", WORD, "--yes")
    ingest(store, [tmp_path / "a"], embed=False)
    assert on_disk(store.home, WORD) == []
    assert (texts(store), [project.name for project in store.records.projects()]) == ([RULE], ["shop"])


@pytest.mark.parametrize("by", ["id", "text"])
def test_a_reference_page_stays_out_after_it_changes(store, mem, tmp_path, by):
    (tmp_path / "page.md").write_text(f"# Regions\n\nUse {WORD}\\-east only.\n")
    mem("ref", "add", "docs", tmp_path)
    (node,) = mem.lines("export", "--level", "R")
    mem("forget", *([node["id"]] if by == "id" else ["--match", f"{WORD}-east"]), "--yes")
    (tmp_path / "page.md").write_text(f"# Regions\n\nStill {WORD}.\n")
    mem("source", "sync")
    assert on_disk(store.home, WORD) == []


def test_nothing_goes_without_consent_or_a_match(store, mem, private):
    assert "--yes" in mem("forget", "--match", WORD, ok=1).stderr
    assert mem.json("forget", "--match", WORD, "--dry-run", "--yes")["erased"] is False
    assert "Nothing stored matches" in mem("forget", "--match", "conventions", "--yes").stdout
    assert "two characters" in mem("forget", "--match", " ", "--yes", ok=1).stderr
    assert "Say what to forget" in mem("forget", "--yes", ok=1).stderr
    assert PRIVATE in texts(store)


def test_whoever_comes_next_finishes_an_interrupted_forget(store, mem, private, monkeypatch):
    plan = forgetting.plan_forget(store, match=WORD)

    def killed(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("hardwon.store.pipeline.stub_out", killed)
        forgetting.forget(store, plan)
    assert on_disk(store.home, WORD)
    assert WORD not in mem("export").stdout.lower()
    assert on_disk(store.home, WORD) == []


def test_an_old_log_copied_in_by_hand_brings_nothing_back(store, mem, open_store, private, tmp_path):
    other = open_store(tmp_path / "other")
    learn(other, tmp_path / "in", private)
    mem("forget", "--match", WORD, "--yes")
    shutil.copytree(other.home / "log", store.home / "log", dirs_exist_ok=True)
    assert mem.json("verify")["ok"]
    assert on_disk(store.home, WORD) == []


def test_text_in_a_folder_name_takes_the_conversation_and_stays_gone(store, mem, tmp_path):
    learn(store, tmp_path, said("there", RULE, cwd=f"/home/dev/{WORD}"), working_day(), project=None)
    mem("forget", "--match", WORD, "--yes")
    assert "forgotten" in mem("ingest", tmp_path, "--no-embed").stderr
    assert on_disk(store.home, WORD) == []
    assert DECISION in texts(store)


def test_an_agent_that_runs_forget_does_not_bring_the_text_back(store, tmp_path):
    talk = said("tidy", "Tidy up.").shell(f"mem forget --match {WORD}", f"L0 1234 shop: {PRIVATE}", 1)
    learn(store, tmp_path, talk.shell(f"uv run mem forget --match {WORD} --yes", PRIVATE).shell("make", "built"))
    assert on_disk(store.home, WORD) == []
    assert on_disk(store.home, "built")


def test_a_slip_never_erases_a_whole_project(store, mem, tmp_path):
    learn(store, tmp_path, working_day())
    mem("project", "rename", "shop", "market")
    assert "empty text" in mem("forget", "--transcript", "", "-p", "market", "--yes", ok=1).stderr
    assert 'now means the project "market"' in mem("forget", "-p", "shop", "--yes", ok=1).stderr
    assert DECISION in texts(store)


def test_a_conflict_copy_loses_the_text_and_verify_names_it(store, mem, tmp_path):
    mem("remember", RULE, "-p", "shop")
    mem("remember", PRIVATE, "-p", "shop")
    (name,) = on_disk(store.home / "log", WORD)
    segment = store.home / "log" / name
    copy = shutil.copy(segment, segment.with_stem(f"{segment.stem} (conflicted copy)"))
    (store.home / "vault" / "mine.md").write_text(PRIVATE)
    assert "mine.md still holds" in mem("forget", "--match", WORD, "--yes").stderr
    assert on_disk(store.home, WORD) == ["vault/mine.md"]
    assert RULE in copy.read_text()
    assert "conflicted copy" in mem("verify", ok=1).stdout


def test_text_that_only_a_conflict_copy_holds_goes_too(store, mem, open_store, tmp_path):
    mem("remember", RULE, "-p", "shop")
    learn(other := open_store(tmp_path / "other"), tmp_path / "in", said("private", PRIVATE))
    shutil.copy(other.home / "log" / on_disk(other.home / "log", WORD)[0], store.home / "log" / "copy.jsonl")
    mem("forget", "--match", WORD, "--yes")
    assert on_disk(store.home, WORD) == []


def test_a_sources_clone_goes_with_a_forgotten_page(store, mem, tmp_path):
    (repository(tmp_path / "docs") / "page.md").write_text(f"# Regions\n\nUse {WORD} only.\n")
    git(tmp_path / "docs", "add", ".")
    git(tmp_path / "docs", "commit", "-m", "page")
    mem("ref", "add", "docs", (tmp_path / "docs").as_uri(), "--no-embed")
    assert list(store.home.glob("sources/**/objects"))
    mem("forget", "--match", WORD, "--yes")
    assert not list(store.home.glob("sources/**/objects"))


def test_a_home_that_was_restored_by_hand_becomes_private(store, mem):
    mem("remember", RULE, "-p", "shop")
    store.home.chmod(0o755)
    mem("remember", DECISION, "-p", "shop")
    assert store.home.stat().st_mode & 0o777 == 0o700
