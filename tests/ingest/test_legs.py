import pytest
from support.history import DECISION, RULE, learn, on_disk, said
from support.repositories import git, projects_with, repository

from hardwon.store.filing import project_at
from hardwon.upkeep.verify import verify


@pytest.fixture
def oss(tmp_path):
    return repository(tmp_path / "oss", "git@example.test:me/oss.git")


@pytest.fixture
def payroll(tmp_path):
    return repository(tmp_path / "work", "git@example.test:corp/payroll.git")


def moving(start, to):
    talk = said("talk", RULE, cwd=start)
    talk.cwd = str(to)
    return talk.user(DECISION).agent("Okay.")


def test_each_leg_is_filed_under_its_own_project(store, mem, tmp_path, oss, payroll):
    talk = moving(oss, payroll / "src")
    learn(store, tmp_path / "in", talk, project=None)
    talk.user("Salaries are paid on Fridays.").agent("Noted.")
    talk.cwd = str(oss / "src")
    learn(store, tmp_path / "in", talk.user("Always sign the release tag.").agent("Will do."), project=None)
    assert projects_with(store, "pull request") == projects_with(store, "release tag") == {"oss"}
    assert projects_with(store, "Redis") == projects_with(store, "Salaries") == {"payroll"}
    assert verify(store).ok
    mem("forget", "--project", "payroll", "--yes")
    mem("ingest", tmp_path / "in", "--again", "--no-embed")
    assert on_disk(store.home, "Redis") == on_disk(store.home, "payroll") == []
    mem("forget", "--transcript", talk.id, "--yes")
    assert on_disk(store.home, "release tag") == []


@pytest.mark.parametrize(
    ("to", "project"), [("/gone/shop/api", "shop"), ("/tmp/x", "shop"), ("/gone/payroll", "payroll")]
)
def test_of_folders_that_are_gone_only_a_stranger_is_another_project(store, tmp_path, to, project):
    learn(store, tmp_path, moving("/gone/shop", to), project=None)
    assert projects_with(store, "Redis") == {project}


@pytest.mark.parametrize("project", [None, "oss"])
def test_an_excluded_project_stays_out_however_it_is_reached(home, open_store, tmp_path, oss, payroll, project):
    home.mkdir()
    (home / "config.yaml").write_text("exclude: {projects: [payroll]}\n")
    talk = moving(oss, payroll / "src")
    talk.cwd = str(oss)
    talk.edit(str(payroll / "src/pay.py"), "salary = 1", "salary = 2").edit("src/a.py", "width = 1", "width = 2")
    learn(open_store(home), tmp_path / "in", talk, project=project)
    assert on_disk(home, "Redis") == on_disk(home, "salary") == []
    assert on_disk(home, "width")


@pytest.mark.parametrize(("path", "same"), [("src/cart.py", True), ("app/invoices.rb", False)])
def test_a_conversation_from_before_the_clone_joins_it_only_if_its_files_are_there(store, tmp_path, oss, path, same):
    git(tmp_path, "clone", oss, folder := tmp_path / "workspace")
    git(folder, "remote", "set-url", "origin", "git@example.test:new/shop.git")
    (folder / "src").mkdir()
    (folder / "src/cart.py").touch()
    old = said("old", RULE, cwd=folder).read(str(folder / path), "")
    new = said("new", DECISION, cwd=folder)
    new.records = [record | {"timestamp": "2099-01-01T00:00:00.000Z"} for record in new.records]
    learn(store, tmp_path / "in", old, new, project=None)
    assert projects_with(store, "pull request") == {"shop" if same else "workspace"}
    projects = store.records.projects()
    assert projects_with(store, "Redis") == {projects.name(project_at(projects, str(folder)))} == {"shop"}
