import os
import sys

import pytest
from support.agent_manager import Sessions
from support.sources import configure, contents

from hardwon.archive.titles import conversation_labels
from hardwon.interfaces.cli.demo import HISTORY
from hardwon.sources.agent_manager import state
from hardwon.sources.sync import scanning as reading
from hardwon.sources.sync import sync
from hardwon.store.events import TRANSCRIPT


@pytest.fixture
def sessions(tmp_path, home):
    sessions = Sessions(tmp_path / "50% of #1 é")
    configure(home, sessions=sessions.block)
    yield sessions
    sessions.db.close()


def labels(store):
    (report,) = sync(store, embed=False).sources
    assert report.ok, report
    return conversation_labels(store.records)


def test_a_transcript_gets_its_sessions_group_and_name(sessions, store, mem):
    mem("ingest", HISTORY, "--no-embed")
    conversation = store.records.events(TRANSCRIPT)[0].data.conversation
    sessions.put("a1", "fix login", group="backend/api", conversation=conversation, earlier="before-restart")
    sessions.put("b2", "a shell", conversation="")
    expected = {conversation: "backend/api/fix login", "before-restart": "backend/api/fix login"}
    assert labels(store) == expected
    mem("rebuild")
    assert conversation_labels(store.records) == expected


def test_the_session_that_holds_a_conversation_now_names_it(sessions, store):
    sessions.put("a1", "resumed", conversation="one")
    sessions.put("b2", "restarted", conversation="two", earlier="one")
    sessions.put("c3", "resumed too", conversation="three")
    sessions.put("a0", "restarted too", conversation="four", earlier="three")
    assert labels(store) == {"one": "resumed", "two": "restarted", "three": "resumed too", "four": "restarted too"}


def test_only_names_are_taken_and_the_store_is_left_as_it_was(sessions, store, home):
    sessions.put("a1", "two\nlines \x1b[31mred", prompt="a private prompt", screen="a private screen")
    sessions.db.execute("UPDATE sessions SET group_name = CAST(x'6f7073ff' AS TEXT)")
    before = {name: content for name, content in contents(sessions.file.parent).items() if name.suffix != ".db-shm"}
    assert labels(store) == {"conversation-a1": "ops/two lines red"}
    assert before.items() <= contents(sessions.file.parent).items()
    assert b"private" not in b"".join(contents(home / "log").values())
    with pytest.raises(Exception, match="readonly"), state.snapshot(sessions.file) as opened:
        opened.execute("DELETE FROM sessions")


def test_a_writer_neither_blocks_it_nor_shows_half_its_work(sessions, store):
    sessions.put("a1", "committed")
    sessions.db.execute("BEGIN IMMEDIATE")
    sessions.put("a1", "uncommitted")
    assert labels(store) == {"conversation-a1": "committed"}


def test_an_older_store_lacks_columns(sessions, store):
    sessions.put("a1", "old")
    sessions.db.execute("ALTER TABLE sessions DROP COLUMN retired_agent_session_id")
    assert labels(store) == {"conversation-a1": "old"}


def test_a_store_on_a_read_only_mount_gets_no_side_files(sessions, store, monkeypatch):
    sessions.put("a1", "backup")
    sessions.db.close()
    monkeypatch.setattr(os, "access", lambda path, mode: path != sessions.file.parent)  # Root may write anywhere.
    assert labels(store) == {"conversation-a1": "backup"}
    assert list(sessions.file.parent.iterdir()) == [sessions.file]


@pytest.mark.skipif(sys.platform != "linux", reason="XDG_CONFIG_HOME is Linux's")
def test_without_a_path_it_looks_where_agent_manager_does(mem, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    assert "agent-manager/state.db" in mem("source", "add", "sessions", "agent-manager", ok=1).stderr
    Sessions(tmp_path / "agent-manager").put("a1", "found")
    mem("source", "add", "sessions", "agent-manager")
    assert mem.json("source", "sync")["sources"][0]["unchanged"] == 1


@pytest.mark.parametrize(
    ("content", "complaint"), [(b"", "no table of sessions"), (b"not SQLite at all" * 20, "file is not a database")]
)
def test_another_file_is_named_as_such(sessions, store, content, complaint):
    sessions.db.close()
    sessions.file.write_bytes(content)
    assert complaint in sync(store, embed=False).sources[0].error


def test_a_locked_store_says_so(sessions, store, monkeypatch):
    monkeypatch.setattr(state, "BUSY_SECONDS", 0)
    monkeypatch.setattr(reading, "BACKOFF_SECONDS", ())
    sessions.db.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE")
    assert "locked by another process" in sync(store, embed=False).sources[0].error
