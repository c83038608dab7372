import subprocess
import sys

import pytest

from hardwon.agents.transcripts.folders import agent_folders, find_transcripts


def test_the_agents_folders_are_found_and_can_be_moved(tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    for variable in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "PI_CODING_AGENT_DIR", "PI_CODING_AGENT_SESSION_DIR"):
        monkeypatch.delenv(variable, raising=False)
    claude, codex, pi, moved = (
        tmp_path / name for name in (".claude/projects", ".codex/sessions", ".pi/agent/sessions", "c/projects")
    )
    for folder in (claude, codex, pi, moved):
        folder.mkdir(parents=True)
    assert agent_folders() == [claude, codex, pi]
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", "~/c")
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "absent"))
    assert agent_folders() == [moved, pi]


def test_only_files_that_may_be_transcripts_are_found(tmp_path):
    wanted = ["a.jsonl", "b.jsonl.zst", "s/subagents/agent-1.jsonl"]
    for name in [*wanted, "a.jsonl.zst", "._a.jsonl", "history.jsonl", "memory/m.jsonl", "s/agent-1.meta.json"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    assert list(find_transcripts([tmp_path / "s", tmp_path, tmp_path / "a.jsonl"])) == [
        tmp_path / name for name in wanted
    ]


def test_a_named_file_is_always_given_as_an_absolute_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert list(find_transcripts([type(tmp_path)("missing.txt")])) == [tmp_path / "missing.txt"]


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege")
def test_linked_folders_are_followed_once(tmp_path):
    for name in ("in", "elsewhere"):
        (tmp_path / name).mkdir()
    (tmp_path / "elsewhere/a.jsonl").touch()
    (tmp_path / "in/link").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "elsewhere/back").symlink_to(tmp_path / "in")
    assert list(find_transcripts([tmp_path / "in"])) == [tmp_path / "in/link/a.jsonl"]


def test_finding_files_loads_no_reader():
    code = "import sys, hardwon.agents.transcripts.folders; sys.exit('msgspec' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
