import shutil

import pytest
from support.history import DECISION, RULE, learn, said, texts
from support.repositories import git, repository
from support.transcripts import Codex

from hardwon.places import plain_remote
from hardwon.store.filing import project_at
from hardwon.upkeep.verify import verify


def names(store):
    return [project.name for project in store.records.projects()]


@pytest.mark.parametrize(
    "url",
    ["git@Example.test:team/shop.git", "https://me:pw@example.test/team/shop/", "ssh://git@example.test:22/team/shop"],
)
def test_every_spelling_of_a_remote_is_one_without_credentials(url):
    assert plain_remote(url) == plain_remote(plain_remote(url)) == "example.test/team/shop"


def test_clones_worktrees_and_subfolders_are_one_project(store, mem, tmp_path, monkeypatch):
    main = repository(tmp_path / "main", "git@example.test:team/shop.git")
    clone = repository(tmp_path / "clone", "https://example.test/team/shop")
    git(main, "worktree", "add", tmp_path / "feature")
    folders = [main / "src", clone, tmp_path / "feature", main / ".claude/worktrees/removed"]
    learn(store, tmp_path / "in", *(said(str(folder), RULE, cwd=folder) for folder in folders), project=None)
    assert names(store) == ["shop"]
    monkeypatch.chdir(tmp_path / "feature")
    assert "pull request" in mem("brief").stdout
    monkeypatch.chdir(tmp_path / "in")
    assert "--project: shop" in mem("brief", ok=1).stderr


@pytest.mark.parametrize(
    "url", ["https://example.test/.git", "git@example.test:.", "https://example.test/./..git", "https://example.test"]
)
def test_an_address_that_names_no_repository_is_no_remote(url):
    assert plain_remote(url) == ""


def test_a_name_alone_joins_nothing(store, tmp_path):
    gone = [said(cwd, RULE, cwd=cwd) for cwd in ("/gone/a/shop", r"C:\Users\dev\shop")]
    known = Codex("known", cwd="/gone/c/shop", remote="git@example.test:team/shop.git").user(DECISION)
    learn(store, tmp_path, *gone, known, said("here", RULE, cwd=repository(tmp_path / "shop")), project=None)
    assert [name[:4] for name in names(store)] == ["shop"] * 4


@pytest.mark.parametrize("remote", ["git@example.test:other/backend.git", ""])
def test_another_repository_at_the_same_path_starts_afresh(store, tmp_path, remote):
    folder = repository(tmp_path / "work")
    learn(store, tmp_path / "in", said("early", RULE, cwd=folder), project=None)
    git(folder, "remote", "add", "origin", "git@example.test:client/backend.git")
    learn(store, tmp_path / "in", said("first", RULE, cwd=folder), project=None)
    first = project_at(store.records.projects(), str(folder))
    assert len(names(store)) == 1
    shutil.rmtree(folder)
    repository(folder, remote)
    assert project_at(store.records.projects(), str(folder)) is None
    learn(store, tmp_path / "in", said("second", DECISION, cwd=folder), project=None)
    assert project_at(store.records.projects(), str(folder)) not in (first, None)


def test_a_clone_does_not_inherit_the_project_that_was_in_its_place(store, tmp_path):
    learn(store, tmp_path / "in", said("old", RULE, cwd=tmp_path / "work"), project=None)
    git(tmp_path, "clone", repository(tmp_path / "origin"), "work")
    git(tmp_path / "work", "remote", "set-url", "origin", "git@example.test:other/backend.git")
    assert project_at(store.records.projects(), str(tmp_path / "work")) is None


def test_only_a_codebase_takes_in_the_folders_below_it(store, tmp_path, home):
    folders = home.parent, tmp_path / "clients", tmp_path / "tool"
    for folder in folders:
        (folder / "below").mkdir(parents=True)
    (home.parent / "CLAUDE.md").touch()
    (tmp_path / "tool" / "package.json").touch()
    learn(store, tmp_path / "in", *(said(str(folder), RULE, cwd=folder) for folder in folders), project=None)
    projects = store.records.projects()
    assert all(project_at(projects, str(folder)) for folder in folders)
    assert [project_at(projects, str(folder / "below")) for folder in folders] == [None, None, projects.find("tool")]


@pytest.mark.parametrize(
    "spellings",
    [
        (r"C:\Work\shop", "/mnt/c/Work/shop", "c:/work/Shop/", "/c/Work/shop"),
        ("/home/dev/shop", r"\\wsl$\Ubuntu\home\dev\shop", r"\\wsl.localhost\Debian\home\dev\shop"),
        ("/gone/shop", "/gone/shop.worktrees/issue-7", "/gone/shop/.worktrees/fix/src"),
    ],
)
def test_every_spelling_of_a_folder_is_one_project(store, tmp_path, spellings):
    learn(store, tmp_path, *(said(cwd, RULE, cwd=cwd) for cwd in spellings), project=None)
    assert [name.lower() for name in names(store)] == ["shop"]


def test_one_folder_used_for_two_repositories_is_two_projects(store, tmp_path):
    runs = [
        Codex(name, cwd="/workspace", remote=f"git@example.test:team/{name}").user(RULE) for name in ("blog", "shop")
    ]
    learn(store, tmp_path, *runs, project=None)
    assert names(store) == ["blog", "shop"]


def test_merge_and_rename(store, mem, tmp_path):
    learn(store, tmp_path, said("a", RULE, cwd="/gone/alpha"), said("b", DECISION, cwd="/gone/beta"), project=None)
    assert "project merge" in mem("project", "rename", "alpha", "Beta", ok=1).stderr
    mem("project", "merge", "alpha", "beta")
    mem("project", "rename", "beta", "gamma")
    learn(store, tmp_path, said("c", "Always sign the release tag of this project.", cwd="/gone/alpha"), project=None)
    (project,) = mem.json("project", "list")["projects"]
    assert (project["name"], project["transcripts"], len(texts(store))) == ("gamma", 3, 3)
    assert all(word in mem("brief", "--project", "gamma").stdout for word in ("Redis", "pull request"))
    assert [path.name for path in (store.home / "vault" / "projects").iterdir()] == ["gamma"]
    assert verify(store).ok
    assert 'did you mean "gamma"' in mem("brief", "--project", "gama", ok=1).stderr
