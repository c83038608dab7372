"""A trap holds the lesson, and nothing of the day on which it was learnt."""

import pytest

from hardwon.failures.traps import traps
from hardwon.failures.types import KnownFailure, KnownFix, Step


def failure(error, step, wrong=""):
    fix = KnownFix(
        id=step, signature=step, error=error, command="make", steps=(Step("command", step),), check="make", wrong=wrong
    )
    return KnownFailure(signature=step, error=error, command="make", seen=2, conversations=2, time="", cases=(fix,))


def lines(*failures):
    return [trap.text for trap in traps(failures)]


@pytest.mark.parametrize("step", ['git stash push -m "wip: footer"', "kill 48213", "git revert 3fa9c01"])
def test_a_step_that_cannot_be_run_again_is_no_trap(step):
    assert lines(failure("busy", step), failure("stale", "make clean")) == [
        'When a command fails with "stale", `make clean` fixes it.'
    ]


def test_a_wrong_guess_at_a_file_is_no_trap():
    assert lines(failure("cat: a.md: No such file or directory", "cat docs/a.md", "cat a.md")) == []


def test_only_the_stage_that_differs_and_the_words_of_the_error_are_told():
    found = failure("/usr/local/opt/bin/cat: illegal option", "head a.txt | cat -v", "head a.txt | cat -A")
    assert lines(found) == ["`cat -A` fails here (…: illegal option); `cat -v` works."]


def test_one_correction_of_one_program_is_told_once_in_its_shortest_form():
    both = (failure("offline", f"cargo {task} --offline", f"cargo {task}") for task in ("test -p shop", "build"))
    assert lines(*both) == ["`cargo build` fails here (offline); `cargo build --offline` works."]
