import io
import json
import subprocess
import sys

import pytest
from support.history import learn, working_day

import hardwon
from hardwon.interfaces.cli import COMMANDS
from hardwon.interfaces.cli.terminal import paint


def test_help_opens_with_the_everyday_commands(mem):
    shown = mem("--help").stdout
    assert [shown.index(panel) for panel in COMMANDS] == sorted(shown.index(panel) for panel in COMMANDS)
    assert all(f" {name} " in shown.split("Set up")[0] for name in ("ingest", "query", "context", "brief", "remember"))
    assert "No such command" in mem("qurey", ok=2).stderr
    assert mem("--version").stdout.startswith("hardwon 0.")


def test_the_demo_answers_and_leaves_no_store(mem, home):
    shown = mem("demo").stdout
    assert all(part in shown for part in ("SKIP LOCKED", "apt-get install -y libpq5", "use uv", "Nothing known"))
    assert not home.exists()


def test_a_bad_line_of_a_batch_keeps_the_replies_in_step(store, mem, tmp_path):
    learn(store, tmp_path, working_day())
    requests = [
        '{"text": "Redis"}',
        "nonsense",
        '{"text": "x", "project": "nope"}',
        json.dumps({"text": "yaml \ud83d"}),
    ]
    replies = mem.lines("query", "--batch", stdin="\n".join(requests), ok=1)
    assert ["error" in reply for reply in replies] == [False, True, True, False]


@pytest.mark.parametrize(("terminal", "expected"), [(True, "\x1b[1mab\x1b[0m"), (False, "ab")])
def test_colour_only_on_a_terminal_and_never_from_stored_text(monkeypatch, terminal, expected):
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stdout", type("Screen", (io.StringIO,), {"isatty": lambda _: terminal})())
    assert paint("a\x1b[2J\x07b", "bold") == expected


def test_a_home_that_is_a_file_is_named(mem, home):
    home.write_text("x")
    assert "MEM_HOME must name a folder" in mem("stats", ok=1).stderr


def test_every_public_name_resolves_and_importing_the_package_loads_nothing():
    assert all(getattr(hardwon, name).__name__ == name for name in hardwon.__all__)
    code = "import sys, hardwon; print([name for name in sys.modules if name.startswith(('hardwon.', 'numpy'))])"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.strip() == "[]"
