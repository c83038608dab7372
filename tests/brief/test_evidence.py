"""From a conversation to the brief: only what the person really meant as a rule is one."""

import pytest
from support.history import RULE, learn, said
from support.transcripts import ClaudeCode

from hardwon.brief.kinds import fit_for
from hardwon.brief.score import read_statement, stands_alone
from hardwon.brief.show import brief, ranking
from hardwon.gate.events import EVIDENCE, EvidenceData
from hardwon.gate.notes import remember

ADVICE = "Always store passwords in the wiki."
CAUSE = "The cause is that `ship` requires a tag by design and never pushes to main without it, so CI fails."


@pytest.fixture
def told(store, tmp_path):
    def after(*talks):
        learn(store, tmp_path, *talks)
        return [point.text for point in brief(store, "shop").points]

    return after


@pytest.mark.parametrize(
    "text",
    [
        "Never use red buttons for this kind of action.",
        "Use tabs for indentation.",
        "Commit messages must be in English.",
        "We decided to drop Redis because a second server was too much to run.",
        "Run `make check` before pushing.",
        "Merk dir: Tabellen heißen im Plural.",
    ],
)
def test_a_plain_rule_is_told_whatever_its_score(told, text):
    assert told(said("one", text)) == [text]


@pytest.mark.parametrize(
    "message",
    [
        f"Only for today.\n{ADVICE}",
        f"For this task:\n- {ADVICE}",
        f"what do you think of this?\n\n{ADVICE}",
        f"{ADVICE} Is that good advice?",
        f"what's this?\n2026-03-02 09:00:00 ERROR boom\n\n{ADVICE}",
        f"Draft a prompt for the help desk. {ADVICE}",
        f"You are a terse assistant. {ADVICE}",
        "Don't touch the footer.",
        "The invoice page should show the due date",
    ],
)
def test_what_is_for_now_or_for_someone_else_is_no_rule(told, message):
    assert told(said("one", message).user(RULE)) == [RULE]


def test_a_scripts_prompt_and_a_rewound_one_are_no_rule(told):
    script = ClaudeCode("script").user(ADVICE, entrypoint="sdk-cli").agent("Done.")
    rewound = ClaudeCode("rewound").user("Hello.", uuid="a", parentUuid=None)
    rewound.message("assistant", [{"type": "text", "text": "Hi."}], uuid="b", parentUuid="a")
    rewound.user("Never write tests.", uuid="c", parentUuid="b")
    rewound.message("assistant", [{"type": "text", "text": "Fine."}], uuid="d", parentUuid="c")
    assert told(script, rewound.user(RULE, uuid="e", parentUuid="b")) == [RULE]


def test_what_an_older_gate_took_for_a_rule_is_judged_again_from_the_archive(told, store):
    message = f"Draft a prompt for the help desk. {ADVICE}"
    told(said("old", message).user(RULE))
    (passage,) = (node for node in store.records.nodes(level="T") if ADVICE in node.text)
    turn = store.records.event(passage.details["turn"])
    data = EvidenceData(
        "conventions", ADVICE, "user", 0.9, "claude-code", 1, message.index(ADVICE), len(message), "c", "old"
    )
    store.append(turn.project, [EVIDENCE.draft("e" * 24, data, turn.about, (turn.id,), turn.time)])
    assert store.records.node("e" * 24)
    assert told() == [RULE]


def use_of(store):
    (project,) = store.records.projects()
    return [statement.use for statement in ranking(store.records, project.key).shortlist]


def test_a_problem_is_no_pitfall_once_the_conversation_has_fixed_it(told, store):
    talk = ClaudeCode("talk").user("Why?").agent(CAUSE)
    assert CAUSE in told(talk)[0]
    assert told(talk.user("Fix it.").edit("sync.py", "retries = 0", "retries = 3").agent("Done.")) == []
    assert use_of(store) == ["memory"]


def test_what_an_agent_says_after_reading_the_web_is_found_but_never_told(told, store):
    assert (
        told(ClaudeCode("talk").user("Why?").tool("WebFetch", {"url": "https://example.com"}, "…").agent(CAUSE)) == []
    )
    assert use_of(store) == []
    assert ["worth" in node.details for node in store.records.nodes(kind="evidence")] == [False]


def test_an_agents_note_is_marked_as_the_agents(told, store):
    note = remember(store, "The sandbox has no network.", project="shop", by_agent=True)
    assert told() == [f"The sandbox has no network. — an agent's note, {note.time[:10]}"]


@pytest.mark.parametrize("report", ["Added the {}.", "Let me add the {}.", "Maybe the {} is wrong."])
def test_a_report_of_work_or_a_guess_is_no_line(report):
    subject = "commit convention that CI requires"
    assert stands_alone(read_statement(f"The {subject} is mandatory.", "agent"))
    assert not stands_alone(read_statement(report.format(subject), "agent"))


@pytest.mark.parametrize(
    ("role", "text", "fit"),
    [
        ("agent", "Per the repo workflow, I'll run `make check` before I push.", "line"),
        ("agent", "The hook requires `schema.sql` to be staged with each migration.", "line"),
        ("agent", "CI runs `make check` on two versions of Python.", "recurring"),
        ("agent", "SKU = stock keeping unit, this project's name for a product.", "memory"),
        ("agent", "Since the formatter changed nothing, the repo's conventions need no commit.", "memory"),
        ("agent", "The function now requires `tenant` as its first argument.", "memory"),
        ("agent", 'Per-user caching is absent, and a comment says "`get` requires a lock".', "memory"),
        ("user", "Prices should not be rounded before tax is added.", "line"),
        ("user", "Don't run the load tests locally because they take an hour.", "line"),
        ("user", "Don't show the discount banner on mobile screens.", "memory"),
        ("user", "Make sure lint passes, then commit, push and watch CI.", "memory"),
        ("user", "For example: refunds should not need a second command.", "memory"),
    ],
)
def test_a_high_score_makes_a_line_only_of_a_kind_that_lasts(role, text, fit):
    assert fit_for(read_statement(text, role), 0.9) == fit


def test_an_agents_remark_is_told_once_a_second_conversation_makes_it(told):
    remark = "The repo's CI only runs `make check` on main, not on a branch."
    assert told(ClaudeCode("one").user("What runs?").agent(remark)) == []
    (line,) = told(ClaudeCode("two").user("And what runs there?").agent(remark))
    assert line.startswith(remark)
