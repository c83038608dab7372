"""The events that the store itself reads: projects, writers and transcripts."""

from msgspec import Struct

from hardwon.types.events import EventType
from hardwon.types.turns import Transcript


class ProjectData(Struct, frozen=True, omit_defaults=True):
    """`project`: a name given, a place seen, or the key of the project that this one was merged into."""

    name: str = ""
    folder: str = ""
    remote: str = ""
    into: str = ""
    dropped: bool = False
    """The folder or the remote is no longer this project's."""


class WriterData(Struct, frozen=True):
    """`writer`, about a writer's id: whose streams those are, as a team server saw it."""

    author: str


PROJECT = EventType("project", ProjectData)
WRITER = EventType("writer", WriterData)
TRANSCRIPT = EventType("transcript", Transcript, quotes=True)
EVENTS = (PROJECT, WRITER, TRANSCRIPT)
