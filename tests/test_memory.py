"""Every method of `hardwon.Memory`, as docs/python.md describes it."""

import shutil

import msgspec
import pytest
from support.catalog import PLAYBOOKS, write
from support.history import DECISION, MISSING_YAML, RULE, on_disk, working_day

from hardwon import HardwonError, Memory


@pytest.fixture
def memory(home):
    with Memory() as opened:
        yield opened


@pytest.fixture
def learnt(memory, tmp_path):
    memory.ingest(working_day().write(tmp_path / "in"), project="shop")
    return memory


def test_ingest_reports_what_was_new(memory, tmp_path, home):
    path = working_day().write(tmp_path / "in")
    report = memory.ingest(path, project="shop", embed=False)
    assert (memory.home, report.transcripts, report.cases, report.skipped) == (home, 1, 1, [])
    assert report.update_rate == round(report.accepted / report.chunks, 4) > 0
    assert memory.ingest(path).transcripts == 0


def test_query_finds_a_decision_and_keeps_to_levels(learnt):
    answer = learnt.query("why did we drop Redis?", project="shop", k=1)
    assert (answer.search_strategy, len(answer.hits)) == ("hybrid", 1)
    assert DECISION in answer.hits[0].text
    assert {hit.level for hit in learnt.query("Redis", levels=["T"], strategy="lexical", floor=0).hits} == {"T"}


def test_context_gives_the_fix(learnt):
    known = learnt.context(MISSING_YAML, project="shop", command="python run.py", exit_code=1)
    assert (known.tier, known.cases[0].steps[0].text) == (1, "pip install pyyaml")


def test_match_names_a_playbook(memory, mem, tmp_path):
    mem("catalog", "add", "infra", write(tmp_path / "infra", PLAYBOOKS))
    result = memory.match("remove zulip")
    assert result.path.endswith("remove_zulip.yml")
    assert msgspec.to_builtins(result) == mem.json("match", "remove zulip")


def test_brief_cites_memories(learnt):
    brief = learnt.brief("shop")
    assert brief.project == "shop"
    assert RULE in brief.text
    assert {learnt.node(parent).level for parent in brief.parents} == {"L1"}


def test_a_note_is_found_by_the_start_of_its_id_until_it_is_forgotten(memory, home):
    note = memory.remember("The okapi cluster is for staging.", project="shop", standing="decisions")
    assert memory.node(note.id[:8]) == note
    assert (note.kind, note.project, note.standing) == ("note", "shop", "decisions")
    assert memory.forget(note.id) == 1
    assert on_disk(home, "okapi") == []
    with pytest.raises(HardwonError, match="No node"):
        memory.node(note.id)


def test_export_keeps_to_levels_and_projects(learnt):
    learnt.remember("Posts go out on Mondays.", project="blog")
    assert [node.text for node in learnt.export(levels=["L0"], project="blog")] == ["Posts go out on Mondays."]
    assert {node.level for node in learnt.export()} == {"L0", "L1", "L2", "T"}


def test_merge_takes_in_another_store_once(learnt, tmp_path):
    with Memory(tmp_path / "other") as other:
        assert other.merge(learnt.home) > 0
        assert other.merge(learnt.home) == 0
        assert other.verify().digest == learnt.verify().digest


def test_rebuild_mends_what_verify_reports(learnt):
    sound = learnt.verify()
    shutil.rmtree(learnt.home / "vault" / "projects")
    assert (sound.ok, sound.problems, learnt.verify().ok) == (True, [], False)
    learnt.rebuild()
    assert learnt.verify() == sound
