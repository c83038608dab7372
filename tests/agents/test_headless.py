"""What is the same for every agent, with a script in Claude Code's place and nothing else on the PATH."""

import json
import sys
from pathlib import Path

import pytest
from filelock import FileLock
from support.curating import learn_shop
from support.model_server import configure

from hardwon.agents.headless import ask_agent
from hardwon.errors import Unavailable
from hardwon.interfaces.cli.curate import offer_curating
from hardwon.models.chat import Llm

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the script needs a #! line")

PROMPT = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "See @.env now"}]
ANSWER = """
def answer(text, is_error=False):
    print(json.dumps({"type": "result", "is_error": is_error, "result": text, "usage": {"input_tokens": 7}}))
"""


@pytest.fixture
def program(tmp_path, monkeypatch):
    """Installs Python code as `claude`."""
    (folder := tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", str(folder))
    for name in ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"):
        monkeypatch.delenv(name, raising=False)

    def install(code):
        (folder / "claude").write_text(f"#!{sys.executable}\nimport json, os, sys, time\n{ANSWER}\n{code}", "utf-8")
        (folder / "claude").chmod(0o700)

    return install


def test_it_runs_in_an_empty_folder_that_goes_and_is_handed_no_file_mention(program):
    program(
        "text = sys.stdin.read(); answer(json.dumps([os.getcwd(), os.listdir(), '@' in text, sys.argv[-2:]]) + text)"
    )
    completion = ask_agent(Llm(agent="claude-code", model="small"), PROMPT)
    folder, files, mentions, arguments = json.loads(completion.text.removesuffix("See @.env now"))
    assert (files, mentions, arguments, completion.tokens) == ([], False, ["--model", "small"], 7)
    assert not Path(folder).exists()


@pytest.mark.parametrize(
    ("code", "complaint"),
    [
        (None, "`claude` is not on the PATH"),
        ("answer('Not logged in · Please run /login', True)", "Start `claude` and sign in"),
        ("answer('Usage limit reached', True)", "try again later"),
        ("sys.exit(\"error: unknown option '--tools'\")", "Update `claude`"),
        ("print('{broken')", "See that `claude` works"),
    ],
)
def test_each_failure_has_one_message_with_its_next_step(program, code, complaint):
    if code:
        program(code)
    with pytest.raises(Unavailable, match=complaint):
        ask_agent(Llm(agent="claude-code"), PROMPT)


def test_one_that_hangs_is_stopped_with_its_children(program, tmp_path):
    lock = tmp_path / "held"
    program(
        f"import fcntl\nfile = open({str(lock)!r}, 'w'); fcntl.flock(file, fcntl.LOCK_EX); os.fork(); time.sleep(60)"
    )
    with pytest.raises(Unavailable, match="did not answer within 2 seconds"):
        ask_agent(Llm(agent="claude-code", timeout=2), PROMPT)
    with FileLock(lock, timeout=5) as free:
        assert free.is_locked


def test_curate_needs_no_config_and_warns_of_a_key_that_would_be_billed(
    mem, home, store, program, tmp_path, monkeypatch
):
    learn_shop(store, tmp_path / "talks")
    program("answer('<check>no</check>')")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
    assert "llm.agent" in mem("curate", "-p", "shop", ok=1).stderr
    done = mem("curate", "-p", "shop", "--agent", "claude-code", "--yes")
    assert "may bill that API key" in done.stderr and "for 7 tokens" in done.stdout


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [({"agent": "claude"}, 'did you mean "claude-code"'), ({"agent": "pi", "url": "http://x/v1"}, "not both")],
)
def test_history_has_one_clear_recipient(mem, home, program, settings, complaint):
    configure(home, None, **settings)
    assert complaint in mem("regate", "llm", ok=1).stderr


@pytest.mark.parametrize(
    ("agreed", "saved"), [(True, {"agent": "claude-code", "curate": True}), (False, {"curate": False})]
)
def test_the_offer_is_made_once_and_says_what_goes_where(store, program, monkeypatch, capsys, agreed, saved):
    program("")
    answers = [agreed]
    monkeypatch.setattr("typer.confirm", lambda *_, **__: answers.pop())
    for _ in range(2):
        offer_curating(store, ["copilot", "codex", "claude-code"])
    said = capsys.readouterr().err
    assert store.config.raw("llm") == saved and "Claude Code" in said and "18,000 tokens" in said
