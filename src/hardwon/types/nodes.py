"""Nodes: what the projections hold and what a search returns."""

from collections.abc import Iterable
from typing import Any, Literal

from msgspec import Struct

from hardwon.errors import HardwonError

Level = Literal["T", "L0", "L1", "L2", "R", "C"]
"""`C` marks catalog entries. They are for matching only, and no query or export shows them."""

LEVELS: tuple[Level, ...] = ("L0", "L1", "L2", "T", "R")
DEFAULT_LEVELS: tuple[Level, ...] = ("L0", "L1", "L2", "T")


class Source(Struct, frozen=True):
    """The file and line that a node comes from."""

    path: str
    line: int


class Node(Struct, frozen=True, kw_only=True):
    """One piece of memory, archive or reference text."""

    id: str
    level: Level
    kind: str
    """`passage` and `call` (T); `evidence`, `note` and `case` (L0); `memory` (L1); `brief` (L2); `section` (R)."""
    project: str
    """The project's name in replies, and its key inside the store."""
    text: str
    source: Source | None = None
    parents: tuple[str, ...] = ()
    time: str = ""
    agent: str = ""
    standing: str = ""
    author: str = ""
    """Who contributed it to a shared memory; empty for one's own."""
    details: dict[str, Any] = {}
    """Facts that depend on the kind, such as `role`, `branch`, `commit`, `pinned` or `superseded_by`."""


def parse_levels(levels: str | Iterable[str]) -> tuple[str, ...]:
    """From `L0,T`, `all`, or several names."""
    wanted = [level.strip().upper() for level in (levels.split(",") if isinstance(levels, str) else levels)]
    if unknown := [level for level in wanted if level not in (*LEVELS, "ALL")]:
        raise HardwonError(f'There is no level "{unknown[0]}". Use any of {",".join(LEVELS)}, or all.')
    return LEVELS if "ALL" in wanted else tuple(wanted)
