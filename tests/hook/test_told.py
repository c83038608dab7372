"""`mem told`."""

import pytest
from support.hooks import RULE
from support.told import asking, failing, reading, told, with_files

from hardwon.gate.notes import remember
from hardwon.hook.told import told as listed
from hardwon.store.filing import walled

ROUNDING = "Invoice rounding is half-even, and is applied once to the sum, never to each line."
SORTING = "Never sort the rows in billing/export.py, because the bank reads them by position."


@pytest.fixture
def given(shop, store):
    """What one conversation read, at each of the four moments."""
    texts = [told("SessionStart", with_files(shop, "billing/export.py"))]
    for note in (ROUNDING, SORTING):
        remember(store, note, project="shop")
    prompt = asking(shop, "Change the invoice rounding for the Zanzibar customer.")
    return [*texts, prompt, reading(shop, "billing/export.py"), failing(shop)]


def test_it_shows_the_very_texts_that_were_given_and_why(given, mem, shop):
    told("SubagentStart", shop, session="another", agent_id="helper")
    assert [each["subagent"] for each in mem.json("told")["conversations"]] == ["helper", ""]
    (conversation,) = mem.json("told", "on")["conversations"]
    assert (conversation["agent"], conversation["project"]) == ("claude-code", "shop")
    assert all(given)
    assert [telling["text"] for telling in conversation["tellings"]] == given
    _, prompt, file, _ = (telling["items"][0]["why"] for telling in conversation["tellings"])
    assert prompt.endswith("invoice, rounding")
    assert file == "billing/export.py was read or edited"
    shown = mem("told", "one").stdout
    assert all(part in shown for part in (RULE, "On a prompt", ROUNDING, "On a file", "pip install toml"))


def test_it_holds_no_text_so_that_what_is_forgotten_is_gone_and_what_changed_says_so(given, mem, home, store):
    held = b"".join(path.read_bytes() for path in (home / "hooks").rglob("*") if path.is_file()).lower()
    assert not [word for word in (b"invoice", b"zanzibar", b"export", b"toml", b"pull request") if word in held]
    mem("forget", "--match", "half-even", "--yes")
    mem("feedback", next(store.records.nodes(kind="case")).id, "--worked")
    (conversation,) = mem.json("told")["conversations"]
    assert [telling["items"][0]["state"] for telling in conversation["tellings"]][1:] == ["gone", "same", "changed"]
    assert "half-even" not in mem("told").stdout


def test_a_caller_sees_only_the_projects_that_it_may_read(shop, store, mem):
    assert "No agent was told" in mem("told").stdout
    told("SessionStart", shop)
    assert listed(walled(store, store.records.projects().find("shop"))).conversations
    assert not listed(walled(store, None)).conversations
    assert 'no project "blog"' in mem("told", "--project", "blog", ok=1).stderr
