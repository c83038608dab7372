"""What features hand to the store: their event types, their folds, and the tables that hooks read."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal

from msgspec import Struct

from hardwon.store.records import Records, Row, Table
from hardwon.types.events import Event, EventType
from hardwon.types.indexed import Indexed


class Gather(Struct, frozen=True):
    """How a fold over a whole project reads what folds over its parts have prepared, at a cost that does not grow.

    It gets the `best` rows by rank, and each row whose key is the `about` or a source of one of its own events. A row
    comes as an event without a time, whose type is the table's name, whose id is the key, and which is about the part.
    """

    table: Table[Any]
    best: int = 0


class Mark(Struct, frozen=True, omit_defaults=True):
    """What a fold over a whole project says of a node that a fold over a part built from the event with this id."""

    id: str
    details: dict[str, Any] = {}
    """They join the node's own."""
    hidden: bool = False


class Fold(Struct, frozen=True):
    """A pure function of the events that it is given: it reads no clock, file, table or model."""

    name: str
    types: tuple[EventType[Any], ...]
    per: Literal["project", "about"]
    """What makes a group: all of a project's events, or those of a project that are about one thing."""
    build: Callable[[str, Sequence[Event[Any]]], Iterable[Indexed | Row | Mark]]
    """From a project's key and a whole group in (time, id) order, to all of that group's nodes and rows."""
    notes: Callable[[Records, str], Mapping[str, str]] | None = None
    """From a project's key to this fold's vault notes for it, by path."""
    tables: tuple[Table[Any], ...] = ()
    shared_types: tuple[EventType[Any], ...] = ()
    """Those of `types` whose events in the reserved project join every project's group."""
    gathers: tuple[Gather, ...] = ()
    part_notes: Callable[[Records, str, str], Mapping[str, str]] | None = None
    """As `notes`, for one part of a project, by its `about`. It is called again when any fold rebuilds that part."""

    def reads(self, type_name: str) -> bool:
        return any(type_.name == type_name for type_ in self.types)


class HookTable(Struct, frozen=True):
    """A table of the file that hooks read."""

    name: str
    columns: str
    """As in CREATE TABLE. One of them is `project`."""
    rows: Callable[[Records, str], Iterable[tuple[Any, ...]]]
    """From a project's key to its rows."""
    whole: bool = False
    """One project's change can alter another's rows, so `rows` gives those of all, whichever key it gets."""


class Features(Struct, frozen=True):
    events: Mapping[str, EventType[Any]]
    """By name."""
    folds: tuple[Fold, ...]
    hook_tables: tuple[HookTable, ...]
