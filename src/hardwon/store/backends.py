"""Choosing where the indexes live."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from hardwon.config import Config
from hardwon.errors import MissingExtra
from hardwon.log.streams import Log
from hardwon.store.embedded import EmbeddedBackend
from hardwon.store.protocols import Backend

if TYPE_CHECKING:
    from hardwon.store.postgres.backend import PostgresBackend


def configured_storage(home: Path, config: Config) -> tuple[Path, Backend]:
    """The log's folder, and the backend. Nothing is opened yet."""
    if not config.has("storage"):
        return home / "log", EmbeddedBackend(home)
    return _on_servers(home, config)


@contextmanager
def scratch_storage(config: Config, home: Path) -> Iterator[None]:
    """Give an empty `home` the same servers under a name and a log of its own, and clear them of it afterwards."""
    if not config.has("storage"):
        yield
        return
    from hardwon.store.storage import LONGEST_NAME, StorageSettings

    name = f"{config.section('storage', StorageSettings).name[: LONGEST_NAME - 9]}_{os.urandom(4).hex()}"
    (scratch := Config(home)).set(["storage"], config.raw("storage") | {"name": name, "log": ""})
    try:
        yield
    finally:
        _on_servers(home, scratch)[1].destroy()


def _on_servers(home: Path, config: Config) -> "tuple[Path, PostgresBackend]":
    from hardwon.store.storage import StorageSettings

    settings = config.section("storage", StorageSettings)
    log = home / os.path.expanduser(settings.log or "log")
    if Log(home / "log").streams() and log.resolve() != (home / "log").resolve():
        # They would seem forgotten, and no erasure would reach them.
        raise config.error(["storage", "log"], f"{home / 'log'} still holds events. Move all that is in it to {log}")
    try:
        from hardwon.store.postgres.backend import PostgresBackend
    except ImportError as error:
        raise MissingExtra("storage.postgres", "postgres") from error
    return log, PostgresBackend(home, log, settings)
