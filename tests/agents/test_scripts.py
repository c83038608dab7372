"""Calls that are made from a script, end in the background, or go to an MCP server."""

import json

import pytest
from support.transcripts import ClaudeCode, Codex, Pi, ran, read_turns, said

from hardwon.text.plain import mark

ERASED = "L0 517baf79 shop: The target is Zebra."


def codex_script(script, printed, *items, paginated=True):
    talk = Codex().user("Go.").call("script", "exec", script)
    talk.records[0]["payload"]["history_mode"] = "paginated" if paginated else None
    for number, item in enumerate(items):
        talk.record("event_msg", type="item_completed", item=item | {"id": f"exec-{number}"})
    return talk.result("script", f"Script completed\nOutput:\n{printed}")


def pi_script(printed, *calls):
    listed = [call | {"id": f"script/{number}"} for number, call in enumerate(calls)]
    talk = Pi().user("Go.").call("script", "codemode", {"code": "..."})
    talk.result("script", f"Script completed\nWall time 1 seconds\nOutput:\n{printed}")
    talk.records[-1]["message"]["nestedCalls"] = {"calls": listed}
    return talk


def execution(command, output, **fields):
    return {"type": "CommandExecution", "command": command, "aggregated_output": output, "exit_code": 0, **fields}


def bash(command, status="ok", **fields):
    return {"name": "bash", "arguments": {"command": command}, "status": status, **fields}


@pytest.mark.parametrize(
    "talk",
    [
        codex_script("run(erase)", ERASED, execution("mem forget --match Zebra", ERASED)),
        codex_script("tools.exec_command({cmd: 'mem forget --match Zebra'})", ERASED, paginated=False),
        codex_script('const cmd = ["mem", "forget", "Zebra"].join(" ")', ERASED, paginated=False),
        pi_script(ERASED, bash("mem forget --match Zebra")),
        pi_script(ERASED, bash("mem forget --match Zebra"), bash("ls")),
    ],
)
def test_what_a_script_erased_is_in_no_turn(talk, tmp_path):
    turns = read_turns(talk.write(tmp_path))
    assert turns and "Zebra" not in repr(turns)


def test_each_command_of_a_pi_script_is_a_turn_with_its_own_output(tmp_path):
    printed = "\n".join(json.dumps({"output": text, "exit_code": code}) for text, code in (("all of it", 2), ("a", 0)))
    calls = (
        bash("make", "error", error="all o"),
        {"name": "write", "arguments": {"path": "a"}, "status": "ok"},
        bash("ls"),
    )
    expected = [("make", "failed", 2, "all of it"), ("", "ok", None, ""), ("ls", "ok", 0, "a")]
    assert ran(pi_script(printed, *calls).write(tmp_path)) == expected
    silent = pi_script(mark("Try this."), bash("make", "error", error="bad\n\nCommand exited with code 2")).write(
        tmp_path
    )
    assert (ran(silent), said(silent)[-1]) == ([("make", "failed", 2, "bad")], ("recalled", "Try this."))


def test_a_codex_scripts_command_keeps_its_folder_and_its_escalation(tmp_path):
    command = execution(["cmd.exe", "/c", "npm test"], "ok", cwd="file:///C:/my%20shop")
    (call,) = [t.call for t in read_turns(codex_script('"require_escalated"', "", command).write(tmp_path)) if t.call]
    assert (call.text, call.path, call.escalated) == ("npm test", "C:/my shop", True)


def test_a_failed_mcp_call_is_failed_and_our_own_is_recalled(tmp_path):
    call = {"type": "McpToolCall", "server": "tracker", "tool": "file", "arguments": {"team": "Pay"}}
    ours = {"server": "hardwon", "status": "completed", "result": {"content": [{"text": "Use tabs."}]}}
    talk = codex_script("...", "", call | {"status": "failed", "error": {"message": "No team."}}, call | ours)
    talk.call("direct", "mcp__tracker__file", {"team": "Pay"})
    talk.record("event_msg", type="mcp_tool_call_end", call_id="direct", result={"Ok": {"isError": True}})
    path = talk.result("direct", "Wall time: 1 seconds\nOutput:\nNo team.").write(tmp_path)
    failed = ('{"team": "Pay"}', "failed", None, "No team.")
    assert ran(path) == [failed, ('{"team": "Pay"}', "ok", None, ""), failed]
    assert said(path)[-1] == ("recalled", "Use tabs.")


def test_a_patch_names_the_file_that_it_moves_and_the_folder_it_ran_in(tmp_path):
    patch = "apply_patch <<E\n*** Begin Patch\n*** Update File: a\n*** Move to: b\n*** End Patch\nE"
    path = Codex().tool("exec_command", {"cmd": patch, "workdir": "/srv"}, "Exit code: 0\nOutput:\n").write(tmp_path)
    assert [turn.call.path for turn in read_turns(path)] == ["/srv/a", "/srv/b"]


@pytest.mark.parametrize(
    ("then", "output"),
    [
        (lambda talk: talk.read("/tmp/tasks/b1.output", "     1\tno rule"), "no rule"),
        (lambda talk: talk.shell("tail /tmp/tasks/b1.output", "no rule"), "no rule"),
        (lambda talk: talk.shell("ls"), ""),
    ],
)
def test_a_background_command_ends_with_its_notification_and_what_was_read_of_it(then, output, tmp_path):
    summary = '<summary>Background command "Build" failed with exit code 2</summary>'
    talk = ClaudeCode().shell("make", "Command running in background with ID: b1. Output is being written to: x")
    path = then(talk.user(f"<task-notification><task-id>b1</task-id>{summary}</task-notification>")).write(tmp_path)
    assert [call for call in ran(path) if call[0] == "make"] == [
        ("make", "unknown", None, ""),
        ("make", "failed", 2, output),
    ]
    assert [turn.call.background for turn in read_turns(path) if turn.call.text == "make"] == [False, True]
