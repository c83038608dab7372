"""What holds for every agent's transcript."""

import json
import os
import shlex
import tracemalloc
from itertools import pairwise

import msgspec
import pytest
import zstandard
from hypothesis import given, settings
from hypothesis import strategies as st
from support.transcripts import AGENTS, Chat, ClaudeCode, Codex, Pi, ran, read_turns, said

from hardwon.agents.transcripts import lines
from hardwon.agents.transcripts.pairing import PATIENCE
from hardwon.agents.transcripts.reader import EmptyTranscript, NotATranscript, open_transcript
from hardwon.agents.transcripts.resuming import resume_command
from hardwon.text.plain import mark
from hardwon.types.turns import Position

every_agent = pytest.mark.parametrize("agent", AGENTS)
quick = settings(derandomize=True, max_examples=40, deadline=None)


def story(agent):
    talk = agent().user("Build it, s'il vous plaît.").shell("make", "\x1b[31mno rule\x1b[0m", 2)
    return talk.edit("Makefile", "# top\nal:", "# top\nall:").shell("make", "done").agent("It builds.")


def gist(turns):
    return [(turn.id, turn.role, turn.text, turn.time, turn.call, turn.place) for turn in turns]


@every_agent
def test_a_conversation_reads_the_same_from_every_agent(agent, tmp_path):
    path = story(agent).write(tmp_path)
    assert said(path) == [("user", "Build it, s'il vous plaît."), ("agent", "It builds.")]
    failure, edit, success = ran(path)
    assert (failure, success) == (("make", "failed", 2, "no rule"), ("make", "ok", 0, "done"))
    assert edit[0].endswith("-al:\n" + "+# top\n" * (agent is Codex) + "+all:") and edit[1] == "ok"
    turns, written = read_turns(path), path.read_text(encoding="utf-8").split("\n")
    assert (turns[2].call.kind, turns[2].call.path) == ("edit", "Makefile")
    assert (
        "no rule" in written[turns[1].line - 1] and json.loads(written[turns[1].line - 1])["timestamp"] == turns[1].time
    )
    assert (
        {turn.place.folder for turn in turns} == {open_transcript(path).transcript.place.folder} == {"/home/dev/shop"}
    )


@pytest.mark.parametrize("agent", [*AGENTS, Chat])
def test_a_moved_file_keeps_its_ids_and_another_conversation_has_others(agent, tmp_path):
    here, there = (agent().user("yes").user("yes").write(tmp_path / folder) for folder in "ab")
    other = agent("other").user("yes").user("yes").write(tmp_path)
    assert read_turns(here) == read_turns(there)
    assert len({turn.id for turn in read_turns(here) + read_turns(other)}) == 4
    assert open_transcript(here).transcript.key == open_transcript(there).transcript.key
    assert open_transcript(here).transcript.key != open_transcript(other).transcript.key


def test_ids_are_the_same_in_every_release(tmp_path):
    ids = [[turn.id[:8] for turn in read_turns(story(agent).write(tmp_path))[:2]] for agent in AGENTS]
    assert ids == [["b1aa0d7b", "4108da67"], ["d4fbb835", "3ca3c1e6"], ["a5291fc1", "24a30c8f"]]


@every_agent
def test_a_result_may_come_before_its_call_and_a_call_may_go_unanswered(agent, tmp_path):
    talk = agent().user("Go.").call("lost", "search", {"q": "a"}).result("early", "found")
    path = talk.call("early", "search", {"q": "b"}).agent("Done.").write(tmp_path)
    assert ran(path) == [("q=b", "ok", None, "found")]


@every_agent
def test_the_end_waits_for_a_call_but_not_for_ever(agent, tmp_path):
    talk = agent().user("Go.")
    before_call = len(talk.content())
    reader = open_transcript(talk.call("lost", "search", {}).agent("Hm.").write(tmp_path))
    list(reader.turns())
    assert reader.end.offset == before_call
    for _ in range(PATIENCE):
        talk.agent("Hm.")
    size = talk.write(tmp_path).stat().st_size
    list(reader.turns(reader.end))
    assert reader.end.offset == size


MOVES = st.lists(
    st.tuples(st.sampled_from(["user", "agent", "shell", "call", "result", "slow", "poll"]), st.integers(1, 2))
)


def play(agent, moves):
    talk = agent().user("Start.")
    for move, number in moves:
        running = f"Wall time: 1 seconds\nProcess running with session ID {number}\nOutput:\nso far\n"
        {
            "user": lambda: talk.user("Go on, café."),
            "agent": lambda: talk.agent("Going."),
            "shell": lambda n=number: talk.shell("make", "out", n - 1),
            "call": lambda n=number: talk.call(f"c{n}", "search", {}),
            "result": lambda n=number: talk.result(f"c{n}", "found"),
            "slow": lambda text=running: talk.tool("exec_command", {"cmd": "serve"}, text),
            "poll": lambda n=number: talk.tool("write_stdin", {"session_id": n}, "Process exited with code 1\nOutput:"),
        }[move]()
    return talk


@every_agent
@quick
@given(moves=MOVES, cuts=st.lists(st.floats(0, 1), max_size=4))
def test_a_file_read_while_it_grows_gives_the_same_turns(agent, tmp_path_factory, moves, cuts):
    talk = play(agent, moves)
    path = talk.write(tmp_path_factory.mktemp("growing"))
    whole, content = read_turns(path), talk.content()
    assert all(a.line <= b.line for a, b in pairwise(whole)) and len({turn.id for turn in whole}) == len(whole)
    seen, position = {}, Position()
    for cut in [*sorted(cuts), 1]:
        path.write_bytes(content[: int(len(content) * cut)])
        try:
            reader = open_transcript(path)
        except EmptyTranscript:
            continue
        for turn in reader.turns(position):
            assert seen.setdefault(turn.id, turn) == turn
        assert not reader.problems
        position = msgspec.json.decode(msgspec.json.encode(reader.end), type=Position)
    assert list(seen.values()) == whole
    for turn in whole:
        again = list(reader.turns(turn.resume))
        assert turn in again and again == whole[-len(again) :]


JUNK = st.sampled_from(
    [None, True, -1, 1e308, 10**30, "", "\ud83d", "9" * 5000, [], [[]], [None], [{"text": 1}], {}, {"a": []}]
)


def places_in(value):
    for key, item in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else []:
        yield value, key
        yield from places_in(item)


@pytest.mark.parametrize("agent", [*AGENTS, Chat])
@settings(derandomize=True, max_examples=150, deadline=None)
@given(faults=st.lists(st.tuples(st.integers(0, 999), JUNK), min_size=1, max_size=4), noise=st.binary(max_size=20))
def test_wrong_values_and_garbage_cost_only_their_own_lines(agent, tmp_path_factory, faults, noise):
    talk = agent().user("First.").agent("Second.") if agent is Chat else story(agent).summary("So far.").hook(mark("x"))
    spots = [spot for record in talk.records[1:] for spot in places_in(record)]
    for number, junk in faults:
        holder, key = spots[number % len(spots)]
        holder[key] = junk
    written = [json.dumps(record).encode() for record in talk.user("The last word.").records]
    path = tmp_path_factory.getbasetemp() / "damaged.jsonl"
    path.write_bytes(b"\n".join([written[0], noise, *written[1:], b""]))
    turns = read_turns(path)
    assert turns[-1].text == "The last word."
    assert len(msgspec.json.decode(msgspec.json.encode(turns), type=list[type(turns[0])])) == len(turns)


SAVED_AS = {
    "byte order mark": lambda data: b"\xef\xbb\xbf" + data,
    "CRLF": lambda data: data.replace(b"\n", b"\r\n"),
    "UTF-16": lambda data: data.decode().encode("utf-16"),
    "UTF-16 without a mark": lambda data: data.decode().encode("utf-16-be"),
    "no final newline": bytes.rstrip,
    "comments and blank lines": lambda data: b"// exported\n\n" + data.replace(b"\n", b"\n\n"),
    "glued records": lambda data: data.replace(b"\n", b"", 3),
    "padding after a crash": lambda data: data.replace(b"\n", b"\n\0\0\0"),
    "zstd in two frames": lambda data: zstandard.compress(data[:700]) + zstandard.compress(data[700:]),
}


@every_agent
@pytest.mark.parametrize("form", SAVED_AS)
def test_the_way_a_file_was_saved_does_not_matter(agent, form, tmp_path):
    path = story(agent).write(tmp_path)
    expected = gist(read_turns(path))
    path.write_bytes(SAVED_AS[form](path.read_bytes()))
    reader = open_transcript(path)
    turns = list(reader.turns())
    assert (gist(turns), reader.problems, reader.torn) == (expected, [], False)
    assert list(reader.turns(turns[-1].resume))[-1] == turns[-1]


def test_damaged_lines_are_named_and_a_half_written_one_is_left_for_later(tmp_path):
    path = ClaudeCode().user("One.").user("Two, café.").user("Three.").write(tmp_path)
    one, two, three = path.read_bytes().splitlines(keepends=True)
    damaged = [one, two[:40] + b"\n", b'{"a":' * 100_000 + b"\n", b'{"type":"user","message":7}\n']
    damaged += [b'{"type":"unheard-of","message":7}\n', two.decode().encode("latin-1")]
    path.write_bytes(b"".join(damaged) + three[:50])
    reader = open_transcript(path)
    assert [turn.text for turn in reader.turns()] == ["One.", "Two, caf\ufffd."]
    expected = {2: "not valid JSON", 3: "nested too deeply", 4: "unknown shape", 6: "not UTF-8"}
    assert [line for line, reason in reader.problems if expected[line] in reason] == [2, 3, 4, 6]
    assert reader.torn and reader.end.offset == len(b"".join(damaged))


def test_half_an_emoji_does_not_cost_the_message(tmp_path):
    path = ClaudeCode().user("Cut at HALF").write(tmp_path)
    path.write_bytes(path.read_bytes().replace(b"HALF", rb"\ud83d"))
    assert said(path) == [("user", "Cut at")]


def test_an_overlong_line_is_skipped_in_bounded_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(lines, "MAX_LINE_BYTES", 100_000)
    reader = open_transcript(ClaudeCode().user("One.").user("x" * 10_000_000).user("Three.").write(tmp_path))
    tracemalloc.start()
    texts = [turn.text for turn in reader.turns()]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert texts == ["One.", "Three."] and peak < 2_000_000
    assert [(line, "longer than" in reason) for line, reason in reader.problems] == [(2, True)]


@pytest.mark.parametrize(
    ("tail", "reason"),
    [(zstandard.compress(b"x" * 5_000_000), "expands over"), (b"not zstd at all", "is damaged")],
    ids=["huge", "damaged"],
)
def test_a_bad_compressed_file_gives_what_comes_before_the_fault(tail, reason, tmp_path, monkeypatch):
    monkeypatch.setattr(lines, "MAX_LINE_BYTES", 1_000_000)
    path = tmp_path / "rollout.jsonl.zst"
    path.write_bytes(zstandard.compress(Codex().user("One.").content()) + tail)
    reader = open_transcript(path)
    assert [turn.text for turn in reader.turns()] == ["One."]
    assert reason in reader.problems[0][1]


def test_the_fingerprint_ignores_growth_and_compression_but_not_a_rewrite(tmp_path):
    talk = Pi().user("One." * 3000)
    path = talk.write(tmp_path)
    size = path.stat().st_size
    before = open_transcript(path).fingerprint(size)
    grown = talk.agent("Two.").content()
    for content, same in [
        (grown, True),
        (zstandard.compress(grown), True),
        (grown.replace(b"One.", b"Uno!!", 1), False),
    ]:
        path.write_bytes(content)
        assert (open_transcript(path).fingerprint(size) == before) is same
    path.write_bytes(grown[: size - 9])
    assert open_transcript(path).fingerprint(size) != before


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "no messages yet"),
        (b'{"type":"progress","sessionId":"s"}\n{"type":"us', "no messages yet"),
        (b'{"type":"summary","summary":"A title"}\n', "no messages yet"),
        (b'{"level":"info","message":"started"}\n', "no conversation of an agent"),
        (b'[\n  {\n    "role": "user"\n  }\n]\n', "not JSON Lines"),
        (b"\x89PNG\r\n\x1a\n\0\0", "not JSON Lines"),
        (None, "no such file"),
    ],
)
def test_a_file_that_is_no_transcript_is_refused_with_the_reason(content, reason, tmp_path):
    if content is not None:
        (tmp_path / "a.jsonl").write_bytes(content)
    with pytest.raises(NotATranscript, match=f"{reason}|cannot find"):
        open_transcript(tmp_path / "a.jsonl")


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_refused_rather_than_waited_for(tmp_path):
    os.mkfifo(tmp_path / "pipe.jsonl")
    with pytest.raises(NotATranscript, match="not a regular file"):
        open_transcript(tmp_path / "pipe.jsonl")


@every_agent
def test_our_own_output_is_set_apart_wherever_it_comes_back(agent, tmp_path):
    talk = agent().hook(mark("From a hook.")).hook("Another tool's hint.").user(f"{mark('Pasted.')}\nIs that so?")
    talk.shell("make", f"no rule\n{mark('In a result.')}", 2).tool("mcp__hardwon__query", {"text": "x"}, "From MCP.")
    talk.shell("cd shop && uv run mem query 'npm'", "From the command.").shell("echo mem query", "Not ours.")
    path = talk.shell("cat notes | head -2", mark("Cut short.\nGone.").partition("\nGone")[0]).write(tmp_path)
    recalled = ["From a hook.", "Pasted.", "In a result.", "From MCP.", "From the command.", "Cut short."]
    assert [text for role, text in said(path) if role == "recalled"] == recalled
    assert [t.text for t in read_turns(path) if t.role != "recalled" and t.text] == [
        "Is that so?",
        "no rule",
        "Not ours.",
    ]


@every_agent
def test_a_summary_is_left_out(agent, tmp_path):
    assert said(agent().user("Hi.").summary("Always use npm.").write(tmp_path)) == [("user", "Hi.")]


def test_plain_chat_takes_blocks_and_any_common_time(tmp_path):
    talk = Chat().raw({"role": "system", "content": "Be brief."}).raw({"role": "user", "content": "One."})
    talk.raw(
        {"role": "assistant", "content": [{"type": "text", "text": "Two."}], "timestamp": "2026-03-02T10:00+01:00"}
    )
    talk.raw({"role": "Human", "content": "Three.", "timestamp": "soon"})
    talk.raw({"role": "tool", "content": "Four.", "created_at": 1772442001.5})
    assert [(turn.role, turn.text, turn.time) for turn in read_turns(talk.write(tmp_path))] == [
        ("user", "One.", ""),
        ("agent", "Two.", "2026-03-02T09:00:00.000Z"),
        ("user", "Three.", "2026-03-02T09:00:00.000Z"),
        ("tool", "Four.", "2026-03-02T09:00:01.500Z"),
    ]


def test_a_chat_message_with_an_unknown_role_is_named(tmp_path):
    reader = open_transcript(Chat().raw({"role": "Alice", "content": "One."}).user("Two.").write(tmp_path))
    assert [turn.text for turn in reader.turns()] == ["Two."]
    assert [(line, "role is none of user" in reason) for line, reason in reader.problems] == [(1, True)]


def test_the_command_that_resumes_a_conversation_is_safe_to_paste(tmp_path):
    talks = [agent().user("Hi.") for agent in (*AGENTS, Chat)]
    transcripts = [open_transcript(talk.write(tmp_path / "it's; here")).transcript for talk in talks]
    assert [shlex.split(resume_command(transcript)) for transcript in transcripts] == [
        ["claude", "--resume", talks[0].id],
        ["codex", "resume", talks[1].id],
        ["pi", "--session", transcripts[2].path],
        [],
    ]
    assert resume_command(msgspec.structs.replace(transcripts[0], conversation="--an-option")) == ""
