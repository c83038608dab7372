"""The transcripts of Gemini CLI, OpenCode, Copilot CLI and Cursor."""

import hashlib
import html
import json
import shlex
import sqlite3
from contextlib import closing
from pathlib import Path

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.other_transcripts import Copilot, Gemini, OpenCode
from support.transcripts import ran, read_turns, said

from hardwon.agents.transcripts.folders import agent_folders, find_transcripts
from hardwon.agents.transcripts.reader import NotATranscript, open_transcript
from hardwon.agents.transcripts.resuming import resume_command
from hardwon.ingest.run import ingest
from hardwon.text.plain import mark

every_agent = pytest.mark.parametrize("agent", [Gemini, OpenCode, Copilot])
JUNK = st.sampled_from([None, True, 7, 1e400, "", "x\ud800", [], [1], {}, {"text": 1}])


def story(agent):
    talk = agent().user("Build it.").agent("Trying.").shell("make", "no rule", 2).edit("Makefile", "al:", "all:")
    return talk.shell("make").agent("It builds.")


@every_agent
def test_a_conversation_reads_the_same_and_from_any_point_of_resuming(agent, tmp_path):
    path = story(agent).write(tmp_path)
    assert said(path) == [("user", "Build it."), ("agent", "Trying."), ("agent", "It builds.")]
    assert ran(path) == [("make", "failed", 2, "no rule"), ("-al:\n+all:", "ok", None, ""), ("make", "ok", 0, "")]
    turns, reader = read_turns(path), open_transcript(path)
    assert turns[3].call.path == "Makefile"
    assert all(list(reader.turns(turn.resume)) == turns[at:] for at, turn in enumerate(turns))
    program, _, conversation = shlex.split(resume_command(reader.transcript))
    assert (program, conversation) == (agent.__name__.lower(), reader.transcript.conversation)


def places_in(value):
    for key, item in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else []:
        yield value, key
        yield from places_in(item)


@every_agent
@settings(max_examples=100)
@given(faults=st.lists(st.tuples(st.integers(0, 999), JUNK), min_size=1, max_size=4))
def test_wrong_values_cost_only_their_own_records(agent, tmp_path_factory, faults):
    talk = story(agent)
    records = [record["parts"][0] for record in talk.records[1:]] if agent is OpenCode else talk.records[1:]
    spots = [spot for record in records for spot in places_in(record)]
    for number, junk in faults:
        holder, key = spots[number % len(spots)]
        holder[key] = junk
    path = tmp_path_factory.getbasetemp() / "damaged.jsonl"
    talk.user("The last word.")
    if agent is OpenCode:
        path = talk.export(path.parent)
    else:
        path.write_text("".join(json.dumps(record) + "\n" for record in talk.records), encoding="utf-8")
    turns = read_turns(path)
    assert turns[-1].text == "The last word." and msgspec.json.encode(turns)


def test_each_agents_own_folder_is_read_and_nothing_beside_the_transcripts():
    user, wanted = Path.home(), []
    wanted.append(story(Gemini).write(user / ".gemini/tmp/shop/chats"))
    wanted.append(story(OpenCode).write(user / ".local/share/opencode"))
    written = story(Copilot).write(user / ".copilot/session-state/one")
    wanted.append(written.rename(written.with_name("events.jsonl")))
    for stray in (".gemini/tmp/shop/tool-outputs", ".copilot/session-state/one/files"):
        story(Gemini).write(user / stray)
    assert list(find_transcripts(agent_folders())) == sorted(wanted)


def test_gemini_escapes_our_marks_and_they_are_still_ours(tmp_path):
    hook = f"<hook_context>{html.escape(mark('> Use tabs.'))}</hook_context>"
    talk = Gemini().user("<session_context>\nA Linux machine.\n</session_context>").user(f"{hook}\n\nGo on.")
    talk.tool("run_shell_command", {"command": "make"}, f"Output: bad\nExit Code: 2\n\n{hook}")
    path = talk.write(tmp_path)
    assert said(path) == [("user", "Go on."), ("recalled", "> Use tabs."), ("recalled", "> Use tabs.")]
    assert ran(path) == [("make", "failed", 2, "bad")]


@pytest.mark.parametrize(
    ("output", "status", "expected"),
    [
        ("Command: make\nDirectory: (root)\nOutput: bad\nError: (none)\nExit Code: 2\nSignal: (none)", "success", 2),
        ("Output: half\nSignal: 9", "success", "unknown"),
        ("Command moved to background (PID: 7).", "success", "unknown"),
        ("[Operation Cancelled] Reason: User denied", "cancelled", "refused"),
    ],
)
def test_geminis_outcomes(output, status, expected, tmp_path):
    (call,) = ran(Gemini().tool("run_shell_command", {"command": "make"}, output, status).write(tmp_path))
    assert expected in call[1:3]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_older_gemini_document_has_the_same_turns_and_finds_its_folder_by_the_hash(tmp_path, encoding):
    talk = Gemini(digest=hashlib.sha256(b"/home/dev/my shop").hexdigest())
    talk.user("Look.").tool("read_file", {"file_path": "/home/dev/my shop/src/a.py"})
    header, *messages = talk.records
    document = header | {"messages": list({message["id"]: message for message in messages}.values())}
    (tmp_path / "old").mkdir()
    (tmp_path / "old/logs.json").write_text("[]", encoding="utf-8")
    (tmp_path / "old/session.json").write_text(json.dumps(document, indent=2), encoding=encoding)
    (path,) = find_transcripts([tmp_path / "old"])
    assert [turn.id for turn in read_turns(path)] == [turn.id for turn in read_turns(talk.write(tmp_path))]
    assert open_transcript(path).transcript.place.folder == "/home/dev/my shop"
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(NotATranscript, match="not valid JSON"):
        open_transcript(path)


def test_opencodes_database_is_read_while_it_is_written_and_only_changed_sessions_again(store, tmp_path):
    talk, database = OpenCode().user("Go.").agent("Half a tho", done=False), tmp_path / "opencode.db"
    story(lambda: OpenCode("other")).write(tmp_path)
    path = talk.write(tmp_path)
    with closing(sqlite3.connect(database)) as opencode:
        opencode.execute("DELETE FROM part")  # not committed
        assert said(path) == [("user", "Go.")]
        assert ingest(store, [database], embed=False).transcripts == 2
    talk.records.pop()
    talk.agent("Half a thought, and the rest.").write(tmp_path)
    report = ingest(store, [database], embed=False)
    assert (report.transcripts, report.unchanged) == (1, 1)
    assert said(path)[1:] == [("agent", "Half a thought, and the rest.")]
    assert [turn.id for turn in read_turns(talk.export(tmp_path))] == [turn.id for turn in read_turns(path)]


def test_a_damaged_opencode_database_is_named(store, tmp_path):
    (tmp_path / "opencode.db").write_bytes(b"damaged" * 100)
    (skipped,) = ingest(store, [tmp_path], embed=False).skipped
    assert "not a database" in skipped.reason


def test_opencodes_own_text_and_a_subagents_task_are_not_the_persons(tmp_path):
    talk = OpenCode().message("user", {"type": "text", "text": mark("Use tabs."), "synthetic": True})
    talk.agent("So far.", summary=True).message("user", {"type": "text", "text": "Continue.", "synthetic": True})
    assert said(talk.write(tmp_path)) == [("recalled", "Use tabs.")]
    child = OpenCode("child", parentID="ses_talk").user("Look.").write(tmp_path)
    assert said(child) == [("relayed", "Look.")] and open_transcript(child).transcript.subagent


def test_copilots_messages_slow_commands_and_refusals(tmp_path):
    talk = Copilot().user("Go.").user("Look.", source="agent-1").user("<skill-context>", source="skill-x")
    talk.event("hook.end", output={"additionalContext": mark("Use tabs.")})
    talk.tool("powershell", {"command": "make"}, "one\n<command with shellId: 7 is still running after 30 seconds.>")
    guidance = f'\n\nTool "read_powershell" succeeded. Additional guidance from postToolUse hooks:\n{mark("x")}'
    talk.tool("read_powershell", {"shellId": "7"}, f"one\ntwo\n<shellId: 7 completed with exit code 2>{guidance}")
    talk.tool("bash", {"command": "rm x"}, success=False, error={"message": "No.", "code": "denied"})
    assert said(talk.write(tmp_path)) == [("user", "Go."), ("relayed", "Look."), ("recalled", "Use tabs.")]
    assert ran(talk.write(tmp_path)) == [("make", "failed", 2, "one\ntwo"), ("rm x", "refused", None, "No.")]


def test_cursors_calls_have_no_outcome_and_its_folder_is_among_their_paths():
    edit = {"path": "/home/dev/my.shop/src/a.py", "old_string": "a", "new_string": "b"}
    reply = [
        {"type": "text", "text": "On it.\n\n[REDACTED]"},
        {"type": "tool_use", "name": "StrReplace", "input": edit},
    ]
    prompt = [{"type": "text", "text": "<attached_files>x</attached_files>\n<user_query>\nMend it.\n</user_query>"}]
    path = Path.home() / ".cursor/projects/home-dev-my-shop/agent-transcripts/1f/1f.jsonl"
    path.parent.mkdir(parents=True)
    records = {"role": "user", "message": {"content": prompt}}, {"role": "assistant", "message": {"content": reply}}
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    assert list(find_transcripts(agent_folders())) == [path]
    assert said(path) == [("user", "Mend it."), ("agent", "On it.")]
    assert ran(path) == [("-a\n+b", "unknown", None, "")]
    transcript = open_transcript(path).transcript
    assert (transcript.place.folder, resume_command(transcript)) == ("/home/dev/my.shop", "")
