"""What a mapper remembers of the intents that it has met."""

from typing import Protocol

from hardwon.catalog.events import MappingData
from hardwon.catalog.types import Mapping, with_mapping
from hardwon.types.events import now


class Mappings(Protocol):
    def of(self, intent_hash: str) -> list[Mapping]: ...

    def record(self, intent_hash: str, news: MappingData) -> None:
        """Remember a verdict, or that a mapping was used."""
        ...


class MappingsInMemory:
    def __init__(self) -> None:
        self._rows: dict[str, list[Mapping]] = {}

    def of(self, intent_hash: str) -> list[Mapping]:
        return self._rows.get(intent_hash, [])

    def record(self, intent_hash: str, news: MappingData) -> None:
        self._rows[intent_hash] = with_mapping(self.of(intent_hash), intent_hash, news, now())
