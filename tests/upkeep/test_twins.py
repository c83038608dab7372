import pytest
from support.history import RULE, learn, said
from support.repositories import git, repository

from hardwon.store.events import ProjectData
from hardwon.store.filing import key_for_name, record
from hardwon.upkeep.doctor import check_store

SHOP = ProjectData("shop", "/code/shop", "example.test/me/shop")


def suggested(store):
    return [check.next_step for check in check_store(store) if check.name == "projects"]


@pytest.mark.parametrize(
    ("first", "second", "plain"),
    [
        (SHOP, ProjectData("b", "/home/me/.codex/worktrees/1a2b/shop"), True),
        (SHOP, ProjectData("b", "/code/shop.worktrees/issue-7"), True),
        (SHOP, ProjectData("b", "/code/shop", "example.test/."), True),
        (SHOP, ProjectData("b", "/code/shop", "work-alias/me/shop"), True),
        (ProjectData("shop", "/mnt/c/Work/shop"), ProjectData("b", r"C:\Work\shop"), True),
        (SHOP, ProjectData("b", "/code/shop", "example.test/client/shop"), False),
        (SHOP, ProjectData("b", "/code/shop"), False),
        (SHOP, ProjectData("b", "/old/shop"), False),
        (SHOP, ProjectData("b", "/code/shop-admin"), False),
    ],
)
def test_doctor_suggests_a_merge_only_for_what_is_plainly_one(store, first, second, plain):
    record(store, [(key_for_name(data.name), data) for data in (first, second)])
    assert suggested(store) == ["Run `mem project merge b shop`."] * plain


def test_a_removed_worktree_beside_its_repository_is_known_by_its_branch(store, mem, tmp_path):
    shop = repository(tmp_path / "shop")
    git(shop, "branch", "fix-cart")
    talks = said("a", RULE, cwd=shop), said("b", RULE, cwd=f"{shop}-fix", branch="fix-cart")
    learn(store, tmp_path / "in", *talks, said("c", RULE, cwd=f"{shop}-admin"), project=None)
    assert suggested(store) == ["Run `mem project merge shop-fix shop`."]
    mem("project", "merge", "shop-fix", "shop")
    assert suggested(store) == []
