import io
import json
import subprocess
import sys

import pytest
import typer.main
from support.history import RULE, learn, said, working_day

import hardwon
from hardwon.interfaces.cli import COMMANDS, EVERYDAY, application
from hardwon.interfaces.cli.terminal import paint


def test_the_first_screen_has_the_everyday_commands_and_says_where_the_rest_are(mem):
    first, everything = mem("--help").stdout, mem("help").stdout
    names = [item.split(":")[1] for items in COMMANDS.values() for item in items.split()]
    assert [name for name in names if f"│ {name} " not in everything] == []
    assert {name for name in names if f"│ {name} " in first} == set(EVERYDAY)
    assert "mem help" in first
    assert "No such command" in mem("qurey", ok=2).stderr
    assert mem("--version").stdout.startswith("hardwon 0.")


def test_the_demo_answers_and_leaves_no_store(mem, home):
    shown = mem("demo").stdout
    assert all(part in shown for part in ("SKIP LOCKED", "apt-get install -y libpq5", "use uv", "Nothing known"))
    brief, note = shown.split("# A failure")[0].split("\nYou: ")
    assert "## Traps\n- `make migrate` fails here" in brief
    assert "only runs on signed tags" in note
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


def test_alone_it_says_where_things_stand_and_what_to_do_next(mem, home, tmp_path, monkeypatch):
    assert "`mem install` connects" in mem().stdout
    assert not home.exists()
    mem("install", "claude-code")
    assert "`mem ingest`" in mem().stdout
    (tmp_path / ".git").mkdir()
    monkeypatch.chdir(tmp_path)
    mem("ingest", said("rule", RULE, cwd=tmp_path).write(tmp_path / "in"), "-p", "shop", "--no-embed")
    found = mem.json("status")
    assert (found["project"], found["brief_lines"], found["agents"]) == ("shop", 1, ["claude-code"])
    mem("pause")
    assert "`mem resume`" in mem().stdout


def test_every_command_that_prints_a_result_has_json():
    def leaves(words, command):
        children = getattr(command, "commands", {})
        found = [leaf for name, child in children.items() for leaf in leaves([*words, name], child)]
        return found if children else [(" ".join(words), command)]

    commands = leaves([], typer.main.get_group(application()))
    without = {name for name, command in commands if not any("--json" in each.opts for each in command.params)}
    # `export` and `hook` print nothing else, and the others are conversations or servers.
    assert without - {"review"} == {"demo", "help", "export", "hook", "mcp", "serve", "train verl"}
