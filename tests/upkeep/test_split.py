import shutil

import pytest
from support.history import DECISION, RULE, learn, on_disk, said, working_day
from support.repositories import projects_with

from hardwon.store.filing import project_at
from hardwon.upkeep.merge import merge
from hardwon.upkeep.verify import verify

OTHER = "Always sign the release tag of this project."


@pytest.fixture
def joined(store, mem, tmp_path):
    learn(store, tmp_path / "in", working_day(), said("other", OTHER, cwd="/gone/blog"), project="blog")
    note = mem.json("remember", "Deploy on Tuesdays.", "-p", "blog")
    (rule,) = [node for node in store.records.nodes(level="L0") if RULE in node.text]
    mem("pin", rule.id)
    return note, rule


@pytest.mark.parametrize("part", ["/home/dev/shop", working_day().id])
def test_conversations_move_with_all_that_they_taught(store, mem, tmp_path, joined, part):
    assert mem.json("project", "split", "blog", part, "--into", "shop")["transcripts"] == 1
    assert projects_with(store, "Redis") == projects_with(store, "pyyaml") == {"shop"}
    assert projects_with(store, "release tag") == projects_with(store, "Tuesdays") == {"blog"}
    assert store.records.node(joined[1].id).details["pinned"]
    projects = store.records.projects()
    assert [projects.name(project_at(projects, at)) for at in ("/home/dev/shop", "/gone/blog")] == ["shop", "blog"]
    assert not any(projects.find("blog") in name for name in on_disk(store.home / "log", "Redis"))
    learn(store, tmp_path / "in", working_day().user("Prices are kept in cents."), project=None)
    assert projects_with(store, "cents") == {"shop"}
    assert verify(store).ok


def test_a_merge_carries_a_split_and_a_backup_does_not_undo_it(store, mem, open_store, tmp_path, joined):
    backup = open_store(shutil.copytree(store.home, tmp_path / "backup"))
    mem("project", "split", "blog", "/home/dev/shop", "--into", "shop")
    merge(store, backup.home)
    merge(backup, store.home)
    for each in (store, backup):
        assert projects_with(each, "Redis") == {"shop"}
        assert not any(each.records.projects().find("blog") in name for name in on_disk(each.home / "log", "Redis"))
    mem("forget", "--project", "blog", "--yes")
    assert projects_with(store, DECISION) == {"shop"}


def test_a_slip_changes_nothing(store, mem, joined):
    assert '"/nowhere"' in mem("project", "split", "blog", "/nowhere", "--into", "shop", ok=1).stderr
    assert 'file ""' in mem("project", "split", "blog", "", "--into", "shop", ok=1).stderr
    assert "another name" in mem("project", "split", "blog", "/gone/blog", "--into", "blog", ok=1).stderr
    assert [project.name for project in store.records.projects()] == ["blog"]
