"""OpenCode's sessions as lines: a header, then each part with its message. They come from its database or an export.

OpenCode writes to the database meanwhile, so it is opened read-only, and a reply that is still coming is left out.
"""

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import lru_cache
from pathlib import Path

from hardwon.agents.paths import begins_with

_EXPORT = r'\{\s*"info":\s*\{\s*"id":\s*"ses_'
_BYTES_PER_MESSAGE = 4000
# A prompt's row is written again with all the diffs that it led to, so only what never changes is taken from it.
_PARTS = """
    SELECT json_object('role', json_extract(message.data, '$.role'), 'path', json_extract(message.data, '$.path'),
        'time', json_object('created', message.time_created), 'summary', json_type(message.data, '$.summary') = 'true'),
        part.id, part.data
    FROM message JOIN part ON part.message_id = message.id
    WHERE message.session_id = :id AND (json_extract(message.data, '$.role') = 'user'
        OR json_extract(message.data, '$.time.completed') IS NOT NULL
        OR EXISTS (SELECT 1 FROM message AS later WHERE later.session_id = :id
            AND later.time_created > message.time_created AND json_extract(later.data, '$.role') != 'user'))
    ORDER BY message.time_created, message.id, part.id"""


def conversations(path: str) -> list[str] | None:
    if not _is_database(path):
        return [path] if begins_with(path, _EXPORT) else None
    try:
        return [os.path.join(path, session) for session in changes(path)]
    except OSError:
        return [path]  # opening it will say what is wrong


def changes(database: str) -> dict[str, tuple[int, int]]:
    """For each session, about how many bytes it has, and when it last changed in nanoseconds."""
    files = [os.stat(path) for path in (database, f"{database}-wal") if os.path.exists(path)]
    return _changes(database, tuple((file.st_size, file.st_mtime_ns) for file in files))


def holds(database: str, session: str) -> bool:
    with suppress(OSError), _opened(database) as db:
        return bool(db.execute("SELECT 1 FROM session WHERE id = ?", [session]).fetchone())
    return False


def lines(path: str) -> Iterator[bytes] | None:
    database, session = os.path.split(path)
    if _is_database(database):
        return _stored(database, session)
    if _is_database(path):
        return _stored(path, "")
    return _exported(path) if begins_with(path, _EXPORT) else None


def _is_database(path: str) -> bool:
    named = os.path.basename(path).startswith("opencode") or os.path.basename(path) == os.environ.get("OPENCODE_DB")
    return named and path.endswith(".db") and os.path.isfile(path)


@lru_cache(maxsize=4)
def _changes(database: str, version: object) -> dict[str, tuple[int, int]]:
    with _opened(database) as db:
        rows = db.execute("SELECT session_id, count(*), max(time_updated) FROM message GROUP BY session_id")
        return {session: (count * _BYTES_PER_MESSAGE, updated * 10**6) for session, count, updated in rows}


@contextmanager
def _opened(database: str) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(f"{Path(database).absolute().as_uri()}?mode=ro", uri=True)) as db:
            yield db
    except sqlite3.Error as error:
        raise OSError(0, f"it is no OpenCode database that hardwon understands ({error})") from error


def _stored(database: str, session: str) -> Iterator[bytes]:
    with _opened(database) as db:
        sql = "SELECT directory, parent_id, permission FROM session WHERE id = ?"
        for folder, parent, permission in db.execute(sql, [session]).fetchall():
            info = {"id": session, "directory": folder, "parentID": parent, "permission": json.loads(permission or "0")}
            yield _line({"session": info})
        db.text_factory = bytes
        for message, part_id, part in db.execute(_PARTS, {"id": session}):
            yield b'{"message":%b,"id":"%b","part":%b}\n' % (message, part_id, part.replace(b"\n", b" "))


def _exported(path: str) -> Iterator[bytes]:
    with open(path, "rb") as file:
        export = json.load(file)
    yield _line({"session": export["info"]})
    for message in export.get("messages") or ():
        info = message["info"] | {"summary": message["info"].get("summary") is True}
        yield from (_line({"message": info, "id": part["id"], "part": part}) for part in message["parts"])


def _line(record: object) -> bytes:
    return json.dumps(record).encode() + b"\n"
