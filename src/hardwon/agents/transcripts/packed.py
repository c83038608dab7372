"""Conversations that are not kept as JSON Lines, but in one document or in a database, as if they were.

A conversation in a database has a path below the database's, such as `opencode.db/ses_1f`. Like `folders`, this
imports the standard library only.
"""

import os
from collections.abc import Iterator
from pathlib import Path

from hardwon.agents.registry import READ

_SUFFIXES = (".json", ".db")


def conversations_in(path: str) -> list[str] | None:
    """The paths of the conversations in a file, or None if it is of no such kind."""
    if not path.endswith(_SUFFIXES) or path.endswith(".meta.json"):
        return None
    found = (agent.packed.conversations(path) for agent in READ if agent.packs)
    return next((paths for paths in found if paths is not None), None)


def lines_of(path: Path) -> Iterator[bytes] | None:
    """None if it is an ordinary file. `OSError` or `ValueError` while iterating names the damage."""
    if not (path.name.endswith(_SUFFIXES) or path.parent.name.endswith(_SUFFIXES)):
        return None
    return next(filter(None, (agent.packed.lines(str(path)) for agent in READ if agent.packs)), None)


def status(path: str | Path) -> os.stat_result:
    """As `os.stat`. Of a conversation in a database, the size is an estimate."""
    database, name = os.path.split(path)
    if database.endswith(".db") and os.path.isfile(database):
        for agent in READ:
            if agent.packs and (found := agent.packed.changes(database).get(name)):
                size, seconds = found[0], found[1] / 1e9
                fields = (os.stat(database).st_mode, 0, 0, 1, 0, 0, size, 0, int(seconds), 0)
                return os.stat_result(fields, {"st_mtime": seconds, "st_mtime_ns": found[1]})
    return os.stat(path)
