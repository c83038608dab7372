"""The blocks under `sources:` in `config.yaml`. Each is checked by itself, so a mistake in one stops no other."""

import re
from collections.abc import Mapping
from typing import Any, TypeAlias

import msgspec
from msgspec import Struct

from hardwon.config import Config, did_you_mean
from hardwon.errors import ConfigError
from hardwon.sources.connector import SourceConnector
from hardwon.sources.registry import connector_class, source_types

ConnectorClass: TypeAlias = type[SourceConnector]
COMMON_KEYS = ("type", "project")
NAME_RULE = "a source's name has up to 64 letters, digits, dots, dashes and underscores"
_NAME = re.compile(r"\w[\w.-]{0,63}")


class ConfiguredSource(Struct, frozen=True):
    name: str
    type: str
    project: str
    """A project's name; empty if it serves all."""
    connector: ConnectorClass
    settings: Any

    @property
    def location(self) -> str:
        path, url, bucket, prefix = (getattr(self.settings, key, "") for key in ("path", "url", "bucket", "prefix"))
        return f"s3://{bucket}/{prefix}" if bucket else str(path or url)


def blocks(config: Config) -> dict[str, Any]:
    found = config.raw("sources") or {}
    if not isinstance(found, dict):
        raise config.error(["sources"], "sources should hold a block for each name, such as `docs: {type: folder, …}`")
    return found


def configured_source(config: Config, name: str) -> ConfiguredSource:
    """Raises a `ConfigError` that names the line."""
    keys, block = ["sources", name], blocks(config)[name]
    if not _NAME.fullmatch(name):
        raise config.error(keys, NAME_RULE)
    if not isinstance(block, dict) or "type" not in block:
        raise config.error(keys, f'sources.{name} needs the setting "type", one of {", ".join(source_types())}')
    try:
        connector = connector_class(str(block["type"]))
    except ConfigError as error:
        raise config.error([*keys, "type"], str(error)) from error
    settings = config.convert(keys, connector.Settings, without=COMMON_KEYS)
    return ConfiguredSource(name, block["type"], str(block.get("project", "")), connector, settings)


def proposed_source(name: str, block: Mapping[str, Any]) -> ConfiguredSource:
    """A block that is not in the file yet, and must not get there with a mistake or a password in it."""
    if not _NAME.fullmatch(name):
        raise ConfigError(f'"{name}" will not do: {NAME_RULE}.')
    connector = connector_class(block["type"])
    given = {key: value for key, value in block.items() if key not in COMMON_KEYS}
    known = connector.Settings.__struct_encode_fields__
    for key in given.keys() - known:
        raise ConfigError(f'a source of type {block["type"]} has no setting "{key}"{did_you_mean(key, known)}')
    try:
        settings = msgspec.convert(given, connector.Settings, strict=False)
    except msgspec.ValidationError as error:
        complaint = str(error).replace("Object missing required field", "it needs the setting").replace("$.", "")
        raise ConfigError(f"source {name}: {complaint}") from None
    return ConfiguredSource(name, block["type"], block.get("project", ""), connector, settings)
