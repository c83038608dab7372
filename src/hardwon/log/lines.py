"""One event as one line: the envelope and its checksum."""

import hashlib
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Raw, Struct, field

from hardwon.errors import LogError
from hardwon.ids import is_id
from hardwon.types.events import Draft

ENVELOPE = 1
STUB, LOST, ERASE = "stub", "lost", "erase"
_SEAL = b',"sum":"'
_SEAL_LENGTH = len(_SEAL) + 16 + len(b'"}')
_Count = Annotated[int, Meta(ge=0, le=2**53)]


class NewerEnvelope(LogError):
    """Only a later release can read this log."""


class Envelope(Struct, frozen=True, omit_defaults=True):
    v: int
    seq: _Count
    type: str
    id: str
    about: str = ""
    sources: tuple[str, ...] = field(default=(), name="from")
    time: str = ""
    revision: _Count = field(default=0, name="rev")
    author: str = field(default="", name="by")
    data: Raw = Raw(b"{}")


class _Version(Struct):
    v: int


_encode = msgspec.json.Encoder().encode
_decode = msgspec.json.Decoder(Envelope).decode


def encode(draft: Draft, seq: int, author: str = "") -> bytes:
    data = draft.data if isinstance(draft.data, Raw) else Raw(_encode(draft.data))
    head = (ENVELOPE, seq, draft.type, draft.id, draft.about, draft.sources, draft.time, draft.revision)
    return _seal(Envelope(*head, author, data))


def placeholder(kind: str, seq: int, event_id: str) -> bytes:
    """What stands in for an event that was erased (`STUB`) or damaged (`LOST`)."""
    return _seal({"v": ENVELOPE, "seq": seq, "type": kind, "id": event_id})


def renumber(line: bytes, seq: int) -> bytes:
    """The same event, unknown fields included, for another place in a stream."""
    return _changed(line, seq=seq)


def with_data(line: bytes, data: object) -> bytes:
    """The same event, unknown fields included, after its data was redacted again."""
    return _changed(line, data=data)


def _changed(line: bytes, **changes: object) -> bytes:
    fields: dict[str, Any] = msgspec.json.decode(line, type=dict[str, Raw])
    del fields["sum"]
    return _seal(fields | changes)


def decode(line: bytes) -> Envelope:
    """Raises `ValueError` with the cause if the line is damaged, and `NewerEnvelope`."""
    line = line.rstrip(b"\r\n")
    try:
        if line[-_SEAL_LENGTH:] != _checksum(line[:-_SEAL_LENGTH]):
            raise ValueError("its checksum does not match")
        event = _decode(line)
        if event.v != ENVELOPE:
            raise ValueError(f"envelope version {event.v}")
        if not is_id(event.id):
            raise ValueError("its id is not 24 hex digits")
        return event
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        _refuse_if_newer(line)
        raise ValueError(str(error)) from None


def _refuse_if_newer(line: bytes) -> None:
    try:
        version = msgspec.json.decode(line, type=_Version).v
    except (ValueError, msgspec.DecodeError, RecursionError):
        return
    if version > ENVELOPE:
        raise NewerEnvelope(
            f"a newer hardwon wrote it (log format {version}; this one reads {ENVELOPE}). Upgrade hardwon."
        )


def _seal(fields: object) -> bytes:
    opening = _encode(fields)[:-1]
    return opening + _checksum(opening) + b"\n"


def _checksum(opening: bytes) -> bytes:
    return _SEAL + hashlib.sha256(opening).hexdigest()[:16].encode() + b'"}'
