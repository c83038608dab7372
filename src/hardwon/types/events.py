"""Events before and after they are logged. docs/log-format.md describes them."""

import os
from datetime import UTC, datetime
from typing import Any, Generic, Literal, TypeVar

from msgspec import Struct

from hardwon.ids import ID_LENGTH

T = TypeVar("T")

StreamClass = Literal["memory", "archive"]
SHARED = "0" * ID_LENGTH
"""The key of the reserved project, for references, catalogs and whatever else belongs to no project."""


class Draft(Struct, frozen=True):
    """An event to append. `data` is a Struct or a dict."""

    type: str
    id: str
    data: Any
    about: str = ""
    """The thing that it concerns: a transcript, a document, a node. Folds and look-ups group by it."""
    sources: tuple[str, ...] = ()
    """The records that it derives from. Erasing one of them erases it."""
    time: str = ""
    revision: int = 0
    """Of events with one id, the highest revision counts."""
    stream: StreamClass = "memory"


class EventType(Struct, Generic[T], frozen=True):
    """Declared once, in its feature's `events.py`. Its shape may gain fields with a default, and never loses one."""

    name: str
    shape: type[T]
    stream: StreamClass = "memory"
    quotes: bool = False
    """It takes its text from its first source, which an erasure of that text must reach too."""

    def draft(
        self,
        id: str,
        data: T | dict[str, Any],
        about: str = "",
        sources: tuple[str, ...] = (),
        time: str = "",
        revision: int = 0,
    ) -> Draft:
        return Draft(self.name, id, data, about, sources, time, revision, self.stream)


class Event(Struct, Generic[T], frozen=True):
    """A live event, as the record store returns it."""

    type: str
    id: str
    data: T
    about: str
    sources: tuple[str, ...]
    time: str
    revision: int
    project: str
    author: str
    writer: str = ""


def new_id() -> str:
    """For what a person does. It is random, because an id outlasts an erasure and must tell nothing."""
    return os.urandom(ID_LENGTH // 2).hex()


def now() -> str:
    return stamp(datetime.now(UTC))


def stamp(moment: datetime) -> str:
    """A time in UTC as the log writes it."""
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
