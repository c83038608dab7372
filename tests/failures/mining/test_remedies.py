"""Commands that answer an error, after which the failed work is not run again."""

import pytest

from hardwon.failures.fix_text import case_text
from hardwon.failures.traps import traps

NO_YAML = "ModuleNotFoundError: No module named 'yaml'"
IN_USE = "fatal: 'fix' is already used by worktree at '/srv/trees/fix-7'"
WRONG_TOTAL = "--- FAIL: TestTotal (0.00s)\n    cart_test.go:12: fmt.Sprint(total) is 7, want 9\nFAIL"


@pytest.mark.parametrize(
    ("failed", "output", "remedy"),
    [
        ("make dev", "error: no such command: `watch`", "cargo install cargo-watch"),
        ("python app.py", NO_YAML, "pip install pyyaml"),
        ("npm run build", "sh: 1: tsc: not found", "npm install"),
        ("make test", "mise ERROR Config files are not trusted.\nTrust them with `mise trust`.", "mise trust"),
        ("git switch fix", IN_USE, "rmdir /srv/trees/fix-7"),
        ("make style", "Would reformat: a.py", "ruff format a.py"),
    ],
)
def test_a_remedy_that_the_error_calls_for_is_served_as_unchecked(talk, failed, output, remedy):
    fix = talk.run(failed, output, 1).run("ls").run(remedy).say("Done.").served()
    assert ([step.text for step in fix.steps], fix.check, fix.passed) == ([remedy], "", False)
    assert "not checked again" in case_text(fix)
    assert "worked" not in case_text(fix)


@pytest.mark.parametrize(
    ("failed", "output", "later"),
    [
        ("go test ./cart", WRONG_TOTAL, "gofmt -w cart/cart.go"),
        ("npm test", "sh: jest: command not found", "npm install left-pad"),
        ("make deploy", "Error: config/prod.yml is invalid", "cp config/prod.yml /tmp/backup.yml"),
        ("git switch fix", IN_USE, "git worktree remove /srv/trees/other-9"),
    ],
)
def test_what_merely_came_next_is_no_remedy(talk, failed, output, later):
    assert talk.run(failed, output, 1).run(later).say("Done.").served() is None


def test_a_remedy_is_withdrawn_when_the_failure_shows_again(talk):
    assert talk.run("python app.py", NO_YAML, 1).run("pip install ruamel.yaml").say("Done.").served()
    assert talk.run("python app.py", NO_YAML, 1).known()[0].cases == ()


def test_a_check_in_another_conversation_verifies_a_remedy_and_only_then_is_it_a_trap(talk):
    for _ in range(2):
        talk.run("python app.py", NO_YAML, 1).run("pip install pyyaml").say("Done.").anew()
    assert traps(talk.known()) == []
    fix = talk.run("python app.py", NO_YAML, 1).run("pip install pyyaml").run("python app.py").served()
    assert (fix.check, fix.passed) == ("python app.py", True)
    assert traps(talk.known())


def test_a_checked_fix_comes_before_a_later_remedy(talk):
    talk.run("python app.py", NO_YAML, 1).run("uv run python app.py").anew()
    assert talk.run("python app.py", NO_YAML, 1).run("pip install pyyaml").say("Done.").served().wrong
