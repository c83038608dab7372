"""What a source type has to provide. Hashing, redacting, logging, retrying and retiring are done for it."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, ClassVar, Protocol

from msgspec import Struct

from hardwon.types.documents import Found, Pipeline


class SourceSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The base of a connector's `Settings`, whose fields are the keys of its block in `config.yaml`."""


class Folders(Struct, frozen=True):
    """The folders of hardwon's own that concern a connector."""

    home: Path
    """`$MEM_HOME`. No connector reads from it, or hardwon would take in its own output."""
    cache: Path
    """This source's own folder, such as for a clone. It may be missing, and may be deleted between syncs."""


class SourceConnector(Protocol):
    """One source type. The constructor only keeps its arguments: `scan` does all reading."""

    pipeline: ClassVar[Pipeline]
    Settings: ClassVar[type[Any]]
    """A subclass of `SourceSettings`."""

    def __init__(self, settings: Any, folders: Folders) -> None: ...

    def scan(self) -> Iterator[Found]:
        """Yield everything that the source holds now.

        What is not yielded counts as gone, so a listing that cannot be completed must raise: `Unavailable` if another
        try may succeed, otherwise any `HardwonError`. One bad item is a `Skipped` with `failed` and its `key`.
        """
        ...
