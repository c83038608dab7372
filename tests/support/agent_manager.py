"""A stand-in for agent-manager: a store with its tables and journal mode. The Go program itself is not run."""

import sqlite3

CREATED = 1_772_442_000_123_456_789
SCHEMA = """
PRAGMA journal_mode = WAL;
CREATE TABLE sessions (id TEXT PRIMARY KEY, name TEXT NOT NULL, tool TEXT NOT NULL, group_name TEXT NOT NULL,
    created_at INTEGER NOT NULL, agent_session_id TEXT NOT NULL, retired_agent_session_id TEXT NOT NULL,
    launch_prompt TEXT NOT NULL, snapshot TEXT NOT NULL);
CREATE TABLE groups (name TEXT PRIMARY KEY, sort_order INTEGER NOT NULL DEFAULT 0);
CREATE TABLE review_bases (session_id TEXT, repo_root TEXT, base_ref TEXT, PRIMARY KEY (session_id, repo_root));
CREATE TABLE session_inbox (id INTEGER PRIMARY KEY AUTOINCREMENT, body TEXT NOT NULL, read_at INTEGER);
"""


class Sessions:
    """It keeps its connection open, as the program does, so the latest rows are in the WAL alone."""

    def __init__(self, folder):
        folder.mkdir(parents=True)
        self.file = folder / "state.db"
        self.block = {"type": "agent-manager", "path": str(self.file)}
        self.db = sqlite3.connect(self.file, isolation_level=None)
        self.db.executescript(SCHEMA)

    def put(self, id_, name, *, group="", conversation=None, earlier="", prompt="", screen=""):
        conversation = f"conversation-{id_}" if conversation is None else conversation
        row = (id_, name, "claude", group, CREATED, conversation, earlier, prompt, screen)
        self.db.execute("INSERT OR REPLACE INTO sessions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row)

    def delete(self, id_):
        self.db.execute("DELETE FROM sessions WHERE id = ?", [id_])

    def cut_off(self):
        self.db.close()
        self.file.unlink()
