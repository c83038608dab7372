"""What each agent's hook input means, which files it reads by itself, and the plug-in's files."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from support.hooks import RULE, fixed
from support.other_transcripts import OpenCode
from support.transcripts import ClaudeCode

from hardwon.agents.own_output import erases, is_own, is_own_tool
from hardwon.agents.registry import AGENTS
from hardwon.agents.wiring.edits import settings_of
from hardwon.agents.wiring.launcher import Launcher
from hardwon.hook import state
from hardwon.hook.answers import answer
from hardwon.ingest.run import ingest
from hardwon.text.plain import mark

MAKE, PATCH = {"command": "make"}, "*** Begin Patch\n*** Update File: a.py\n*** Add File: b.py\n*** End Patch"
FAILED = {"kind": "command", "command": "make", "output": "bad", "exit_code": 2}
PLUGIN = Path(__file__).parents[2] / "plugin"


def event(name, **fields):
    return {"hook_event_name": name, "session_id": "one", "cwd": "/shop", **fields}


def copilot(**fields):
    return {"sessionId": "one", "cwd": "/shop", **fields}


def after(tool, given, response=None, name="PostToolUse"):
    return event(name, tool_name=tool, tool_input=given, tool_response=response)


@pytest.mark.skipif(sys.platform == "win32", reason="the paths are POSIX")
@pytest.mark.parametrize(
    ("agent", "payload", "expected"),
    [
        ("claude-code", event("SubagentStart", agent_id="a"), {"kind": "start", "session": "one", "subagent": "a"}),
        ("claude-code", after("Read", {"file_path": "a.py"}), {"paths": ("/shop/a.py",), "edited": False}),
        ("claude-code", event("Stop", transcript_path="/t.jsonl"), {"transcripts": ("/t.jsonl", "/t/subagents")}),
        ("claude-code", event("UserPromptSubmit", prompt="<task-notification>Agent finished"), None),
        ("claude-code", event("PostToolUseFailure", tool_name="Bash", is_interrupt=True), None),
        ("codex", after("Bash", MAKE, "bad"), FAILED | {"exit_code": None}),
        ("codex", after("apply_patch", {"command": PATCH}), {"paths": ("/shop/a.py", "/shop/b.py"), "edited": True}),
        ("codex", event("SubagentStop", transcript_path="/p", agent_transcript_path="/c"), {"transcripts": ("/c",)}),
        ("gemini", after("run_shell_command", MAKE, {"llmContent": "Output: bad\nExit Code: 2"}, "AfterTool"), FAILED),
        (
            "gemini",
            event("BeforeAgent", prompt="<hook_context>x</hook_context>\nGo."),
            {"prompt": "Go.", "starts": True},
        ),
        ("gemini", event("PreCompress", trigger="auto"), None),
        ("opencode", after("Bash", MAKE, {"output": "bad", "exit_code": 2}), FAILED),
        ("opencode", event("PreCompact"), {"kind": "compaction"}),
        ("copilot", copilot(prompt=f"{mark('x')}\nGo.", agentId="a"), {"prompt": "Go.", "starts": False}),
        ("copilot", copilot(trigger="auto"), {"kind": "compaction"}),
        (
            "copilot",
            copilot(
                toolName="bash",
                toolArgs=json.dumps(MAKE),
                toolResult={"textResultForLlm": "bad\n<exited with exit code 2>"},
            ),
            FAILED,
        ),
    ],
)
def test_what_an_input_means(agent, payload, expected):
    moment = AGENTS[agent].hooks.understand(payload)
    assert (moment and {name: getattr(moment, name) for name in expected}) == expected


@pytest.mark.parametrize("agent", AGENTS.values(), ids=AGENTS)
def test_other_json_is_no_hook_input(agent):
    with pytest.raises(ValueError, match="no hook event"):
        agent.hooks.understand({"level": "info"})


def test_output_that_claude_code_saved_in_a_file_is_read_from_its_end(tmp_path):
    (output := tmp_path / "b1.output").write_text("row\n" * 100_000 + "bad", encoding="utf-8")
    understand = AGENTS["claude-code"].hooks.understand
    assert understand(after("Bash", MAKE, {"stdout": "row", "persistedOutputPath": str(output)})).output.endswith("bad")
    record = ClaudeCode().call("call", "Bash", MAKE).records[0]
    (transcript := tmp_path / "t.jsonl").write_text(json.dumps(record, separators=(",", ":")), encoding="utf-8")
    prompt = f"""<task-notification><tool-use-id>call</tool-use-id><output-file>{output}</output-file>
        <summary>Background command "Build" failed with exit code 2</summary></task-notification>"""
    moment = understand(event("UserPromptSubmit", prompt=prompt, transcript_path=str(transcript)))
    assert (moment.kind, moment.command, moment.exit_code, moment.output[-7:]) == ("command", "make", 2, "row\nbad")


def test_output_that_copilot_saved_in_a_file_is_read_from_its_end(tmp_path):
    (output := tmp_path / "output.txt").write_text("row\nbad", encoding="utf-8")
    text = f"Output too large to read at once (1 MB). Saved to: {output}\nrow\n<shellId: 0 completed with exit code 2>"
    moment = AGENTS["copilot"].hooks.understand(copilot(toolName="bash", toolResult={"textResultForLlm": text}))
    assert (moment.output, moment.exit_code) == ("row\nbad", 2)


def test_a_brief_that_comes_with_a_prompt_outlives_trouble_with_that_prompt(store, home, tmp_path, monkeypatch):
    ingest(store, [fixed(tmp_path).write(tmp_path / "in")], embed=False)
    monkeypatch.setattr("hardwon.hook.prompts.on_prompt", lambda *_: 1 / 0)
    moment = AGENTS["gemini"].hooks.understand(event("BeforeAgent", prompt="Mend the export.", cwd=str(tmp_path)))
    assert RULE in answer(str(home), AGENTS["gemini"], moment)
    assert "ZeroDivisionError" in state.errors(str(home))[0][2]


def test_when_opencode_stops_only_that_session_is_ingested():
    OpenCode("other").user("Hi.").write(data := Path.home() / ".local/share/opencode")
    path = OpenCode().user("Hi.").write(data)
    assert AGENTS["opencode"].hooks.understand(event("Stop", session_id="ses_talk")).transcripts == (str(path),)


@pytest.mark.parametrize(
    ("agent", "read"),
    [
        ("claude-code", {"CLAUDE.md", "MEMORY.md"}),
        ("codex", {"AGENTS.md"}),
        ("pi", {"AGENTS.md"}),
        ("gemini", {"GEMINI.md"}),
        ("opencode", {"AGENTS.md"}),
        ("copilot", {"AGENTS.md", "CLAUDE.md", "GEMINI.md"}),
    ],
)
def test_each_agent_has_its_own_instruction_files(agent, read, tmp_path):
    notes = Path.home() / ".claude/projects" / "".join(c if c.isalnum() else "-" for c in str(tmp_path)) / "memory"
    for folder in (tmp_path / ".git", tmp_path / "src", notes):
        folder.mkdir(parents=True)
    for path in (notes / "MEMORY.md", *(tmp_path / name for name in ("AGENTS.md", "CLAUDE.md", "GEMINI.md"))):
        path.touch()
    paths = map(Path, AGENTS[agent].files.instruction_files(str(tmp_path / "src")))
    assert {path.name for path in paths if path.exists()} == read


def test_claude_code_reads_what_its_instructions_import_and_its_general_rules(tmp_path):
    files = {"CLAUDE.md": "See @AGENTS.md.", ".claude/rules/all.md": "", ".claude/rules/api.md": "---\npaths: api/*"}
    (tmp_path / ".claude/rules").mkdir(parents=True)
    for name, text in files.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    names = {Path(path).name for path in AGENTS["claude-code"].files.instruction_files(str(tmp_path))}
    assert {"AGENTS.md", "all.md"} < names and "api.md" not in names


def test_what_hooks_use_of_an_agent_imports_no_library():
    code = "from hardwon.agents.registry import AGENTS; [(a.hooks, a.files) for a in AGENTS.values()]"
    code += "; import sys; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "hardwon.agents.copilot.hooks" in loaded
    assert not loaded & {"msgspec", "typing", "pathlib", "dataclasses", "sqlite3"}


def test_our_own_commands_and_tools_are_recognised_and_their_mention_is_not():
    assert all(map(is_own, ["make 2>&1 | uv run mem context", "python -m hardwon told", "X=1 /opt/mem brief"]))
    assert not any(map(is_own, ["grep 'mem query' docs", "memcached show", "cd hardwon && make"]))
    assert erases("ls; mem forget 3f") and not erases("mem query forget")
    assert is_own_tool("mcp__plugin_hardwon_hardwon__search") and not is_own_tool("mcp__docs__hardwon_notes")


@pytest.mark.parametrize(("agent", "manifest"), [("claude-code", ".claude-plugin"), ("codex", ".codex-plugin")])
def test_the_plugin_has_the_hooks_that_install_writes(agent, manifest):
    hooks = json.loads((PLUGIN / manifest / "plugin.json").read_text(encoding="utf-8"))["hooks"]
    shipped = (PLUGIN / hooks).read_text(encoding="utf-8").replace(" || exit 0", "")
    assert json.loads(shipped) == json.loads(settings_of(AGENTS[agent]).parts()[0].edit("", Launcher(("mem",))))
