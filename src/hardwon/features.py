"""The one list of what each feature hands to the store."""

import os
from functools import cache
from importlib import import_module

from hardwon.store.features import Features
from hardwon.store.store import Store
from hardwon.types.reporting import Reporter

EVENTS = (
    "log.events",
    "store.events",
    "agents.events",
    "archive.events",
    "gate.events",
    "gate.llm.events",
    "failures.events",
    "brief.curate.events",
    "ingest.events",
    "ingest.pausing",
    "sources.events",
    "catalog.events",
    "training.events",
)
"""Each of these modules lists its own in `EVENTS`."""
FOLDS = ("archive.passages", "archive.titles", "failures.fold", "brief.fold", "sources.fold", "catalog.fold")
"""Each of these modules lists its own in `FOLDS`."""


def open_store(home: str | os.PathLike[str] | None = None, reporter: Reporter | None = None) -> Store:
    return Store(features, home, reporter)


@cache
def features() -> Features:
    """Imported on first use, so that a command which only reads pays for none of them."""
    from hardwon.hook.prepare import HOOK_TABLES

    events = {type_.name: type_ for name in EVENTS for type_ in import_module(f"hardwon.{name}").EVENTS}
    return Features(
        events, tuple(fold for name in FOLDS for fold in import_module(f"hardwon.{name}").FOLDS), HOOK_TABLES
    )
