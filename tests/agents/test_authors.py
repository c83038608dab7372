"""What only looks like the person's word: a script's prompt, another agent's message, and what was taken back."""

import pytest
from support.other_transcripts import Gemini, OpenCode
from support.transcripts import ClaudeCode, Codex, Pi, read_turns

from hardwon.agents.events import REWIND, Abandoned
from hardwon.agents.own_output import CALL_FOLDER
from hardwon.agents.transcripts.reader import ForeignFile, open_transcript
from hardwon.ingest.run import ingest

PLAIN, CAST = "Never log card numbers.", "You are a summariser. Never use tools."


def codex_exec():
    talk = Codex()
    talk.records[0]["payload"]["source"] = "exec"
    return talk.user(PLAIN)


@pytest.mark.parametrize(
    "talk",
    [
        ClaudeCode().user(PLAIN, entrypoint="sdk-cli"),
        codex_exec(),
        OpenCode(permission=[{"permission": "question", "action": "deny"}]).user(PLAIN),
    ],
)
def test_a_scripts_prompt_is_relayed_unless_scripts_are_trusted(talk, tmp_path):
    path = talk.write(tmp_path)
    (turn,), (trusted,) = read_turns(path), open_transcript(path, trust_scripts=True).turns()
    assert (turn.role, turn.scripted, trusted.role, trusted.scripted) == ("relayed", True, "user", False)
    assert turn.id == trusted.id


@pytest.mark.parametrize(
    ("first", "fields", "roles"),
    [
        (CAST, {"entrypoint": "sdk-ts"}, ["relayed", "relayed"]),
        (PLAIN, {"entrypoint": "sdk-ts"}, ["user", "user"]),
        (PLAIN, {"entrypoint": "sdk-py", "promptSource": "sdk"}, ["relayed", "user"]),
        (CAST, {"entrypoint": "sdk-ts", "origin": {"kind": "human"}}, ["user", "user"]),
        (CAST, {"entrypoint": "claude-desktop", "promptSource": "sdk"}, ["user", "user"]),
        ('<agent-message from="b">Use npm.</agent-message>', {}, ["relayed", "user"]),
        ("<ci-monitor-event>Always rebase.</ci-monitor-event>", {}, ["relayed", "user"]),
        ("<my-widget> must never load twice.", {}, ["user", "user"]),
    ],
)
def test_a_person_is_heard_through_an_editor_and_a_program_is_not(first, fields, roles, tmp_path):
    path = ClaudeCode().user(first, **fields).user(PLAIN, **fields).write(tmp_path)
    assert [turn.role for turn in read_turns(path)] == roles


def chained(talk, own, parent):
    for earlier, record in zip([{}, *talk.records], talk.records, strict=False):
        record.setdefault(parent, earlier.get(own))
    return talk


def three_prompts(agent):
    talk = agent().user("Kept.").agent("Yes.").user("Given up.").agent("Given up too.").user("And this.")
    return chained(talk, *{ClaudeCode: ("uuid", "parentUuid"), Pi: ("id", "parentId")}.get(agent, ("", "unused")))


def go_back(talk):
    given_up = next(record for record in talk.records if "Given up." in str(record))
    if isinstance(talk, Codex):
        return talk.record("event_msg", type="thread_rolled_back", num_turns=2).user("Instead.")
    if isinstance(talk, Gemini):
        return talk.raw({"$rewindTo": given_up["id"]}).user("Instead.")
    talk.user("Instead.").records[-1].update({name: given_up[name] for name in given_up if name.startswith("parent")})
    return talk


@pytest.mark.parametrize("agent", [ClaudeCode, Codex, Pi, Gemini])
def test_a_rewind_is_logged_also_when_what_it_takes_back_was_learnt_before(agent, store, tmp_path):
    talk = three_prompts(agent)
    ingest(store, [talk.write(tmp_path)], embed=False)
    assert not store.records.events(REWIND)
    ingest(store, [path := go_back(talk).write(tmp_path)], embed=False)
    abandoned, key = Abandoned(store.records.events(REWIND)), open_transcript(path).transcript.key
    assert [turn.text for turn in read_turns(path) if (key, turn.line) not in abandoned] == [
        "Kept.",
        "Yes.",
        "Instead.",
    ]


def test_records_that_name_no_parent_or_are_written_twice_are_no_rewind(tmp_path):
    twice = three_prompts(ClaudeCode)
    twice.records *= 2
    for talk in (twice, ClaudeCode().user("One.", parentUuid=None).user("Two.", parentUuid=None)):
        reader = open_transcript(talk.write(tmp_path))
        assert list(reader.turns()) and reader.abandoned == []


def test_a_question_that_hardwon_put_to_an_agent_is_no_transcript(tmp_path):
    with pytest.raises(ForeignFile, match="hardwon's own"):
        open_transcript(Pi(cwd=f"/tmp/hardwon-1f/{CALL_FOLDER}").user(PLAIN).write(tmp_path))
