import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.gate import kept, said

from hardwon.brief.score import FAULTS, MERITS
from hardwon.brief.synthesis import synthesise
from hardwon.brief.wording import OPENERS, wording
from hardwon.text.plain import count_tokens
from hardwon.types.gating import BUILT_IN, StandingQuery

FACTS = [
    "`--dry-run` never touches the target, so Jenkins can run it on every push.",
    "`orders-api` only accepts signed requests by default, to keep Stripe retries safe.",
    "`pg_dump` doesn't include roles, so a restore on Heroku requires `--no-owner`.",
    "`nightly-sync` always skips archived tenants, to avoid waking Glacier storage.",
    "`make deploy` requires `AWS_PROFILE=prod` because Terraform has no default region.",
    "`img-proxy` cannot resize SVG input unless `--rasterise` is set in production.",
]


def known():
    return [said(fact, day, "agent", "decisions") for day, fact in enumerate(FACTS)]


def crowd(count):
    pick = random.Random(7)
    names = ["".join(pick.choices("bcdfgklmnprtvz", k=7)) for _ in range(count * 3)]
    return [
        said(
            f"Never {names[n]} the {names[count + n]} without {names[2 * count + n]}.",
            n % 90,
            standing=BUILT_IN[n % 4].id,
        )
        for n in range(count)
    ]


def test_nothing_known_is_empty():
    result = synthesise([], BUILT_IN)
    assert (result.memories, result.brief.text, result.brief.parents) == ({}, "", ())


def test_the_brief_cites_memories_and_a_memory_cites_statements():
    rule, cause = said("Never push to main."), said(FACTS[2], role="agent", standing="root-causes")
    result = synthesise([rule, cause], BUILT_IN)
    assert result.brief.text == f"## Conventions\n- Never push to main.\n\n## Pitfalls and causes\n- {FACTS[2]}"
    assert result.brief.parents == ("conventions", "root-causes")
    assert result.memories["root-causes"].parents == (cause.id,)


def test_budgets_hold_and_are_used_and_the_order_of_arrival_does_not_matter():
    statements = crowd(800)
    result = synthesise(statements, BUILT_IN)
    assert all(900 < count_tokens(memory.text) <= 1024 for memory in result.memories.values())
    assert 500 < count_tokens(result.brief.text) <= 600
    assert len(result.brief.parents) == 4
    assert synthesise(statements[::-1], BUILT_IN) == result


def test_repeats_become_one_line_that_cites_them_all():
    repeats = [said("Never push to main.", 1), said("never push to main", 2), said("ok, never ever push to main!", 3)]
    memory = synthesise(repeats, BUILT_IN).memories["conventions"]
    assert memory.text.count("main") == 1
    assert set(memory.parents) == {statement.id for statement in repeats}


@pytest.mark.parametrize(
    "rules",
    [
        ["Always name the release branch after birds.", "Always name the release branch after rivers."],
        ["Always squash commits.", "Never squash commits."],
    ],
)
def test_rules_that_differ_in_one_word_are_not_repeats(rules):
    statements = [said(rule, author=author) for rule, author in zip(rules, ("ana", ""), strict=True)]
    assert len(synthesise(statements, BUILT_IN).memories["conventions"].text.splitlines()) == 2


def test_what_is_said_again_on_other_days_ranks_higher():
    statements = [said("Never log tokens.", day) for day in (1, 2, 3)] + [said("Never log emails.", 4)]
    assert synthesise(statements, BUILT_IN).memories["conventions"].text.startswith("- Never log tokens.")


@pytest.mark.parametrize("curated", [{"role": "note"}, {"role": "correction"}, {"role": "agent", "pinned": True}])
def test_what_a_person_put_in_comes_first_and_unchanged(curated):
    result = synthesise([*crowd(400), said("ok, it depends?", 0, score=0.1, **curated)], BUILT_IN)
    assert result.brief.text.startswith("## Conventions\n- ok, it depends?\n")


def test_a_colleagues_statement_says_whose_it_is():
    assert synthesise([said("Never push to main.", author="ana")], BUILT_IN).brief.text.endswith("main. — ana")


def test_a_reply_shows_what_it_answered():
    reply = said("yes", standing="decisions", context="Should prices be integers instead of floats?")
    assert "integers instead of floats" in synthesise([*known(), reply], BUILT_IN).brief.text


def test_the_change_of_a_rule_reaches_the_brief_however_it_was_put():
    old, new = said("Never commit directly to main.", 1), said("You can commit directly to main now.", 2)
    assert new.text in synthesise([*known(), old, new], BUILT_IN).brief.text


@pytest.mark.parametrize(
    ("role", "text"),
    [
        ("agent", "That only happens because `--fast` never flushes the queue in production."),
        ("agent", "The second test is still failing because the mock on line 88 returns the wrong type."),
        ("agent", "Option B avoids the race, so finding #2 no longer applies to this branch."),
        ("user", "can you make the button bigger and move it to the left?"),
        ("user", "The output of the export should be a zip with both reports"),
        ("relayed", "Refactor `orders-api` to only accept signed requests, keeping Stripe retries safe."),
        ("relayed", "`img-proxy` fails with `ECONNRESET` during a long upload to Glacier."),
        ("agent", "A new Kafka retry path, so uploads always resume on Heroku."),
    ],
)
def test_a_line_that_needs_its_conversation_stays_out_of_the_brief(role, text):
    facts = [said(fact, day, "agent", "decisions", 0.7) for day, fact in enumerate(FACTS)]
    result = synthesise([*facts, said(text, 9, role, "decisions", 1.0)], BUILT_IN)
    assert sorted(result.brief.text.splitlines()[1:]) == sorted(f"- {fact}" for fact in FACTS)


def test_a_memory_ends_early_but_a_young_project_keeps_its_weak_lines():
    weak = said("The export job was slow because the disk was full.", 9, "agent", "root-causes")
    assert "root-causes" not in synthesise([*known(), weak], BUILT_IN).memories
    assert weak.text in synthesise([weak], BUILT_IN).brief.text


def brief_among_facts(text):
    """The brief of a project with enough to say, once a person has typed `text`."""
    heard = [said(quote, 9, standing=standing, score=0.62) for standing, quote, _ in kept(text)]
    assert heard
    return synthesise(known() + heard, BUILT_IN).brief.text


@pytest.mark.parametrize(
    "text",
    [
        "Always name the release branch after a bird, never after a date.",
        "Never use red buttons for this kind of action.",
        "Use tabs for indentation.",
        "Tests should not use mocks.",
        "Error messages should go to stderr.",
        "The changelog should be updated in every PR.",
        "We decided to drop Redis because a second server was too much to run.",
        "Run `make check` before pushing.",
        "We deploy with `make ship` from the main branch.",
    ],
)
def test_a_plain_rule_decision_or_routine_reaches_the_brief(text):
    assert f"- {text}" in brief_among_facts(text).splitlines()


@pytest.mark.parametrize(
    "text",
    [
        "The invoice page should show the due date",
        "We should rename the exporter and then document the result",
        "The sidebar link must have the same colour as the footer",
        "Long titles must stop when the window ...",
    ],
)
def test_an_order_for_today_is_no_convention(text):
    assert "Conventions" not in brief_among_facts(text)


def test_a_command_is_a_procedure_only_with_its_occasion():
    routine, check = "To publish a release to Maven Central, run `make dist`.", "Run `make test` to see no regressions."
    commands = [said(text, 9, "agent", "procedures") for text in (routine, check)]
    assert synthesise(known() + commands, BUILT_IN).memories["procedures"].text == f"- {routine}"


def test_the_brief_opens_with_what_the_project_does():
    purpose = "tide-cast predicts water levels for small harbours from public gauge readings."
    lines = [purpose, "Never run tide-cast as root.", "Always log in UTC in tide-cast."]
    statements = [said(lines[0], 1, "agent", "decisions"), said(lines[1], 2), said(lines[2], 3)]
    brief = synthesise(statements, BUILT_IN).brief
    assert brief.text.startswith(f"## Overview\n- {purpose}\n\n## Conventions\n")
    assert set(brief.parents) == {"conventions", "decisions"}


def test_a_point_stands_in_one_section_only():
    again = "`pg_dump` never includes roles, which is why Heroku needs `--no-owner`."
    statements = [said(FACTS[2], 1, "agent", "root-causes"), said(again, 2, "agent", "decisions")]
    assert synthesise(statements, BUILT_IN).brief.text.count("pg_dump") == 1


def test_a_users_own_query_has_its_section_until_it_is_removed():
    statements = [said(FACTS[2], role="agent", standing="backups")]
    assert synthesise(statements, [*BUILT_IN, StandingQuery("backups", "?")]).brief.text.startswith("## backups\n")
    assert synthesise(statements, BUILT_IN).memories == {}


@pytest.mark.parametrize(
    ("by_person", "text", "line"),
    [
        (True, "ok, so please never push to main", "Never push to main"),
        (True, "ok, let's switch to Postgres for the queue", "Switch to Postgres for the queue"),
        (True, "no mocks in tests", "No mocks in tests"),
        (True, "pnpm is our package manager", "pnpm is our package manager"),
        (
            True,
            "we renamed the main branch to trunk last week, can you fix CI?",
            "We renamed the main branch to trunk last week",
        ),
        (False, "I see the issue - the **lock** is per process (line 12).", "The lock is per process."),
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


@pytest.mark.parametrize("sign", FAULTS + MERITS, ids=lambda sign: sign.example)
def test_each_sign_is_found_in_its_example(sign):
    assert re.search(sign.pattern, sign.example)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.tuples(st.text("aN ever\n#`*-:語,ok", max_size=40), st.sampled_from(["user", "agent", "note"]))))
def test_no_statement_can_break_out_of_its_line(texts):
    statements = [said(text, day, role, context=text, author=text) for day, (text, role) in enumerate(texts)]
    lines = synthesise(statements, BUILT_IN).brief.text.splitlines()
    assert all(line.startswith("- ") for line in lines[1:])
