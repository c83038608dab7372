import pytest
from support.gate import said

from hardwon.brief.synthesis import synthesise
from hardwon.types.gating import BUILT_IN

OLD = "Always use pip to install the packages of this service."
NEW = "From now on use uv, not pip, to install the packages of this service."


def replaced(*statements):
    return synthesise(statements, BUILT_IN).superseded


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (OLD, NEW),
        (OLD, "Use uv instead of pip."),
        (OLD, "We switched from pip to uv."),
        (OLD, "Stop using pip."),
        (OLD, "Always use uv to install the packages of this service."),
        (NEW, "Actually, use pip to install the packages of this service."),
        ("Format the code with black.", "Replace black with ruff to format the code."),
        ("Use Celery for background jobs.", "From now on use Dramatiq for background jobs."),
        ("Use tabs for indentation.", "Use spaces for indentation."),
        ("Always use Python 3.11.", "From now on use Python 3.12."),
        ("Always deploy on Fridays.", "Never deploy on Fridays."),
        ("Always squash commits before merging.", "Don't squash commits anymore."),
        ("Never commit directly to main.", "You can commit directly to main now."),
        ("The request timeout must be 30 seconds.", "The request timeout must be 60 seconds."),
        ("Keep lines under 80 characters.", "From now on keep lines under 120 characters."),
        ("We decided to use MySQL for the orders database.", "We decided to use Postgres instead of MySQL for orders."),
        ("依存関係には必ずnpmを使ってください。", "今後は依存関係にはnpmではなくpnpmを使ってください。"),
        ("编译必须用 gcc。", "以后编译必须用 clang，不要再用 gcc 了。"),
        ("Verwende immer gcc zum Bauen.", "Ab jetzt verwende clang statt gcc zum Bauen."),
    ],
)
def test_a_later_statement_replaces_the_one_it_contradicts(old, new):
    first, second = said(old, 1), said(new, 2)
    result = synthesise([second, first], BUILT_IN)
    assert result.superseded == {first.id: second.id}
    assert [point.id for point in result.memories["conventions"]] == [second.id]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Never commit directly to main, always open a pull request.", NEW),
        ("Always pin pip in the Dockerfile.", NEW),
        ("Use npm to publish the docs site.", "Use pnpm, not npm, to install dependencies."),
        (NEW, "Use uv rather than pip to install the packages."),
        ("Use pytest for tests.", "Use fixtures for tests."),
        ("Use tabs in Makefiles.", "Use spaces in Python."),
        ("Always use tabs in Makefiles.", "From now on always use tabs in Go."),
        ("Always run the tests before a commit.", "Never run the tests in production."),
        ("Always run the tests before a commit.", "Don't run the tests."),
        ("Always write docstrings.", "Don't write docstrings for private functions."),
        ("Never deploy on Fridays.", "Never deploy on Saturdays."),
        ("Never force-push to main.", "Always rebase on main before you push."),
        ("Always keep port 80 open", "Always keep port 443 open"),
        ("Always keep port 80 open", "From now on keep port 443 open"),
        ("Always allow traffic to 10.0.0.1.", "Always allow traffic to 10.0.0.2."),
        ("Always deploy on Fridays.", "Always deploy on Tuesdays."),
        ("Always squash commits.", "Don't squash commits"),
        ("Port 80 must stay open on the gateway.", "Port 443 must stay open on the gateway."),
        ("The staging timeout is 30 seconds.", "The production timeout is 60 seconds."),
        ("Always use ruff to lint the code.", "From now on use ruff to format the code."),
        ("Always squash commits.", "Should we stop squashing commits?"),
        (OLD, OLD),
    ],
)
def test_statements_that_can_both_hold_both_stay(one, other):
    assert replaced(said(one, 1), said(other, 2)) == {}


def test_every_repeat_and_echo_of_the_old_rule_goes():
    old = [said(OLD, 1), said(OLD, 2), said("I use pip to install the packages.", 3, "agent", "decisions")]
    new = said(NEW, 4)
    assert replaced(*old, new) == dict.fromkeys([statement.id for statement in old], new.id)


def test_a_rule_can_come_back():
    first, second, third = (
        said("Use tabs for indents.", 1),
        said("Use spaces for indents.", 2),
        said("Use tabs for indents.", 3),
    )
    assert replaced(first, second, third) == {first.id: second.id, second.id: third.id}


def test_parts_of_one_message_do_not_replace_each_other():
    assert replaced(said("Use tabs for indents.", 1), said("Use spaces for indents.", 1)) == {}


@pytest.mark.parametrize("role", ["agent", "relayed"])
def test_a_model_never_replaces_a_persons_rule(role):
    assert replaced(said(OLD, 1), said(NEW, 2, role, "decisions")) == {}
    assert replaced(said(OLD, 1, "agent", "decisions"), said(NEW, 2, role, "decisions"))


def test_an_agent_that_falls_back_on_the_old_way_stays_out_of_the_memory():
    relapse = said("Always use pip to install the packages.", 2, "agent", "decisions")
    assert "decisions" not in synthesise([said(NEW, 1), relapse], BUILT_IN).memories


def test_only_a_note_or_a_correction_replaces_what_is_pinned():
    assert replaced(said(OLD, 1, pinned=True), said(NEW, 2)) == {}
    assert replaced(said(OLD, 1, pinned=True), said(NEW, 2, "note"))


def test_a_correction_yields_only_to_an_announced_change():
    assert replaced(said(OLD, 1, "correction"), said(OLD.replace("pip", "uv"), 2)) == {}
    assert replaced(said(OLD, 1, "correction"), said(NEW, 2))


def test_a_colleague_does_not_replace_ones_own_rule():
    assert replaced(said(OLD, 1), said(NEW, 2, author="ana")) == {}
    assert replaced(said(OLD, 1, author="ben"), said(NEW, 2, author="ana")) == {}
    assert replaced(said(OLD, 1, author="ana"), said(NEW, 2, author="ana"))


def test_a_rule_is_found_behind_much_later_talk_about_the_same_things():
    talk = [
        said(f"We use pip to install packages for job{n} in region{n}.", 2, "agent", "decisions") for n in range(200)
    ]
    old, new = said(OLD, 1), said(NEW, 3)
    assert replaced(old, *talk, new)[old.id] == new.id


@pytest.mark.parametrize(
    "withdrawal",
    [
        "Forget what I said about the docstrings.",
        "Ignore my docstring rule, it was a bad idea.",
        "The rule about docstrings no longer applies.",
        "Vergiss, was ich über Docstrings gesagt habe.",
    ],
)
def test_a_withdrawal_takes_back_the_rule_that_it_names_and_is_not_told_itself(withdrawal):
    rule, other = said("Always write docstrings.", 1), said("Never log tokens.", 2)
    result = synthesise([rule, other, said(withdrawal, 3)], BUILT_IN)
    assert list(result.superseded) == [rule.id]
    assert [point.text for point in result.ranking.points] == [other.text]


def test_a_withdrawal_without_a_subject_means_only_a_rule_of_a_moment_ago():
    rule = said("Always write docstrings.", 1, id="a")
    assert replaced(rule, said("Scratch that.", 1, id="b")) == {"a": "b"}
    assert replaced(rule, said("Scratch that.", 2)) == {}


def test_a_colleague_cannot_withdraw_ones_own_rule():
    assert (
        replaced(said("Always write docstrings.", 1), said("Forget what I said about docstrings.", 2, author="ana"))
        == {}
    )
