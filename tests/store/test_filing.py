import shutil
import subprocess

import pytest
from support.history import DECISION, RULE, learn, said, texts
from support.transcripts import Codex

from hardwon.places import plain_remote
from hardwon.upkeep.verify import verify


def git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.test"]
    subprocess.run(["git", *identity, "-C", folder, *map(str, arguments)], check=True, capture_output=True)


def repository(folder, remote=""):
    (folder / "src").mkdir(parents=True)
    git(folder, "init")
    git(folder, "commit", "--allow-empty", "-m", "start")
    if remote:
        git(folder, "remote", "add", "origin", remote)
    return folder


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


def test_a_moved_repository_stays_its_project(store, tmp_path):
    old = repository(tmp_path / "old" / "shop")
    learn(store, tmp_path / "in", said("before", RULE, cwd=old), project=None)
    (tmp_path / "new").mkdir()
    learn(store, tmp_path / "in", said("after", DECISION, cwd=shutil.move(old, tmp_path / "new")), project=None)
    assert names(store) == ["shop"]


def test_folders_that_are_gone_join_the_remote_of_their_name_but_not_each_other(store, tmp_path):
    gone = [said(cwd, RULE, cwd=cwd) for cwd in ("/gone/a/shop", r"C:\Users\dev\shop", "/gone/a/app", "/gone/b/app")]
    known = Codex("known", cwd="/gone/c/shop", remote="git@example.test:team/shop.git").user(DECISION)
    learn(store, tmp_path, *gone, known, project=None)
    assert [name[:4] for name in names(store)] == ["app", "app-", "shop"]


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
