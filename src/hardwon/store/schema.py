"""The record store's tables. They are never migrated: a change of `LAYOUT` builds a new generation from the log."""

from hardwon.signature import VERSION as SIGNATURES

LAYOUT = f"5.{SIGNATURES}"
"""Raise the first number whenever a table, an index or what a fold builds changes."""

TABLES = (
    "CREATE TABLE meta (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "CREATE TABLE cursors (stream TEXT PRIMARY KEY, seq BIGINT NOT NULL, id TEXT NOT NULL)",
    "CREATE TABLE erased (id TEXT PRIMARY KEY)",
    # The live events: one for each id.
    """CREATE TABLE events (id TEXT PRIMARY KEY, type TEXT NOT NULL, project TEXT NOT NULL, about TEXT NOT NULL,
        time TEXT NOT NULL, revision BIGINT NOT NULL, writer TEXT NOT NULL, author TEXT NOT NULL,
        sources TEXT NOT NULL, data TEXT NOT NULL)""",
    "CREATE INDEX events_by_subject ON events (type, about)",
    "CREATE INDEX events_by_project ON events (project, type)",
    # Groups of events whose nodes must be built again.
    """CREATE TABLE unsettled (fold TEXT NOT NULL, project TEXT NOT NULL, about TEXT NOT NULL,
        PRIMARY KEY (fold, project, about))""",
    """CREATE TABLE nodes (id TEXT PRIMARY KEY, owner TEXT NOT NULL, project TEXT NOT NULL, level TEXT NOT NULL,
        kind TEXT NOT NULL, corpus TEXT NOT NULL, time TEXT NOT NULL, entry TEXT NOT NULL)""",
    "CREATE INDEX nodes_by_owner ON nodes (owner)",
    "CREATE INDEX nodes_by_kind ON nodes (kind, project, level, time)",
    "CREATE TABLE marks (id TEXT NOT NULL, owner TEXT NOT NULL, mark TEXT NOT NULL, PRIMARY KEY (owner, id))",
    "CREATE INDEX marks_by_id ON marks (id)",
    # What each later projection has yet to bring up to date: its lag.
    """CREATE TABLE due (target TEXT NOT NULL, corpus TEXT NOT NULL, rank BIGINT NOT NULL, id TEXT NOT NULL,
        PRIMARY KEY (target, corpus, rank, id))""",
    "CREATE TABLE notes (path TEXT PRIMARY KEY, owner TEXT NOT NULL, digest TEXT NOT NULL)",
    "CREATE INDEX notes_by_owner ON notes (owner)",
)


def fold_table(name: str) -> tuple[str, ...]:
    return (
        f"""CREATE TABLE {name} (owner TEXT NOT NULL, key TEXT NOT NULL, project TEXT NOT NULL, data TEXT NOT NULL,
        rank DOUBLE PRECISION NOT NULL, PRIMARY KEY (owner, key))""",
        f"CREATE INDEX {name}_by_key ON {name} (key, project)",
        f"CREATE INDEX {name}_by_project ON {name} (project, rank, key, owner)",
    )
