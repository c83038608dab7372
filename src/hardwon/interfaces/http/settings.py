"""The `server` section of `config.yaml`."""

import logging
import os
from datetime import date
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from hardwon.config import Config
from hardwon.errors import ConfigError
from hardwon.team.rights import Rights
from hardwon.team.wire import BATCH_BYTES

Url = Annotated[str, Meta(pattern=r"^https?://\S+$")]


class Oidc(Struct, frozen=True, forbid_unknown_fields=True):
    issuer: Url
    """Exactly as tokens give it in `iss`."""
    client_id: Annotated[str, Meta(min_length=1)]
    """Also the audience that tokens must name."""
    discovery_url: Url | None = None
    jwks_url: Url | None = None
    client_secret_env: str = ""
    client_secret_file: str = ""
    scopes: str = "openid profile"
    user_claim: str = "preferred_username"
    groups_claim: str = "groups"


class Token(Rights, frozen=True, kw_only=True):
    sha256: Annotated[str, Meta(pattern="^[0-9a-f]{64}$")]
    user: str = ""
    """Default: the token's name."""
    groups: tuple[str, ...] = ()
    expires: date | None = None
    """The first day, in UTC, on which it no longer works."""


class ServerSettings(Struct, frozen=True, forbid_unknown_fields=True):
    sign_in: bool = False
    """Set by `mem token`, so that the server stays closed when its last token is gone."""
    oidc: Oidc | None = None
    groups: dict[str, Rights] = {}
    tokens: dict[str, Token] = {}
    max_body_bytes: Annotated[int, Meta(ge=BATCH_BYTES)] = 8 << 20
    requests_per_second: Annotated[float, Meta(gt=0)] = 100

    @property
    def has_sign_in(self) -> bool:
        return bool(self.sign_in or self.oidc or self.groups or self.tokens)


def server_settings(config: Config) -> ServerSettings:
    # One by one first, so that a mistake is reported with its own line.
    raw = config.raw("server")
    for part, kind in (("groups", Rights), ("tokens", Token)):
        named = raw.get(part) if isinstance(raw, dict) else None
        for name in named if isinstance(named, dict) else ():
            config.convert(["server", part, name], kind)
    return config.section("server", ServerSettings)


class LiveSettings:
    """Follows the file, so that a token is revoked or a right granted without a restart."""

    def __init__(self, home: Path) -> None:
        self._home = home
        self._version = self._stat()
        self._settings = server_settings(Config(home))
        self.has_sign_in = self._settings.has_sign_in
        """Once on, it stays on until a restart: the server may be listening beyond loopback."""

    def current(self) -> ServerSettings:
        if (version := self._stat()) != self._version:
            try:
                settings = server_settings(Config(self._home))
                self.has_sign_in |= settings.has_sign_in
                self._settings = settings
            except ConfigError as error:
                logging.getLogger("hardwon").error("%s. The earlier server settings stay in force.", error)
            self._version = version
        return self._settings

    def _stat(self) -> tuple[int, int, int] | None:
        try:
            status = os.stat(self._home / "config.yaml")
        except OSError:
            return None
        return status.st_ino, status.st_mtime_ns, status.st_size
