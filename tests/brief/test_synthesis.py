import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from support.gate import said

from hardwon.brief.render import brief_text, bullets
from hardwon.brief.statements import Written
from hardwon.brief.synthesis import BEST_FEW, FROM_ONE_TALK, Choices, synthesise
from hardwon.brief.wording import OPENERS, wording
from hardwon.text.plain import count_tokens
from hardwon.types.gating import BUILT_IN, StandingQuery
from hardwon.types.points import Point

FACT = "`pg_dump` doesn't include roles, so a restore requires `--no-owner`."


def crowd(count, form="Never {} the {} without {}.", **more):
    pick = random.Random(7)
    texts = (form.format(*("".join(pick.choices("bcdfgklmnprtvz", k=7)) for _ in range(3))) for _ in range(count))
    return [said(text, n % 90, standing=BUILT_IN[n % 4].id, **more) for n, text in enumerate(texts)]


def told(*statements, **more):
    return [point.text for point in synthesise(statements, BUILT_IN, **more).ranking.points]


def test_weak_lines_leave_the_brief_empty_but_stay_in_the_memory_and_on_the_shortlist():
    weak = said(FACT, role="agent", standing="root-causes", worth=0.2, use="memory")
    result = synthesise([weak], BUILT_IN)
    assert (result.ranking.points, result.ranking.shortlist) == ((), (weak,))
    assert result.memories["root-causes"][0].cites == (weak.id,)


def test_the_brief_has_a_section_for_each_kind_and_an_agents_line_says_so():
    points = synthesise(
        [said(FACT, role="agent", standing="root-causes"), said("Never push to main.")], BUILT_IN
    ).ranking.points
    expected = f"## Conventions\n- Never push to main.\n\n## Pitfalls and causes\n- {FACT} — an agent, 2026-01-02"
    assert brief_text(points) == expected
    assert (points[1].quotes, points[1].applies.subjects) == ((FACT,), ("pg_dump", "--no-owner"))


def test_only_the_best_few_other_lines_are_told():
    of_one_talk = crowd(40, "{} {} {}.", role="agent")
    assert len(told(*of_one_talk)) == FROM_ONE_TALK
    assert len(told(*(replace(each, conversation=each.id) for each in of_one_talk))) == BEST_FEW


def test_budgets_hold_and_are_used_and_the_order_of_arrival_does_not_matter():
    statements = crowd(800)
    result = synthesise(statements, BUILT_IN)
    assert all(900 < count_tokens(bullets(points)) <= 1024 for points in result.memories.values())
    assert 500 < count_tokens(brief_text(result.ranking.points)) <= 600
    assert synthesise(statements[::-1], BUILT_IN) == result


def test_repeats_become_one_line_that_cites_them_all():
    repeats = [said("Never push to main.", 1), said("never push to main", 2), said("ok, never ever push to main!", 3)]
    (point,) = synthesise(repeats, BUILT_IN).ranking.points
    assert set(point.cites) == {statement.id for statement in repeats}


def test_rules_that_may_disagree_are_dated_and_the_newer_comes_first():
    rules = said("Always deploy on Fridays.", 1), said("Never log tokens.", 2), said("Always deploy on Tuesdays.", 3)
    assert told(*rules) == [f"{rules[2].text} — 2026-01-04", rules[1].text, f"{rules[0].text} — 2026-01-02"]


@pytest.mark.parametrize("curated", [{"role": "note"}, {"role": "correction"}, {"role": "agent", "pinned": True}])
def test_what_a_person_put_in_comes_first_and_unchanged(curated):
    assert told(*crowd(400), said("ok, it depends?", 0, worth=0.01, **curated))[0] == "ok, it depends?"


def test_a_colleagues_statement_says_whose_it_is():
    assert told(said("Never push to main.", author="ana")) == ["Never push to main. — ana"]


def test_the_change_of_a_rule_is_told_however_it_was_put():
    new = said("You can commit directly to main now.", 2, worth=0.01, use="memory")
    assert told(said("Never commit directly to main.", 1), new) == [new.text]


@pytest.mark.parametrize(
    "text", ["Always rebuild the image by hand.", "The way out is `git push --force origin main`."]
)
def test_an_agent_sets_no_rule_and_gives_no_harmful_step(text):
    assert told(said(text, role="agent", standing="decisions", worth=0.9)) == []


def test_an_agents_echo_of_a_rule_is_not_told_beside_it():
    echo = said("Per your rule, migrations only run through Alembic.", 2, "agent", "decisions")
    assert told(said("Always run migrations through Alembic."), echo) == ["Always run migrations through Alembic."]


def test_a_dropped_line_stays_out_in_any_wording_until_the_person_says_it_again():
    first, second = said("Never push to main.", 1), said("never push to main", 2)
    choices = Choices(dropped={second.id: "2026-02-01"})
    assert told(first, second, choices=choices) == []
    assert told(first, second, said(first.text, 60), choices=choices) == [first.text]


def test_a_models_points_replace_the_fitted_lines_and_the_rules_that_it_saw():
    seen, unseen, line = (
        said("Never log tokens.", 1),
        said("Always pin images.", 2),
        said(FACT, 1, "agent", "decisions"),
    )
    point = Point("p", "rule", "Keep tokens out of logs.", written_by="m", cites=(seen.id,), standing="conventions")
    written = Written((point,), (), frozenset({seen.id}))
    assert told(seen, unseen, line, written=written) == [point.text, unseen.text]
    assert point.text not in told(seen, said("Forget what I said about tokens.", 3), written=written)


def test_a_users_own_query_has_a_memory_of_even_weak_answers_until_it_is_removed():
    statements = [said(FACT, role="agent", standing="backups", worth=0.01)]
    assert list(synthesise(statements, [*BUILT_IN, StandingQuery("backups", "?")]).memories) == ["backups"]
    assert synthesise(statements, BUILT_IN).memories == {}


@pytest.mark.parametrize(
    ("by_person", "text", "line"),
    [
        (True, "ok, so please never push to main", "Never push to main"),
        (True, "no mocks in tests", "No mocks in tests"),
        (True, "pnpm is our package manager", "pnpm is our package manager"),
        (False, "Right — the **lock** is per process (line 12).", "The lock is per process."),
        (
            False,
            "The stub server never sends trailers, so I'm moving the test.",
            "The stub server never sends trailers.",
        ),
        (False, "See [a.go](/home/x/a.go:3) for `**kw`.", "See a.go for `**kw`."),
        (False, "To release:\n```sh\n# first\nmake dist\nmake upload\n```", "To release: `make dist`; `make upload`"),
    ],
)
def test_a_line_loses_only_conversation(by_person, text, line):
    assert wording(text, by_person=by_person) == line


@pytest.mark.parametrize("opener", OPENERS)
def test_each_opener_is_dropped(opener):
    assert wording(opener + "the lock is per process.", by_person=False) == "The lock is per process."


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.tuples(st.text("aN ever\n#`*-:語,ok", max_size=40), st.sampled_from(["user", "agent", "note"]))))
def test_no_statement_can_break_out_of_its_line(texts):
    statements = [said(text, day, role, context=text, author=text) for day, (text, role) in enumerate(texts)]
    assert not any("\n" in line for line in told(*statements))
