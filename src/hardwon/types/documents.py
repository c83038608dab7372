"""What a source's connector hands over."""

from collections.abc import Callable
from typing import Any, Literal

from msgspec import Struct

from hardwon.types.events import EventType

Pipeline = Literal["transcripts", "documents", "catalog", "labels"]
"""Where a source's items go: to the gate, to level R, to matching, or onto transcripts."""


class Document(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One reference page, as text with `\\n` line ends."""

    key: str
    """Names it within its source, the same from one sync to the next: usually a relative path."""
    path: str
    """Where a person finds it: an absolute path or a URL."""
    text: str
    format: Literal["markdown", "text", "converted"] = "markdown"
    """`converted` is Markdown made from another format: its lines are not those of `path`, so no hit cites them."""
    title: str = ""
    details: dict[str, Any] = {}
    """Facts shown with each hit, such as `tags`. A change here is a change of the document."""
    commit: str = ""
    """The git commit it was read from. A new commit alone is no change: the old one still holds these lines."""


class Entry(Struct, frozen=True, kw_only=True):
    """A structured item, such as a playbook, a skill or a transcript's label. `data` holds only what JSON can."""

    key: str
    path: str
    kind: str
    data: dict[str, Any]


class TranscriptPath(Struct, frozen=True):
    """A transcript, or a folder of them, for ingest to read."""

    path: str


class Deferred(Struct, frozen=True, kw_only=True):
    """An item that is costly to fetch or convert. `read` is not called while `version` stays the same.

    It is called before the scan goes on. It raises `Unavailable` if another try may succeed, else any `HardwonError`.
    """

    key: str
    path: str
    version: str
    read: Callable[[], "Document | Entry | Skipped"]


class Skipped(Struct, frozen=True):
    """Something that was left out, and why."""

    path: str
    reason: str
    failed: bool = False
    """It should have been read. Its stored version stays, and the sync reports a failure."""
    key: str = ""
    """Of a failed item. Without one, the listing counts as incomplete and nothing at all is retired."""


Found = Document | Entry | TranscriptPath | Deferred | Skipped


class DocumentData(Document, frozen=True, kw_only=True, omit_defaults=True):
    """A `document` event."""

    source: str


class EntryData(Entry, frozen=True, kw_only=True):
    """An `entry` event."""

    source: str


DOCUMENT = EventType("document", DocumentData, "archive", quotes=True)
ENTRY = EventType("entry", EntryData, "archive", quotes=True)
