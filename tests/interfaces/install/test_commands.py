"""`mem install`, `uninstall`, `doctor` and `signature`."""

import json
import subprocess
from pathlib import Path

import pytest
from support.hooks import RULE, fixed, missing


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
    assert not [path for path in user.rglob("*") if path.is_file()]


def test_the_installed_command_serves_the_brief_without_the_users_environment(user, mem, tmp_path):
    mem("ingest", fixed(tmp_path).write(tmp_path / "in"), "--no-embed")
    assert "trust" in mem("install").stdout
    assert statuses(mem)["codex"] == "warning"
    hooks = json.loads((user / ".codex/hooks.json").read_text(encoding="utf-8"))["hooks"]
    event = json.dumps({"hook_event_name": "SessionStart", "cwd": str(tmp_path)})
    command = hooks["SessionStart"][0]["hooks"][0]["command"]
    assert RULE in subprocess.check_output(command, shell=True, input=event, text=True, env={"HOME": str(user)})
    assert statuses(mem)["codex"] == "ok"
    assert "Nothing to change" in mem("install").stdout
    mem("uninstall")
    assert not (user / ".codex/hooks.json").exists()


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
    assert [statuses(mem, ok=1)[name] for name in ("claude-code", "codex")] == ["problem", "warning"]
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
