"""What an agent is told on a prompt."""

import json
import subprocess
import sys

import pytest
from support.told import asking
from support.transcripts import ClaudeCode

from hardwon.gate.notes import remember
from hardwon.hook import prompts, state
from hardwon.ingest.run import ingest
from hardwon.store.embed import embed

PROMPT = "Change the invoice rounding so that it also handles yen."
NOTE = "Invoice rounding is half-even, and is applied once to the sum, never to each line."
OTHERS = ("The staging database listens on port 5544.", "Timestamps are kept in UTC and shown in local time.")


@pytest.fixture
def shop(shop, store):
    for note in (OTHERS[0], NOTE, OTHERS[1]):
        remember(store, note, project="shop")
    embed(store)
    return shop


@pytest.mark.parametrize("config", ["", "embedder: {type: none}"])
def test_a_task_gets_its_note_once_and_other_prompts_get_nothing(shop, home, config):
    (home / "config.yaml").write_text(config, encoding="utf-8")
    assert not asking(shop, "Add a dark theme to the checkout page.", session="two")
    assert not asking(shop, "yes, go ahead")
    text = asking(shop, PROMPT)
    assert [note in text for note in (NOTE, *OTHERS)] == [True, False, False]
    assert not asking(shop, PROMPT)
    assert state.errors(str(home)) == []


def test_at_most_three_statements_come_in_1200_characters(shop, store):
    reasons = ("tax audits", "credit notes", "the bank export", "monthly statements", "refund slips")
    for reason in reasons:
        remember(
            store, f"Invoice rounding for yen must change with {reason}: " + f"{reason} need it, " * 25, project="shop"
        )
    embed(store)
    text = asking(shop, PROMPT)
    assert 1 < text.count("\n> - ") <= 3
    assert len(text) <= 1200


def test_neither_the_archive_nor_this_conversations_own_words_are_told(shop, store, tmp_path):
    rule, prompt = "Always compress warehouse backups with zstd, never gzip.", "Compress the warehouse backups nightly."
    talk = ClaudeCode("backups", cwd=str(shop)).user(rule).agent("Let me look at how the warehouse backups compress.")
    ingest(store, [path := talk.write(tmp_path / "later")])
    text = asking(shop, prompt)
    assert rule in text
    assert "Let me look" not in text
    assert not asking(shop, f"{rule} {prompt}", session="two")
    session = json.loads(path.read_text(encoding="utf-8").splitlines()[0])["sessionId"]
    assert not asking(shop, prompt, session=session)
    assert rule in asking(shop, prompt, session=session, subagent="a subagent")


def test_a_past_request_and_a_report_of_work_are_not_told(shop, store, tmp_path):
    talk = ClaudeCode("past", cwd=str(shop)).user("There are a few review comments on the export that need a look.")
    talk.agent(
        "- `export/csv.py`: The export must now quote every field, because review comments found that commas break it."
    )
    ingest(store, [talk.write(tmp_path / "later")])
    assert [node for node in store.records.nodes(kind="evidence") if "quote every field" in node.text]
    assert not asking(shop, "Look at the review comments on the export.")


def test_a_word_that_is_shared_by_chance_or_in_a_link_brings_nothing(shop):
    assert not asking(shop, "Port the image gallery widget to React.")
    assert not asking(shop, "Look at https://example.org/invoice/rounding/sum/line today, said Ana.", session="two")


def test_the_floor_rises_after_the_first_prompt_that_names_a_task(shop, monkeypatch):
    monkeypatch.setattr(prompts, "LATER", 99)
    assert not asking(shop, "Hello there, are you ready?")
    assert NOTE in asking(shop, PROMPT)
    assert not asking(shop, "Add a dark theme to the checkout page.", session="two")
    assert not asking(shop, PROMPT, session="two")


def test_an_agents_harmful_advice_is_never_told(shop, store):
    prompt = "Repair the broken release branch."
    for session, step in (("one", "git push --force"), ("two", "git revert HEAD")):
        remember(store, f"To repair a broken release branch, run `{step}`.", project="shop", by_agent=True)
        embed(store)
        text = asking(shop, prompt, session=session)
        assert ("--force" in text, "git revert" in text) == (False, session == "two")


def test_a_corrected_note_gives_way_and_the_moment_can_be_switched_off(shop, store, mem, home):
    old = next(node for node in store.records.nodes(kind="note") if node.text == NOTE)
    mem("correct", old.id, "Invoice rounding is half-up since the tax office asked for it.")
    text = asking(shop, PROMPT)
    assert "half-up" in text
    assert "half-even" not in text
    (home / "config.yaml").write_text("agents: {prompts: false}\n", encoding="utf-8")
    assert not asking(shop, PROMPT, session="two")


def test_a_prompt_does_not_wait_for_a_writer(shop, store):
    with store.writing():
        assert NOTE in asking(shop, PROMPT)


def test_a_prompt_goes_on_without_a_search_that_hangs(shop, home):
    hanging = (
        "import sys, numpy; from hardwon.hook import answers, main, prompts; answers.PROMPT_SECONDS = 0.1;"
        "prompts.on_prompt = lambda *_: [numpy.ones(9**6).sum() for _ in range(9**9)];"
        "sys.exit(main.main(['claude-code']))"
    )
    event = json.dumps({"hook_event_name": "UserPromptSubmit", "cwd": str(shop), "prompt": PROMPT})
    done = subprocess.run([sys.executable, "-c", hanging], input=event, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert "after 0.1 seconds" in state.errors(str(home))[0][2]
