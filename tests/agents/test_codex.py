import json
from datetime import timedelta

import pytest
from support.transcripts import START, Codex, ran, read_turns, said

from hardwon.agents.transcripts.reader import open_transcript


def running(output, session=7):
    return f"Chunk ID: 1\nWall time: 1 seconds\nProcess running with session ID {session}\nOutput:\n{output}"


def ended(output, code):
    return f"Chunk ID: 2\nWall time: 0 seconds\nProcess exited with code {code}\nOutput:\n{output}"


def uuid7(minutes):
    digits = f"{int((START + timedelta(minutes=minutes)).timestamp() * 1000):012x}"
    return f"{digits[:8]}-{digits[8:]}-7000-8000-000000000000"


def test_injected_context_is_not_the_users(tmp_path):
    talk = Codex().hook("Be careful.").message("user", "# AGENTS.md instructions for /shop\n\nAlways obey.")
    talk.message("user", "<environment_context>\n<cwd>/shop</cwd>\n</environment_context>")
    talk.user("# Context from my IDE setup:\n\n## Open tabs:\n- a.py\n\n## My request for Codex:\nRename it.")
    talk.message("user", "<subagent_notification>{}</subagent_notification>").user("<my_tag> is unclosed")
    assert said(talk.write(tmp_path)) == [("user", "Rename it."), ("user", "<my_tag> is unclosed")]


@pytest.mark.parametrize(
    ("remote", "expected"),
    [
        ("https://me:pw@example.org/shop.git", "https://example.org/shop.git"),
        ("git@example.org:team/shop.git", "git@example.org:team/shop.git"),
    ],
)
def test_the_remote_holds_no_credentials(remote, expected, tmp_path):
    path = Codex(remote=remote).user("Hi.").write(tmp_path)
    assert open_transcript(path).transcript.place.remote == read_turns(path)[0].place.remote == expected


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        (json.dumps({"output": "bad", "metadata": {"exit_code": 2}}), ("failed", 2, "bad")),
        ("Exit code: 1\nWall time: 0 seconds\nOutput:\nbad", ("failed", 1, "bad")),
        (ended("Process exited with code 1", 0), ("ok", 0, "Process exited with code 1")),
        (ended("Total output lines: 900\n\ntop", 0), ("ok", 0, "top")),
        ("aborted by user after 3s", ("refused", None, "aborted by user after 3s")),
        ("something new", ("unknown", None, "something new")),
    ],
)
def test_a_commands_outcome(output, expected, tmp_path):
    talk = Codex().tool("shell", {"command": ["bash", "-lc", "make all"]}, output)
    assert ran(talk.write(tmp_path)) == [("make all", *expected)]


def test_a_slow_command_is_one_turn_at_the_line_where_it_ends(tmp_path):
    talk = Codex().tool("exec_command", {"cmd": "make"}, running("one\n")).agent("Waiting.")
    talk.tool("write_stdin", {"session_id": 7}, running("two\n")).tool(
        "write_stdin", {"session_id": 7}, ended("bad", 2)
    )
    path = talk.write(tmp_path)
    assert ran(path) == [("make", "failed", 2, "one\ntwo\nbad")]
    assert read_turns(path)[-1].line == len(talk.records)


@pytest.mark.parametrize("told", [False, True])
def test_a_command_that_the_agent_walks_away_from_is_not_lost(told, tmp_path):
    talk = Codex().call("slow", "exec_command", {"cmd": "npm ci"}).result("slow", running("one\n"))
    if told:
        talk.record("event_msg", type="exec_command_end", call_id="slow", exit_code=0, aggregated_output="one\ntwo")
    first = ("npm ci", "ok", 0, "one\ntwo") if told else ("npm ci", "unknown", None, "one")
    assert ran(talk.shell("npm test").write(tmp_path)) == [first, ("npm test", "ok", 0, "")]


def test_a_patch_is_one_edit_for_each_file(tmp_path):
    patch = (
        "*** Begin Patch\n*** Update File: a\n@@\n same\n-x\n+y\n*** Add File: b\n+z\n*** Delete File: c\n*** End Patch"
    )
    talk = Codex().tool("shell", {"command": ["apply_patch", patch]}, "Exit code: 0\nOutput:\nSuccess.")
    talk.tool("apply_patch", patch, "apply_patch verification failed: no such lines")
    edits = [(t.call.path, t.call.text, t.call.outcome) for t in read_turns(talk.write(tmp_path))]
    assert edits[:3] == [("a", "-x\n+y", "ok"), ("b", "+z", "ok"), ("c", "(file deleted)", "ok")]
    assert [outcome for _, _, outcome in edits[3:]] == ["refused"] * 3


def test_a_script_has_an_outcome_only_if_it_printed_one(tmp_path):
    script, done = 'text(await tools.exec_command({cmd: "echo \\"a\\""}))', "Script completed\nWall time 1\nOutput:\n"
    talk = Codex().tool("exec", script, done + "a").tool("exec", script, "Script running with cell ID 3\nOutput:\n")
    talk.tool("wait", {"cell_id": "3"}, done + '{"exit_code":1,"output":"bad"}')
    assert ran(talk.write(tmp_path)) == [('echo "a"', "unknown", None, "a"), ('echo "a"', "failed", 1, "bad")]


def test_a_paginated_rollout_tells_what_a_script_ran(tmp_path):
    talk = Codex()
    talk.records[0]["payload"]["history_mode"] = "paginated"
    talk.message("user", "Go.").record("event_msg", type="item_completed", item={"type": "UserMessage", "id": "1"})
    talk.call("script", "exec", 'await tools.exec_command({cmd: "make"})')
    command = {
        "type": "CommandExecution",
        "command": ["/bin/zsh", "-lc", "make"],
        "exit_code": 2,
        "aggregated_output": "bad",
    }
    change = {"type": "FileChange", "status": "completed", "changes": {"a": {"unified_diff": "@@\n-x\n+y"}}}
    for number, item in enumerate([command, change]):
        talk.record("event_msg", type="item_completed", item=item | {"id": f"exec-{number}"})
    path = talk.result("script", "Script completed\nOutput:\n").write(tmp_path)
    assert said(path) == [("user", "Go.")]
    assert ran(path) == [("make", "failed", 2, "bad"), ("-x\n+y", "ok", None, "")]


def test_the_users_own_command_is_a_call(tmp_path):
    text = "<user_shell_command>\n<command>\nmake\n</command>\n<result>\nExit code: 2\nOutput:\nbad\n</result>"
    assert ran(Codex().message("user", text).write(tmp_path)) == [("make", "failed", 2, "bad")]


def test_a_bare_rollout_is_read(tmp_path):
    talk = Codex().message("user", "<environment_context><cwd>/shop</cwd></environment_context>")
    items = [record["payload"] for record in talk.message("user", "Go.").shell("make", "bad", 2).records[1:]]
    talk.records = [{"id": "old", "timestamp": talk.stamp, "instructions": None}, {"record_type": "state"}, *items]
    path = talk.write(tmp_path)
    assert (said(path), ran(path)) == ([("user", "Go.")], [("make", "failed", 2, "bad")])
    assert open_transcript(path).transcript.place.folder == "/shop"
    assert {turn.time for turn in read_turns(path)} == {talk.records[0]["timestamp"]}


@pytest.mark.parametrize("left_out", ["nothing", "Looking."])
def test_a_forked_subagent_repeats_its_parents_ids_and_its_task_is_relayed(left_out, tmp_path):
    parent = Codex("parent").user("Review it.", uuid7(1)).agent("Looking.", phase="commentary").shell("ls")
    parent.agent("Fine.", phase="final_answer").records[0]["payload"]["id"] = uuid7(0)
    fork = Codex("fork", START + timedelta(hours=1), subagent=True)
    fork.records[0]["payload"]["id"] = uuid7(60)
    fork.records += [record | {"timestamp": fork.stamp} for record in parent.records if left_out not in str(record)]
    *copied, task = read_turns(fork.user("Check a.py.", uuid7(61)).write(tmp_path))
    originals = [turn for turn in read_turns(parent.write(tmp_path)) if turn.text != left_out]
    assert [(turn.id, turn.role) for turn in copied] == [(turn.id, turn.role) for turn in originals]
    assert {turn.time for turn in copied} == {"2026-03-02T09:01:00.000Z"}
    assert (copied[0].role, task.role) == ("user", "relayed")
