"""`mem install`, `uninstall`, `doctor` and `signature`."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from support.hooks import RULE, fixed, missing
from support.transcripts import Codex


@pytest.fixture
def user(monkeypatch):
    """One who has Claude Code and Codex."""
    monkeypatch.setenv("PATH", "")
    for name in (".claude", ".codex"):
        (Path.home() / name).mkdir()
    return Path.home()


def statuses(mem, ok=0):
    return {check["name"]: check["status"] for check in mem.json("doctor", ok=ok)["checks"]}


def test_a_dry_run_shows_the_new_lines_and_writes_nothing(user, mem):
    shown = mem("install", "--dry-run").stdout
    assert "+[mcp_servers.hardwon]" in shown
    assert '"mcp__hardwon__search"' in shown and "remember" not in shown
    assert not [path for path in user.rglob("*") if path.is_file()]


def test_the_installed_command_serves_the_brief_without_the_users_environment(user, mem, tmp_path):
    mem("ingest", fixed(tmp_path).write(tmp_path / "in"), "--no-embed")
    assert "trust" in mem("install").stdout
    assert statuses(mem)["codex"] == "ok"
    Codex().user("Hello.").write(user / ".codex/sessions")
    os.utime(user / ".codex/config.toml", (0, 0))
    assert statuses(mem)["codex"] == "warning"  # it was used, and ran no hook
    hooks = json.loads((user / ".codex/hooks.json").read_text(encoding="utf-8"))["hooks"]
    event = json.dumps({"hook_event_name": "SessionStart", "cwd": str(tmp_path)})
    command = hooks["SessionStart"][0]["hooks"][0]["command"]
    assert RULE in subprocess.check_output(command, shell=True, input=event, text=True, env={"HOME": str(user)})
    assert statuses(mem)["codex"] == "ok"
    assert "Nothing to change" in mem("install").stdout
    mem("uninstall")
    assert not (user / ".codex/hooks.json").exists()


@pytest.mark.parametrize("answer", ["y", "n"])
def test_on_a_terminal_the_first_ingest_is_offered(user, mem, home, tmp_path, monkeypatch, answer):
    home.mkdir()
    (home / "config.yaml").write_text("embedder: {type: none}\n", encoding="utf-8")
    fixed(tmp_path).write(user / ".claude/projects/shop")
    assert "Learn from them" not in mem("install").stderr
    monkeypatch.setattr("hardwon.interfaces.cli.agents._on_terminal", lambda: True)
    assert "Found 1 transcript" in mem("install", stdin=f"{answer}\n").stderr
    assert (RULE in mem("export", "--level", "T", ok=None).stdout) == (answer == "y")
    assert ("Learn from them" in mem("install", stdin="n\n").stderr) == (answer == "n")


def test_doctor_recognises_the_plugin_and_that_it_needs_mem(user, mem, monkeypatch):
    (user / ".claude/settings.json").write_text('{"enabledPlugins": {"hardwon@hardwon": true}}', encoding="utf-8")
    (user / ".codex/config.toml").write_text('[plugins."hardwon@hardwon"]\nenabled = false\n', encoding="utf-8")
    assert statuses(mem, ok=1)["claude-code"] == "problem"
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable))
    details = {check["name"]: check["detail"] for check in mem.json("doctor")["checks"]}
    assert (details["claude-code"], details["codex"]) == ("has the plug-in; not used since", "not wired")


def test_a_broken_settings_file_and_an_unknown_agent_are_named(user, mem):
    (user / ".codex/config.toml").write_text("model = ", encoding="utf-8")
    assert f"{user / '.codex/config.toml'} was left as it is" in mem("install", ok=1).stderr
    assert statuses(mem, ok=1)["codex"] == "problem"
    assert 'did you mean "codex"' in mem("install", "codx", ok=1).stderr


def test_doctor_sees_wiring_that_is_stale_or_turned_off(user, mem, monkeypatch):
    mem("install")
    settings = user / ".claude/settings.json"
    settings.write_text(
        settings.read_text(encoding="utf-8").replace("{", '{"disableAllHooks": true,', 1), encoding="utf-8"
    )
    assert [statuses(mem, ok=1)[name] for name in ("claude-code", "codex")] == ["problem", "ok"]
    monkeypatch.setenv("MEM_HOME", str(user / "another store"))
    assert statuses(mem, ok=1)["codex"] == "problem"


def test_doctor_sees_a_lagging_and_a_damaged_index_and_a_bad_config_and_mends_nothing(user, mem, home, tmp_path):
    assert statuses(mem)["store"] == "warning"
    assert not home.exists()
    mem("ingest", fixed(tmp_path).write(tmp_path / "in"), "--no-embed")
    assert statuses(mem)["index"] == "warning"
    mem("embed")
    assert [statuses(mem)[name] for name in ("store", "index", "model")] == ["ok"] * 3
    for path in home.glob("index/*/*.sqlite"):
        path.write_bytes(b"damaged" * 100)
    assert statuses(mem, ok=1)["index"] == statuses(mem, ok=1)["index"] == "problem"
    (home / "config.yaml").write_text("agents:\n  breif: false\n", encoding="utf-8")
    assert 'line 2: unknown setting "breif"' in mem("doctor", ok=1).stdout


def test_signature_reads_a_pipe_an_argument_and_a_batch(mem):
    signed = mem.json("signature", missing())
    assert signed["key_lines"] == ["ModuleNotFoundError: No module named 'toml'"]
    assert signed["signature"] in mem("signature", stdin=missing(line=9)).stdout
    requests = "".join(json.dumps({"text": missing(), "exit_code": code}) + "\n" for code in (0, None))
    replies = mem.lines("signature", "--batch", "--exit-code", 1, stdin=requests)
    assert [reply["signature"] for reply in replies] == [None, signed["signature"]]
