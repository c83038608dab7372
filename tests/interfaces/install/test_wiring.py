import json
import os
import subprocess
import sys
import tomllib
from importlib import resources

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hardwon.agents.registry import AGENTS
from hardwon.agents.wiring.edits import READ_ONLY_TOOLS
from hardwon.agents.wiring.json_text import rewrite
from hardwon.agents.wiring.launcher import Launcher, is_our_hook, shell_line, this_launcher
from hardwon.home import default_home
from hardwon.interfaces.install.wiring import apply, choose, plan

HERE = Launcher(("/opt/my tools/mem",), "/data/it's here")
MOVED = Launcher(("/usr/local/bin/mem",))
THEIRS = {
    ".claude/settings.json": (
        '{\n\t"permissions": {"allow": ["Bash(ls)", "Read"]},\n\t"note": "caf\\u00e9",\n\t"hooks": {\n'
        '\t\t"Stop": [{"hooks": [{"type": "command", "command": "claude-mem hook claude-code"}]}]\n\t}\n}'
    ),
    ".claude.json": '{"numStartups": 1.50, "mcpServers": {"docs": {"command": "docs"}}}\n',
    ".codex/config.toml": 'model = "x"  # why\r\n\r\n[mcp_servers.docs]\r\ncommand = "docs"\r\n\r\n# the end\r\n',
    ".gemini/settings.json": '// mine\n{\n  /* why */ "ui": {"url": "http://x"},\n  "hooks": {"X": []} // soon\n}\n',
    ".copilot/mcp-config.json": '{"mcpServers": {"docs": {"command": "docs"}}}',
}


@pytest.fixture
def user(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "PI_CODING_AGENT_DIR", "GEMINI_CLI_HOME", "COPILOT_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PATH", "")
    return tmp_path


def write(user, files):
    for name, text in files.items():
        (user / name).parent.mkdir(parents=True, exist_ok=True)
        (user / name).write_bytes(text.encode())


def read(user):
    return {path.relative_to(user).as_posix(): path.read_bytes().decode() for path in user.rglob("*") if path.is_file()}


def wire(launcher, *names):
    return [apply(change) for agent in choose(names or list(AGENTS)) for change in plan(agent, launcher)]


def test_install_adds_hooks_and_servers_beside_the_users_own(user):
    write(user, THEIRS)
    assert not any(change.problem for change in wire(HERE))
    files = read(user)
    hooks = json.loads(files[".claude/settings.json"])["hooks"]
    assert {"SessionStart", "UserPromptSubmit", "PostToolUseFailure"} < set(hooks)
    assert json.loads(files[".claude/settings.json"])["permissions"]["allow"][1:3] == ["Read", "mcp__hardwon__search"]
    assert [is_our_hook(group["hooks"][0]["command"]) for group in hooks["Stop"]] == [False, True]
    assert json.loads(files[".codex/hooks.json"])["hooks"]["PostToolUse"][0]["matcher"] == "Bash|apply_patch"
    server = {"command": "/opt/my tools/mem", "args": ["mcp"], "env": {"MEM_HOME": "/data/it's here"}}
    assert json.loads(files[".claude.json"])["mcpServers"] == {
        "docs": {"command": "docs"},
        "hardwon": {"type": "stdio", **server},
    }
    assert tomllib.loads(files[".codex/config.toml"])["mcp_servers"]["hardwon"] == server
    assert files[".codex/config.toml"].startswith(THEIRS[".codex/config.toml"])


@pytest.mark.parametrize(
    "files",
    [
        THEIRS,
        {},
        {
            ".gemini/settings.json": "{\n// none\n}",
            ".codex/config.toml": 'model = "x"',
            ".claude.json": '\ufeff{"a": 1}',
        },
    ],
)
def test_a_second_install_changes_nothing_and_uninstall_restores_every_byte(user, files):
    write(user, files)
    wire(HERE)
    assert not any(change.needed for change in wire(HERE))
    wire(None)
    assert read(user) == files


def test_installing_from_another_place_replaces_the_old_entries_and_keeps_additions(user):
    wire(HERE)
    config = user / ".codex/config.toml"
    config.write_text(config.read_text().replace("args =", "tool_timeout_sec = 5  # slow disk\nargs ="))
    wire(MOVED)
    assert not any("my tools" in text or "it's" in text for text in read(user).values())
    assert len(json.loads(read(user)[".claude/settings.json"])["hooks"]["Stop"]) == 1
    assert "tool_timeout_sec = 5  # slow disk" in config.read_text()


@pytest.mark.parametrize(
    "config",
    [
        'mcp_servers = { docs = { command = "docs" } }\n',
        'mcp_servers.docs.command = "docs"\n',
        '[mcp_servers.hardwon]\ncommand="old"\n\n# about docs\n[mcp_servers.docs]\ncommand = "docs"\n',
    ],
)
def test_other_spellings_of_codex_servers_are_understood(user, config):
    write(user, {".codex/config.toml": config})
    for launcher, servers in ((HERE, {"docs", "hardwon"}), (None, {"docs"})):
        wire(launcher, "codex")
        text = read(user)[".codex/config.toml"]
        assert set(tomllib.loads(text)["mcp_servers"]) == servers
        assert ("# about docs" in text) == ("# about docs" in config)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".claude/settings.json", '{"hooks": {,}'),
        (".claude/settings.json", '{"hooks": {"Stop": 3}}'),
        (".claude/settings.json", '{"permissions": {"allow": "all"}}'),
        (".claude/settings.json", "{} // Claude Code takes no comments"),
        (".gemini/settings.json", '{"mcpServers": 1}'),
        (".copilot/hooks/hardwon.json", '{"hooks": {"agentStop": [{"bash": "say done"}]}}'),
        (".claude.json", "[]"),
        (".codex/config.toml", "model = "),
        (".codex/config.toml", "mcp_servers = 1"),
        (".pi/agent/extensions/hardwon.ts", "// my own"),
    ],
)
def test_a_file_that_is_not_understood_is_left_alone_and_the_others_are_done(user, name, text):
    write(user, {name: text})
    changes = wire(HERE)
    assert [change.path for change in changes if change.problem] == [user / name]
    assert read(user)[name] == text
    assert len(read(user)) == 10


@pytest.mark.skipif(sys.platform == "win32", reason="links and modes are POSIX")
def test_a_linked_file_stays_linked_and_private(user):
    write(user, {"dotfiles/claude.json": '{"key": 1}'})
    (user / "dotfiles/claude.json").chmod(0o640)
    (user / ".claude.json").symlink_to(user / "dotfiles/claude.json")
    wire(HERE, "claude-code")
    assert (user / ".claude.json").is_symlink()
    assert "hardwon" in read(user)["dotfiles/claude.json"]
    assert os.stat(user / ".claude.json").st_mode & 0o777 == 0o640


def test_a_moved_store_and_model_are_named_to_the_server(user, monkeypatch):
    monkeypatch.delenv("MEM_HOME")
    monkeypatch.setenv("XDG_DATA_HOME", str(user / "data"))
    monkeypatch.setenv("HF_HOME", str(user / "models"))
    wire(this_launcher(), "codex")
    env = tomllib.loads(read(user)[".codex/config.toml"])["mcp_servers"]["hardwon"]["env"]
    assert (env["MEM_HOME"], env["HF_HOME"]) == (default_home(), str(user / "models"))


def test_a_file_that_the_agent_changed_meanwhile_is_not_overwritten(user):
    change = plan(choose(["claude-code"])[0], HERE)[1]
    write(user, {".claude.json": '{"new": 1}'})
    assert "changed" in apply(change).problem
    assert read(user) == {".claude.json": '{"new": 1}'}


def test_without_names_only_the_users_agents_are_chosen(user, monkeypatch):
    (user / "elsewhere").mkdir()
    monkeypatch.setenv("CODEX_HOME", str(user / "elsewhere"))
    assert [agent.name for agent in choose([])] == ["codex"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs sh")
def test_a_shell_reads_the_command_as_it_was_meant():
    words = ["printf", "%s|", "a b", "it's $HOME `id`"]
    assert subprocess.check_output(["/bin/sh", "-c", shell_line(words)], text=True) == "a b|it's $HOME `id`|"


def test_a_windows_path_with_a_space_is_quoted_and_recognised():
    line = shell_line([r"C:\Users\Jo Doe\bin\mem.exe", "hook", "codex"], windows=True)
    assert line == '"C:/Users/Jo Doe/bin/mem.exe" hook codex'
    assert is_our_hook(line)


KEYS = st.sampled_from(["a", "b", '"', "é,"])
VALUES = st.recursive(
    st.none() | st.integers() | KEYS, lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner), max_leaves=8
)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(VALUES, VALUES, st.sampled_from([None, 0, 4, "\t"]))
def test_rewritten_json_holds_what_was_wanted(old, new, indent):
    assert json.loads(rewrite(json.dumps({"x": old}, indent=indent), {"x": new})) == {"x": new}


def test_the_tools_that_need_no_approval_are_those_that_only_read():
    greeting = resources.files("hardwon.interfaces.mcp").joinpath("greeting.json").read_text(encoding="utf-8")
    tools = json.loads(greeting)["lists"]["tools/list"]["tools"]
    assert {tool["name"] for tool in tools if tool["annotations"].get("readOnlyHint")} == set(READ_ONLY_TOOLS)
