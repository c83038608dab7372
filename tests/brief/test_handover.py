import pytest
from support.history import DECISION, RULE, learn, said
from support.transcripts import ClaudeCode

from hardwon.brief.handover import handover
from hardwon.errors import NotFound
from hardwon.text.plain import count_tokens

GOAL = "Make the nightly import finish within ten minutes."


def sections(text):
    return {part.partition("\n")[0]: part for part in text.split("\n## ")[1:]}


def test_a_handover_holds_what_the_next_agent_needs(store, mem, tmp_path):
    talk = ClaudeCode().user(GOAL).shell("cat importer.py", "x").shell("make lint", "bad", 1).user(DECISION)
    talk.agent("I raised the batch size. That did not help, the time goes into the index.")
    talk.edit("/home/dev/shop/importer.py", "a", "b").shell("cd /home/dev/shop && make lint", "fine")
    talk.shell("pytest -q | tail -3", "FAILED tests/test_import.py::test_rows - KeyError: 'sku'\n1 failed in 0.2s")
    learn(store, tmp_path, said("older", RULE, month=1), talk.agent("The index is still rebuilt twice."))
    text = mem("recent", "--handover", "--project", "shop").stdout
    told = sections(text)
    assert GOAL in told["Goal"] and "drop Redis" in told["Decisions"] and "- importer.py" in told["Files changed"]
    assert "`make lint` passed" in told["Commands"] and "`pytest -q` failed" in told["Commands"]
    assert "batch size" in told["Dead ends"] and "rebuilt twice" in told["Still open"]
    assert "cat importer" not in text and RULE not in text
    assert RULE in handover(store, project="shop", until="2026-01-31").text


@pytest.mark.parametrize("words", ["then check the long import again ", "然后再检查一次导入任务的结果"])
def test_it_fits_in_1000_tokens_and_keeps_every_section(store, tmp_path, words):
    talk = ClaudeCode()
    for n in range(30):
        talk.user(f"Step {n}: {words * 40}").edit(f"/home/dev/shop/src/part_{n}.py", "a", "b")
        talk.shell(f"make part{n}", "error: no rule", 2).agent(f"Try {n} did not work. {words * 40}")
    learn(store, tmp_path, talk.user("And the export?"))
    text = handover(store, project="shop").text
    assert count_tokens(text) <= 1000 and "Not answered: And the export?" in text
    assert {"Goal", "Files changed", "Commands", "Dead ends"} <= set(sections(text))


def test_without_a_conversation_it_says_so(store, tmp_path):
    learn(store, tmp_path, said("only", RULE))
    with pytest.raises(NotFound, match="No conversation"):
        handover(store, project="shop", since="2027-01-01")
