"""API tokens. Only their hashes are kept, in `config.yaml`, which replicas share."""

import hashlib
import hmac
import re
import secrets
from datetime import UTC, datetime

import msgspec
from msgspec.structs import replace

from hardwon.config import Config, did_you_mean
from hardwon.errors import HardwonError, NotFound
from hardwon.interfaces.http.settings import ServerSettings, Token, server_settings
from hardwon.redact import redact
from hardwon.store.store import Store
from hardwon.team.rights import Caller
from hardwon.text.plain import one_line, printable

PREFIX = "hardwon_"
LONGEST_USER = 100


class Unauthenticated(HardwonError):
    """The request's token is missing, unknown or no longer valid."""


def create_token(store: Store, name: str, grant: Token) -> str:
    """Save a new token with `grant`'s user and rights, and return it. It cannot be shown again."""
    if not re.fullmatch(r"\w[\w.@-]{0,63}", name):
        raise HardwonError("A token's name must be 1 to 64 letters, digits or the signs . @ _ -")
    if not (grant.read or grant.write or grant.admin or grant.groups):
        raise HardwonError("This token could do nothing. Give --read, --write, --admin or --group.")
    secret = PREFIX + secrets.token_hex(24)
    with store.locked():
        settings = server_settings(config := Config(store.home))
        if name in settings.tokens:
            raise HardwonError(
                f'There is a token "{name}" already. To replace it, run `mem token revoke {name}` first.'
            )
        if unknown := next((group for group in grant.groups if group not in settings.groups), None):
            raise NotFound(f'{config.path} has no group "{unknown}"{did_you_mean(unknown, settings.groups)}.')
        fields = msgspec.json.decode(msgspec.json.encode(replace(grant, sha256=_digest(secret))))
        config.set(["server", "tokens", name], fields)
        config.set(["server", "sign_in"], True)
    return secret


def revoke_token(store: Store, name: str) -> None:
    with store.locked():
        tokens = server_settings(config := Config(store.home)).tokens
        if name not in tokens:
            raise NotFound(f'There is no token "{name}"{did_you_mean(name, tokens)}.')
        config.set(["server", "sign_in"], True)  # first, and here too: the token may have been written by hand
        config.set(["server", "tokens", name], None)


def token_caller(settings: ServerSettings, secret: str) -> Caller:
    digest = _digest(secret)
    for name, token in settings.tokens.items():
        if hmac.compare_digest(token.sha256, digest):
            if token.expires and token.expires <= datetime.now(UTC).date():
                raise Unauthenticated("The token has expired.")
            return caller_in(settings, token.user or name, token.groups, token)
    raise Unauthenticated("The token is unknown, or was revoked.")


def caller_in(settings: ServerSettings, user: str, groups: tuple[str, ...], *own: Token) -> Caller:
    # The name goes into the log as it is. Tidying it could make two users one.
    if not 0 < len(user) <= LONGEST_USER or redact(one_line(printable(user))) != user:
        raise Unauthenticated(f"The user's name must be one plain line of at most {LONGEST_USER} characters.")
    return Caller.granted(user, [*own, *(settings.groups[group] for group in groups if group in settings.groups)])


def _digest(secret: str) -> str:
    """A token is 192 random bits, so it needs neither a salt nor a slow hash."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
