"""The person is in charge: drop, review, export, and rules for everywhere."""

import os
import subprocess
import sys

import pytest
from support.history import RULE, learn, said

from hardwon import Memory
from hardwon.gate.events import CORRECTION, DROP, DropData, NoteData
from hardwon.gate.weights import load_weights
from hardwon.log.streams import Stream
from hardwon.types.events import new_id, now

OTHER = "Always store prices as integer cents."
FINDING = "The upload hangs because `httpx` doesn't close the stream when the server rejects the request."


@pytest.fixture(autouse=True)
def history(store, tmp_path):
    learn(store, tmp_path, said("one", RULE, month=2), said("two", OTHER, month=1).agent(FINDING))


def lines(mem, project="shop"):
    return {point["text"]: point["id"] for point in mem.json("brief", "-p", project)["points"]}


def on_a_terminal(*arguments, keys=()):
    """Types each of `keys` once its prompt has appeared."""
    pty = pytest.importorskip("pty")
    ours, theirs = pty.openpty()
    command, shown = [sys.executable, "-m", "hardwon", *arguments], b""
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, env=os.environ | {"NO_COLOR": "1"}) as process:
        for prompt, key in keys:
            while prompt.encode() not in shown:
                shown += os.read(ours, 4096)
            while len(key) == 1 and pty.tcgetattr(theirs)[3] & pty.tty.ICANON:  # until it listens for one key
                assert process.poll() is None
            os.write(ours, key.encode())
    os.close(theirs)
    return (shown + os.read(ours, 1 << 16)).decode()


def test_a_dropped_line_leaves_the_brief_but_not_search_and_comes_back(mem):
    rule = lines(mem)[RULE]
    mem("drop", rule[:8])
    assert list(lines(mem)) == [OTHER]
    assert rule[:8] in mem("review", "-p", "shop", "--dropped").stdout
    assert "directly to main" in mem("query", "pull request main", "-p", "shop").stdout
    mem("drop", rule, "--undo")
    assert RULE in lines(mem)
    assert mem.json("verify")["ok"]


def test_a_terminal_shows_each_lines_id_and_date_and_a_pipe_does_not(mem):
    rule = lines(mem)[RULE]
    assert f"- {RULE}  {rule[:8]} 2026-02-01" in on_a_terminal("brief", "-p", "shop")
    assert rule[:8] not in mem("brief", "-p", "shop").stdout


def test_review_takes_one_key_for_each_line_and_the_verdicts_train_the_gate(mem, home, tmp_path):
    (home / "config.yaml").write_text("embedder: {type: none}\n")
    assert "needs a terminal" in mem("review", "-p", "shop", ok=1).stderr
    keys = [("1/3", "d"), ("2/3", "e"), ("In your words", "Money is in cents.\n"), ("3/3", "k")]
    assert "1 dropped, 1 edited, 1 kept" in on_a_terminal("review", "-p", "shop", keys=keys)
    assert set(lines(mem)) == {"Money is in cents.", FINDING}
    assert mem.json("review", "-p", "shop")["lines"] == []
    assert mem.json("train", "gate", tmp_path / "w.json")["train"] == 3
    assert load_weights(tmp_path / "w.json").features["person: forbids"] < load_weights().features["person: forbids"]


def test_a_rule_for_everywhere_reaches_old_and_new_projects_until_it_is_dropped(mem, store, tmp_path):
    rule = mem.json("remember", "Answer in German.", "--everywhere")
    learn(store, tmp_path, said("blog", "Hello."), project="blog")
    assert "Answer in German." in lines(mem)
    assert list(lines(mem, "blog")) == ["Answer in German."]
    assert mem.json("verify")["ok"]
    mem("drop", rule["id"])
    assert lines(mem, "blog") == {}
    assert "Leave one" in mem("remember", "x", "--everywhere", "-p", "shop", ok=1).stderr


def test_a_colleague_neither_replaces_nor_drops_ones_own_rule(mem, store):
    ids, (project,) = lines(mem), store.records.projects()
    drafts = [
        CORRECTION.draft(new_id(), NoteData("conventions", "Push straight to main."), ids[RULE], time=now()),
        DROP.draft(new_id(), DropData(True), ids[OTHER], time=now()),
    ]
    with store.writing():
        store.log.append(Stream("a" * 24, project.key, "memory"), drafts, "ana")
    assert set(lines(mem)) == {RULE, OTHER, "Push straight to main. — ana"}


@pytest.mark.parametrize("own", [b"", b"# Shop\n", b"\xef\xbb\xbf# Caf\xc3\xa9\r\n\r\nBe nice."])
def test_an_export_keeps_its_block_current_and_the_rest_as_it_was(mem, tmp_path, own):
    (file := tmp_path / "AGENTS.md").write_bytes(own)
    mem("remember", "Answer in German.", "--everywhere")
    mem("brief", "-p", "shop", "--export", file)
    assert "up to date" in mem("brief", "-p", "shop", "--export", file).stdout
    file.write_bytes(file.read_bytes() + b"The end.")
    mem("drop", lines(mem)[RULE])
    mem("brief", "-p", "shop", "--export", file)
    content = file.read_bytes()
    assert (content[: len(own)], content[-8:], content.count(OTHER.encode())) == (own, b"The end.", 1)
    assert [text.encode() in content for text in (RULE, "German")] == [False, False]
    assert b"\r" not in own or content.count(b"\n") == content.count(b"\r\n")


@pytest.mark.parametrize(
    ("content", "cause"), [("# Shop".encode("utf-16"), "not in UTF-8"), (b"<!-- <hardwon-memory> -->\nMine.", "Mend")]
)
def test_an_export_leaves_a_file_that_it_cannot_safely_change(mem, tmp_path, content, cause):
    (file := tmp_path / "CLAUDE.md").write_bytes(content)
    assert cause in mem("brief", "-p", "shop", "--export", file, ok=1).stderr
    assert file.read_bytes() == content


def test_the_python_api_gives_the_same_verdicts(home, tmp_path):
    with Memory(home) as memory:
        waiting = memory.review("shop")
        memory.drop(waiting.lines[0].id)
        memory.correct(waiting.lines[1].id, "Money is in cents.")
        memory.pin(waiting.candidates[0].id)
        memory.remember("Answer in German.", everywhere=True)
        assert {point.text for point in memory.brief("shop").points} == {
            "Money is in cents.",
            FINDING,
            "Answer in German.",
        }
        assert memory.export_brief(tmp_path / "AGENTS.md", "shop").lines == 2
