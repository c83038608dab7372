"""What adds up across conversations, where a fix applies, and what is never told."""

import pytest

from hardwon.failures.fit import fits
from hardwon.failures.fix_text import case_text
from hardwon.failures.sightings import sightings
from hardwon.failures.track_record import UNSURE
from hardwon.failures.traps import traps
from hardwon.failures.types import Case, Step, Symptom
from hardwon.types.events import Event

NO_TASK = 'task: Task "tests" does not exist'
QUOTA = "Failed to search: 429 monthly limit exceeded"
REJECTED = " ! [rejected] main -> main (fetch first)"
STUCK = "error: deployment exceeded its progress deadline"


def mistyped(talk, flags=""):
    return talk.anew().run(f"task tests{flags}", NO_TASK, 200)


def test_one_correction_with_other_arguments_is_one_fix_and_a_trap(talk):
    mistyped(talk, " -- a").run("task test -- a")
    assert traps(talk.known()) == []
    mistyped(talk, " -- b").run("task test -- b")
    (failure,) = talk.known()
    assert [fix.worked for fix in failure.cases] == [2]
    (trap,) = traps([failure])
    assert trap.text == f"`task tests -- a` fails here ({NO_TASK}); `task test -- a` works."
    assert trap.applies.commands == ("task tests",)


def test_an_unsure_correction_is_verified_by_a_second_conversation(talk):
    talk.weights = {"real": {"always": -0.5}, "reusable": {"always": 0.0}}

    def search():
        return talk.anew().run("seek refund", QUOTA, 1).run("rg -n refund src")

    assert search().known()[0].cases[0].doubt == UNSURE
    assert search().served().worked == 2


def test_a_corrected_command_that_fails_in_turn_sinks(talk):
    denied = "Failed to restart api.service: Access denied"
    talk.run("systemctl restart api", denied, 1).run("sudo systemctl restart api")
    assert talk.served()
    assert talk.anew().run("sudo systemctl restart api", denied, 1).served() is None


@pytest.mark.parametrize("hint_first", [False, True])
def test_hints_are_counted_with_what_came_of_them(talk, hint_first):
    case = mistyped(talk).run("task test").served().id
    for later in ("task test", "git status"):
        steps = [lambda: talk.run("task tests", NO_TASK, 200), lambda: talk.say(f"(case {case[:8]})", "recalled")]
        talk.anew()
        for step in reversed(steps) if hint_first else steps:
            step()
        talk.run(later)
    (failure,) = talk.known()
    assert (failure.hints, failure.taken, failure.helped) == (2, 1, 1)


def test_a_hint_that_was_taken_in_vain_did_not_help(talk):
    missing = "ModuleNotFoundError: No module named 'yaml'"
    case = talk.run("./app", missing, 1).run("pip install pyyaml").run("./app").served().id
    talk.anew().run("./app", missing, 1).say(f"(case {case[:8]})", "recalled")
    (failure,) = talk.run("pip install pyyaml").run("./app", missing, 1).known()
    assert (failure.hints, failure.taken, failure.helped) == (1, 1, 0)


def test_an_edit_to_code_is_for_its_own_file_and_one_to_the_setup_for_any(talk):
    error = "src/{}.ts(4,2): error TS2304: Cannot find name 'price'."
    fix = talk.run("tsc", error.format("cart"), 2).edit("src/cart.ts", "+let price").run("tsc").served()
    assert fits(fix.needs, "tsc", error.format("cart"))
    assert not fits(fix.needs, "tsc", error.format("bill"))
    talk.talks = [[]]
    fix = talk.run("tsc", error.format("cart"), 2).edit("tsconfig.json", '+"types": ["price"]').run("tsc").served()
    assert fits(fix.needs, "tsc", error.format("bill"))


def test_a_fix_stays_in_its_namespace_and_is_no_trap(talk):
    check = "kubectl -n {} rollout status deploy/api"
    for _ in range(2):
        talk.anew().run(check.format("dev"), STUCK, 1).run("kubectl -n dev rollout restart deploy/api")
        talk.run(check.format("dev"))
    assert fits(talk.served().needs, check.format("dev"), STUCK)
    assert not fits(talk.served().needs, check.format("prod"), STUCK)
    assert traps(talk.known()) == []


def test_a_harmful_fix_comes_with_a_warning_after_a_harmless_one_and_is_no_trap(talk):
    for _ in range(2):
        talk.anew().run("git push", REJECTED, 1).run("git push --force")
    assert case_text(talk.served()).startswith("Warning: this rewrites shared history.")
    assert traps(talk.known()) == []
    assert not talk.anew().run("git push", REJECTED, 1).run("git pull --rebase").run("git push").served().harm


@pytest.mark.parametrize(
    ("command", "steps", "kept", "harm"),
    [
        ("git push", ["git push -f"], ["git push -f"], True),
        ("git push", ["rm -rf ~/photos"], [], False),
        ("git push", ["rm -rf ~/photos", "git pull"], ["git pull"], False),
    ],
)
def test_the_rules_hold_for_the_cases_of_release_0_1(command, steps, kept, harm):
    case = Case(
        Symptom(command, REJECTED, REJECTED, "old", 1, 1), tuple(Step("command", text) for text in steps), command
    )
    (seen,) = sightings([Event("case", "id", case, "talk", ("turn",), "", 1, "shop", "")])
    assert [step.text for cure in seen.cures for step in cure.fix.steps] == kept
    assert any(cure.fix.harm for cure in seen.cures) == harm
    assert all(bool(cure.fix.doubt) == (kept != steps) for cure in seen.cures)
