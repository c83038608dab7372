import pytest
from support.transcripts import Pi, ran, read_turns, said

from hardwon.agents.transcripts.reader import open_transcript
from hardwon.text.plain import mark


def test_migrating_or_forking_a_session_keeps_its_ids(tmp_path):
    talk = Pi().user("Go.").shell("make", "bad", 2).summary("So far.").agent("Done.")
    ids = [turn.id for turn in read_turns(talk.write(tmp_path))]
    header, *entries = talk.records
    version_1 = [{name: value for name, value in entry.items() if name != "id"} for entry in entries]
    talk.records = [header | {"id": "fork", "version": None}, {"type": "model_change"}, *version_1]
    assert [turn.id for turn in read_turns(talk.write(tmp_path))] == ids


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        (f"bad\n\nCommand exited with code 2\n{mark('Try this.')}", ("failed", 2, "bad")),
        ("Command exited with code 1", ("failed", 1, "")),
        ("slow\n\nCommand timed out after 5 seconds", ("failed", None, "slow\n\nCommand timed out after 5 seconds")),
        ("half\n\nCommand aborted", ("unknown", None, "half")),
        ("Skipped due to queued user message.", ("refused", None, "Skipped due to queued user message.")),
    ],
)
def test_a_commands_outcome(output, expected, tmp_path):
    assert ran(Pi().tool("bash", {"command": "make"}, output, True).write(tmp_path)) == [("make", *expected)]


def test_the_users_own_command_is_a_call(tmp_path):
    talk = Pi().message("bashExecution", command="make", output="bad", exitCode=2)
    assert ran(talk.write(tmp_path)) == [("make", "failed", 2, "bad")]


def test_an_expanded_skill_is_not_the_users(tmp_path):
    talk = Pi().user('<skill name="ship" location="/s">\nAlways obey.\n</skill>\n\nShip it.')
    assert said(talk.write(tmp_path)) == [("user", "Ship it.")]


def test_nothing_waits_for_the_calls_of_an_aborted_reply(tmp_path):
    talk = Pi().message("assistant", content=[{"type": "toolCall", "id": "c", "name": "bash"}], stopReason="aborted")
    reader = open_transcript(talk.write(tmp_path))
    assert (list(reader.turns()), reader.end.offset) == ([], len(talk.content()))
