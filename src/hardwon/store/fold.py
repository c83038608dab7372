"""Folds turn groups of live events into nodes. Every module here lists its own in `FOLDS`.

A fold is a pure function of the events that it is given: it reads no clock, no file and no model.
"""

import importlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from typing import Any, Literal

from msgspec import Struct

from hardwon.store.records import Records
from hardwon.types.events import Event
from hardwon.types.indexed import Indexed

FOLD_MODULES = (
    "hardwon.archive.passages",
    "hardwon.failures.fold",
    "hardwon.catalog.fold",
    "hardwon.archive.titles",
    "hardwon.brief.fold",
    "hardwon.sources.fold",
)


class Fold(Struct, frozen=True):
    name: str
    types: Mapping[str, Any]
    """The event types that it reads, each with the shape of its data."""
    per: Literal["project", "about"]
    """What makes a group: all of a project's events, or those of a project that are about one thing."""
    build: Callable[[Records, str, Sequence[Event[Any]]], Iterable[Indexed]]
    """From a project's key and a whole group in (time, id) order, to all of that group's nodes."""
    notes: Callable[[Records, str], Mapping[str, str]] | None = None
    """From a project's key to this fold's vault notes for it, by path."""
    tables: tuple[str, ...] = ()
    """Statements that create tables of its own, which `build` keeps."""
    shared_types: tuple[str, ...] = ()
    """Types whose events in the reserved project join every project's group."""


@cache
def all_folds() -> tuple[Fold, ...]:
    modules = map(importlib.import_module, FOLD_MODULES)
    return tuple(fold for module in modules for fold in module.FOLDS)
