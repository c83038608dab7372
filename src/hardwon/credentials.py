"""Credentials. `config.yaml` says where one is kept, and never holds it."""

import os
from typing import TYPE_CHECKING, Annotated
from urllib.parse import urlsplit

from msgspec import Meta

from hardwon.config import read_secret
from hardwon.errors import ConfigError

if TYPE_CHECKING:
    from ssl import SSLContext

VariableName = Annotated[str, Meta(pattern="^([A-Z_][A-Z0-9_]*)?$")]
"""In capitals, so that a token pasted in its place is refused before it is saved or shown."""


def credential(variable: str, file: str = "") -> str:
    """Like `read_secret`, and fit for an HTTP header: a client's complaint about a header would quote it."""
    value = read_secret(variable, file)
    if (variable or file) and not (value and value.isascii() and value.isprintable()):
        raise ConfigError(f"{file or variable} should hold the credential alone, as one line of ASCII.")
    return value


def refuse_login_in(url: str) -> None:
    """For a `Settings.__post_init__`: a URL is shown and logged, so it must not hold a login."""
    parts = urlsplit(url)
    if parts.password or (parts.username and parts.scheme in ("http", "https")):
        raise ValueError("the URL holds a login. Take it out, and name an environment variable or a file instead")


def require_http(url: str) -> None:
    """For a `Settings.__post_init__`."""
    refuse_login_in(url)
    if urlsplit(url).scheme not in ("http", "https") or not urlsplit(url).hostname:
        raise ValueError("the URL should start with https:// or http://")


def system_trust() -> "SSLContext":
    """For httpx's `verify`: the authorities that it trusts by itself, and the private ones in the system's store."""
    import ssl

    import certifi
    import truststore

    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.load_verify_locations(os.environ.get("SSL_CERT_FILE") or certifi.where())
    return context
