"""Choosing where the indexes live."""

from pathlib import Path

from hardwon.config import Config
from hardwon.projections.embedded import EmbeddedBackend
from hardwon.projections.protocols import Backend


def configured_storage(home: Path, config: Config) -> tuple[Path, Backend]:
    """The log's folder, and the backend. Nothing is opened yet."""
    return home / "log", EmbeddedBackend(home)
