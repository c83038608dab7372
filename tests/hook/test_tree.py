"""Which lines the working tree has outlived."""

import pytest
from support.hooks import repository
from support.told import with_files

from hardwon.hook import tree
from hardwon.hook.needs import needs
from hardwon.hook.tree import Tree


@pytest.fixture
def folder(tmp_path):
    folder = with_files(repository(tmp_path / "shop", ""), "api/src/routes.py", "scripts/check", "gradlew")
    (folder / "Makefile").write_text("lint test: deps\n\t./deploy\n", encoding="utf-8")
    (with_files(folder, "web/package.json") / "web/package.json").write_text('{"scripts": {"e2e:ci": "x"}}', "utf-8")
    return folder


@pytest.mark.parametrize(
    "line",
    [
        "Routes go into `api/src/routes.py`.",
        "Routes go into src/routes.py, and routes.py has no logic.",
        "Run scripts/check and `./gradlew test`.",
        "Test: `make test`, `go test ./...` and `cd web && pnpm run e2e:ci`",
        "Lint: `just lint`",
        "Always make sure that it runs on Node.js and follows example.org/style/guide.html.",
        "Never commit secrets.json.",
        "Use `scripts/check` instead of `scripts/old.sh`.",
        "`python run.py` fails here (No such file); `scripts/check` works.",
        "`old/routes.py` was removed.",
        "When it fails, `cp gradlew local.py` fixes it.",
        "The bundle is dist/app.js, and the proxy reads nginx.conf and /etc/ssl/shop.json.",
    ],
)
def test_a_line_stays_if_all_that_it_expects_is_there_or_cannot_be_known(folder, line):
    assert Tree(str(folder / "api")).has(needs(line))


@pytest.mark.parametrize(
    "line",
    [
        "Never edit api/src/models.py by hand.",
        "Routes go into `lib/routes.py`.",
        "Run deploy.sh before you commit.",
        "Build: `./mvnw package`",
        "Lint: `scripts/lint --all`",
        "Deploy: `make deploy`",
        "Test: `npm run e2e`",
        "`scripts/check` fails here (denied); `bash scripts/verify.sh` works.",
    ],
)
def test_a_line_goes_if_its_file_or_task_is_gone(folder, line):
    assert not Tree(str(folder)).has(needs(line))


def test_nothing_is_said_of_a_folder_that_is_gone_or_too_large_to_walk(folder, tmp_path, monkeypatch):
    assert Tree(str(tmp_path / "elsewhere")).has(["deploy.sh"])
    monkeypatch.setattr(tree, "MOST_ENTRIES", 3)
    assert Tree(str(folder)).has(["deploy.sh"])


def test_a_worktree_is_judged_by_its_own_files(folder):
    worktree = with_files(folder / ".claude/worktrees/new", ".git", "deploy.sh")
    assert [Tree(str(top)).has(["deploy.sh"]) for top in (worktree, folder)] == [True, False]
    assert not Tree(str(worktree)).has(["gradlew"])
