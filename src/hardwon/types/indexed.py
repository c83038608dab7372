"""Nodes as the indexes take them, and the filter that every index applies."""

from typing import NamedTuple

from msgspec import Struct

from hardwon.types.nodes import Node

MEMORY, REFERENCE, CATALOG, DRAFTS = CORPORA = ("memory", "reference", "catalog", "drafts")
"""Each corpus has indexes of its own, because BM25 statistics are per index: adding docs must shift no score."""


class Indexed(Struct, frozen=True, omit_defaults=True):
    """A node, and how it is found. Without `words` and `meaning` it is in no search index."""

    node: Node
    words: str = ""
    """The text for the lexical index."""
    context: str = ""
    """Words around it, such as headings, that count for less."""
    meaning: str = ""
    """The text to embed."""
    group: str = ""
    """The key of its transcript or document."""
    corpus: str = MEMORY


class Facets(NamedTuple):
    """What a filter tests, apart from time."""

    project: str
    level: str
    kind: str
    agent: str
    standing: str

    @classmethod
    def of(cls, node: Node) -> "Facets":
        return cls(node.project, node.level, node.kind, node.agent, node.standing)


class Filter(Struct, frozen=True):
    """The values allowed for each facet; `None` allows all. Times are ISO text, `since` inclusive and `until` not."""

    project: frozenset[str] | None = None
    level: frozenset[str] | None = None
    kind: frozenset[str] | None = None
    agent: frozenset[str] | None = None
    standing: frozenset[str] | None = None
    since: str = ""
    until: str = ""

    @property
    def facets(self) -> dict[str, frozenset[str]]:
        return {name: allowed for name in Facets._fields if (allowed := getattr(self, name)) is not None}

    def allows(self, facets: Facets) -> bool:
        return all(getattr(facets, name) in allowed for name, allowed in self.facets.items())

    def allows_time(self, time: str) -> bool:
        if not (self.since or self.until):
            return True
        return bool(time) and self.since <= time and (not self.until or time < self.until)


def time_number(time: str) -> int:
    """ISO text as a number that sorts the same, such as 20260302090000; 0 if there is no time."""
    digits = "".join(filter("0123456789".__contains__, time[:19]))[:14]
    return int(digits.ljust(14, "0"))
