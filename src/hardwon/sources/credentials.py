"""Credentials. `config.yaml` says where one is kept, and never holds it."""

import os
from pathlib import Path
from urllib.parse import urlsplit

from hardwon.errors import HardwonError
from hardwon.sources.documents.decoding import decode


def credential(key: str, variable: str, file: str = "") -> str:
    """The value that `KEY_env` or `KEY_file` points to; empty if neither is set."""
    if variable:
        # The variable is not named: a token pasted where its name belongs would be shown.
        where, value = f"the environment variable that `{key}_env` names", os.environ.get(variable, "")
    elif file:
        try:
            where, value = file, decode(Path(os.path.expanduser(file)).read_bytes())
        except OSError as error:
            raise HardwonError(f"the file that `{key}_file` names cannot be read ({error.strerror}).") from error
    else:
        return ""
    value = value.strip()
    if not value:
        raise HardwonError(f"{where} is empty or not set. Put the {key.replace('_', ' ')} there.")
    if not (value.isascii() and value.isprintable()):
        raise HardwonError(f"{where} holds more than a {key.replace('_', ' ')}. It should be one line of ASCII.")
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
