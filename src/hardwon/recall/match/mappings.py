"""What a mapper remembers of the intents that it has met."""

from datetime import UTC, datetime
from typing import Protocol

from hardwon.types.catalog import Mapping, with_mapping


class Mappings(Protocol):
    def of(self, intent_hash: str) -> list[Mapping]: ...

    def record(self, mapping: Mapping) -> None:
        """Remember a verdict, or that a mapping was used."""
        ...


class MappingsInMemory:
    def __init__(self) -> None:
        self._rows: dict[str, list[Mapping]] = {}

    def of(self, intent_hash: str) -> list[Mapping]:
        return self._rows.get(intent_hash, [])

    def record(self, mapping: Mapping) -> None:
        self._rows[mapping.intent_hash] = with_mapping(self.of(mapping.intent_hash), mapping)


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")
