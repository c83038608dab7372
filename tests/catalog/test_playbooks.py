import shutil

import pytest
from support.catalog import PLAYBOOKS, SKILLS, BrokenModel, play, write
from support.history import files, learn, on_disk
from support.transcripts import ClaudeCode

from hardwon.catalog.fold import MAPPINGS
from hardwon.catalog.playbooks import confirm, match, reject
from hardwon.catalog.skills import match_skills, used_together
from hardwon.errors import Forbidden
from hardwon.sources.manage import add_source
from hardwon.sources.sync import sync
from hardwon.store.store import Access
from hardwon.types.events import SHARED

INTENT = "save a copy of the team chat"


@pytest.fixture
def folder(store, tmp_path):
    folder = write(tmp_path / "infra", PLAYBOOKS | SKILLS)
    add_source(store, "infra", {"type": "catalog", "path": str(folder)}, embed=False)
    return folder


def rows(store):
    return [mapping for row in store.records.rows(MAPPINGS) for mapping in row]


def test_a_guess_is_logged_without_its_words_and_then_needs_no_model(store, folder, open_store):
    assert match(store, INTENT).method == "semantic"
    logged = files(store.home / "log")
    later = open_store(store.home)
    later.embedder = BrokenModel(store.embedder.name)
    assert match(later, INTENT.title()).method == "cached"
    assert [mapping.verdict for mapping in rows(later)] == ["guess"]
    assert files(store.home / "log") == logged
    assert on_disk(store.home, INTENT) == []


def test_mappings_come_back_from_the_log_alone(store, folder, open_store):
    match(store, INTENT)
    confirm(store, "the usual", "squid.yml")
    reject(store, "deploy squid", str(folder / "squid.yml"))
    before = rows(store)
    store.close()
    shutil.rmtree(store.home / "index")
    rebuilt = open_store(store.home)
    assert rows(rebuilt) == before and len(before) == 3
    assert match(rebuilt, "the usual").path == str(folder / "squid.yml")
    assert match(rebuilt, "deploy squid").path is None


def test_a_change_of_the_catalog_ends_guesses_but_not_confirmations(store, folder):
    match(store, INTENT)
    confirm(store, "the usual", "squid.yml")
    write(folder, {"dns.yml": play(roles="unbound")})
    sync(store, embed=False)
    assert (match(store, INTENT).method, match(store, "the usual").method) == ("semantic", "cached")
    (folder / "squid.yml").unlink()
    sync(store, embed=False)
    assert match(store, "the usual").path is None


def test_a_match_does_not_wait_for_a_writer(store, folder, open_store):
    with open_store(store.home).locked():
        assert match(store, INTENT).method == "semantic"
    assert rows(store) == []


def test_a_reader_gets_answers_and_teaches_nothing(store, folder):
    reader = store.restricted(Access(read=frozenset({SHARED}), write=frozenset()))
    assert match(reader, INTENT).path == str(folder / "zulip" / "backup.yml")
    with pytest.raises(Forbidden):
        confirm(reader, INTENT, "squid.yml")
    assert rows(store) == []
    assert match(store.restricted(Access(read=frozenset())), "deploy squid").path is None


def test_skills_used_in_one_transcript_are_linked_when_the_graph_is_on(store, folder, tmp_path, open_store):
    talk = ClaudeCode().user("Go.").tool("Skill", {"skill": "migrations"}, "Launching")
    talk.read(str(folder / "subtitles" / "SKILL.md"), "...").edit(str(folder / "xlsx" / "SKILL.md"), "a", "b")
    learn(store, tmp_path / "talks", talk.agent("Done."))
    assert [used & {"migrations", "subtitles", "xlsx"} for used in used_together(store.records)] == [
        {"migrations", "subtitles"}
    ]
    with (store.home / "config.yaml").open("a", encoding="utf-8") as config:
        config.write("match: {skill_graph: true}\n")
    found = [match_skills(each, "write an alembic migration").skills for each in (store, open_store(store.home))]
    assert ["subtitles" in [hit.name for hit in hits] for hits in found] == [False, True]


def test_no_skills_need_no_model(store):
    store.embedder = BrokenModel()
    assert "mem catalog add" in match_skills(store, "anything").suggestion
