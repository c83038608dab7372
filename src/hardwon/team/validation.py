"""Whether a pushed line is fit for a log. One that is not is refused and named, never edited."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any

import msgspec

from hardwon.errors import HardwonError
from hardwon.ids import is_id
from hardwon.log.lines import ERASE, Envelope
from hardwon.redact import redact_all, secret_kinds
from hardwon.store.features import Features, Fold
from hardwon.store.records import Row, decoder
from hardwon.text.plain import printable
from hardwon.types.events import Event

LONGEST_SUBJECT = 1000
_TYPE = re.compile(r"[a-z][a-z0-9_.-]{0,39}")
_TIME = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}(\.[0-9]{1,9})?Z")
_UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")


class Refused(HardwonError):
    """A pushed event is unfit. Those before it are stored."""

    def __init__(self, event: Envelope, fault: str) -> None:
        name = f" ({event.type} {event.id})" if _TYPE.fullmatch(event.type) else ""
        advice = f" To go on without it, run `mem forget {event.id}` and push again." if name else ""
        super().__init__(f"Event {event.seq}{name} is refused: {fault}.{advice}")
        self.seq = event.seq


def validate(features: Features, event: Envelope, line: bytes, user: str) -> None:
    """Raises `Refused`. The message never quotes the event."""
    if fault := _envelope_fault(event, user) or _shape_fault(features, event) or _text_fault(line):
        raise Refused(event, fault)


def try_folds(features: Features, project: str, events: Sequence[Envelope]) -> None:
    """Raises `Refused` for an event that a fold fails on: in the log it would stop every store that pulled it."""
    for fold in features.folds:
        groups: dict[str, list[Envelope]] = defaultdict(list)
        for event in events:
            if fold.reads(event.type):
                groups[event.about if fold.per == "about" else ""].append(event)
        for group in groups.values():
            if not _builds(fold, project, group):
                culprit = next((event for event in group if not _builds(fold, project, [event])), group[-1])
                raise Refused(culprit, "it cannot be indexed")


def _envelope_fault(event: Envelope, user: str) -> str:
    if not _TYPE.fullmatch(event.type):
        return "its type is no lower-case name"
    if not all(map(is_id, event.sources)):
        return "an id is not 24 hex digits"
    if event.time and not _is_time(event.time):
        return "its time is not UTC in ISO 8601"
    if len(event.about) > LONGEST_SUBJECT or printable(event.about) != event.about:
        return "its subject is too long or holds a control character"
    return "it is signed with another user's name" if event.author not in ("", user) else ""


def _is_time(text: str) -> bool:
    with suppress(ValueError):
        return bool(_TIME.fullmatch(text) and datetime.fromisoformat(text))
    return False


def _shape_fault(features: Features, event: Envelope) -> str:
    known = features.events.get(event.type)
    try:
        fitted = decoder(known.shape if known else dict).decode(event.data)
    except (ValueError, msgspec.DecodeError, RecursionError):
        return "its data does not fit its type (is the server older than the client?)"
    return "an id is not 24 hex digits" if event.type == ERASE and not all(map(is_id, fitted.records)) else ""


def _text_fault(line: bytes) -> str:
    """It reads the whole line, so that neither an unknown field nor a repeated one can hide a secret."""
    try:
        fields = json.loads(line.decode("utf-8"), object_pairs_hook=_without_repeats)
        del fields["sum"]
        texts = list(_strings(fields))
        if any(map(_UNSTORABLE.search, texts)):
            return "it holds a NUL or half a surrogate pair"
        unmasked = [plain for text in texts if (plain := printable(text)) != text]
        if redact_all([fields, unmasked]) == [fields, unmasked]:
            return ""
    except (ValueError, RecursionError):
        return "it is not UTF-8, repeats a field or is nested too deeply"
    kinds = dict.fromkeys(kind for text in [*texts, *unmasked] for kind in secret_kinds(text))
    return f"it holds a secret ({', '.join(kinds) or 'a field named for a credential'})"


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(fields := dict(pairs)) < len(pairs):
        raise ValueError("a repeated field")
    return fields


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from _strings(item)


def _builds(fold: Fold, project: str, group: Sequence[Envelope]) -> bool:
    shapes = {type_.name: type_.shape for type_ in fold.types}
    tables = {table.name: table.shape for table in fold.tables}
    events = [
        Event(e.type, e.id, decoder(shapes[e.type]).decode(e.data), e.about, e.sources, e.time, 0, project, "")
        for e in sorted({event.id: event for event in group}.values(), key=lambda event: (event.time, event.id))
    ]
    try:
        for built in fold.build(project, events):
            stored = msgspec.json.encode(built.data if isinstance(built, Row) else built)
            decoder(tables[built.table] if isinstance(built, Row) else type(built)).decode(stored)  # as readers will
    except Exception:
        return False
    return True
