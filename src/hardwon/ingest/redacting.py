"""Redacting the log again, when the rules have improved or lines have come from another store.

A line is rewritten where it stands, as an erasure does it. Its id stays, and with it every pin and verdict.
"""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import msgspec

from hardwon import redact
from hardwon.archive.events import TURN
from hardwon.home import write_atomically
from hardwon.log import lines
from hardwon.log.lines import ERASE, Envelope
from hardwon.log.streams import Log, Stream
from hardwon.redact.conversation import Secrets
from hardwon.redact.scan import MARKER
from hardwon.store.store import Store
from hardwon.types.turns import Call

DONE = "redacted"
"""A file that names the version of the rules by which the whole log has been redacted."""


def is_due(store: Store) -> bool:
    with suppress(FileNotFoundError):
        return (store.home / DONE).read_text(encoding="ascii", errors="replace") != str(redact.VERSION)
    return True


def redact_again(store: Store, after: Mapping[Stream, int] | None = None) -> int:
    """Do it if it is due; else for what lies beyond `after`, if that is given. Returns how many events changed."""
    if after is None and not is_due(store):
        return 0
    with store.locked():
        log, marker, count = store.log, store.home / DONE, 0
        was_killed, start = marker.exists() and not marker.stat().st_size, {} if is_due(store) else after or {}
        with store.reporter.task("Redacting what is stored", len(log.streams())) as advance:
            for stream in log.streams():
                if changes := _redacted(log, stream, start.get(stream, 0)):
                    marker.write_bytes(b"")  # until the indexes are rid of it too
                    log.replace(stream, changes)
                    count += len(changes)
                advance(1)
        if count or was_killed:
            store.rebuild()
        write_atomically(marker, str(redact.VERSION).encode())
    return count


def take_redactions(store: Store, other: Log, stream: Stream) -> int:
    """Adopt the lines that the other copy of a stream has redacted further, as by newer rules. Returns how many."""
    mark = MARKER.encode()
    changes = {
        own.seq: theirs
        for (own, ours), (event, theirs) in zip(store.log.read(stream), other.read(stream), strict=False)
        if (own.id, own.type, own.revision) == (event.id, event.type, event.revision)
        and theirs.count(mark) > ours.count(mark)
    }
    if changes:
        (store.home / DONE).write_bytes(b"")  # so that `redact_again` builds the indexes afresh
        store.log.replace(stream, changes)
    return len(changes)


def _redacted(log: Log, stream: Stream, after: int) -> dict[int, bytes]:
    changes, secrets, about = {}, Secrets(), ""
    for event, line in log.read(stream, after):
        if event.type == ERASE:
            continue
        if event.type == TURN.name and event.about != about:
            secrets, about = Secrets(), event.about
        with suppress(msgspec.DecodeError, RecursionError):  # no index shows such an event either
            data = msgspec.json.decode(event.data)
            if (safe := redact.redact_all(_in_its_setting(event, data, secrets))) != data:
                changes[event.seq] = lines.with_data(line, safe)
    return changes


def _in_its_setting(event: Envelope, data: Any, secrets: Secrets) -> Any:
    if event.type != TURN.name or not isinstance(text := data.get("text") if isinstance(data, dict) else 0, str):
        return data
    if not data.get("call"):
        return data | {"text": secrets.message(text, by_person=data.get("role") == "user")}
    from hardwon.ingest.withholding import without_files

    call = msgspec.convert(data["call"], Call)
    typed, output = secrets.call(call.kind, call.text, call.path, text)
    return data | {"text": without_files(call, output), "call": data["call"] | {"text": typed}}
