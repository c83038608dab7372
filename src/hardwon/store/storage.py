"""The `storage` section of config.yaml. It says where each credential is kept, and never holds one."""

import re
from typing import Annotated

from msgspec import Meta, Struct

from hardwon.credentials import VariableName, require_http

LONGEST_NAME = 40
_PASSWORD = re.compile(r"://[^/@]*:.*@|password\s*=", re.IGNORECASE)


class PostgresSettings(Struct, frozen=True, forbid_unknown_fields=True):
    url: str = ""
    url_env: VariableName = ""
    url_file: str = ""
    password_env: VariableName = ""
    password_file: str = ""

    def __post_init__(self) -> None:
        if sum(map(bool, (self.url, self.url_env, self.url_file))) != 1:
            raise ValueError('give one of "url", "url_env" and "url_file"')
        if _PASSWORD.search(self.url):
            raise ValueError('the URL holds a password. Take it out, and set "password_env" or "password_file"')


class OpenSearchSettings(Struct, frozen=True, forbid_unknown_fields=True):
    url: str
    user: str = ""
    password_env: VariableName = ""
    password_file: str = ""
    token_env: VariableName = ""
    token_file: str = ""
    ca_file: str = ""

    def __post_init__(self) -> None:
        require_http(self.url)
        if bool(self.user) != bool(self.password_env or self.password_file):
            raise ValueError('"user" goes with "password_env" or "password_file"')
        if self.user and (self.token_env or self.token_file):
            raise ValueError("give a user or a token, not both")


class StorageSettings(Struct, frozen=True, forbid_unknown_fields=True):
    postgres: PostgresSettings
    opensearch: OpenSearchSettings | None = None
    log: str = ""
    name: Annotated[str, Meta(pattern=r"^[a-z][a-z0-9_]*\Z", max_length=LONGEST_NAME)] = "hardwon"
