"""An OpenID Connect provider: checking its tokens, and signing a browser in."""

import base64
import hashlib
import logging
import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import quote

import httpx
import jwt
from msgspec import Struct

from hardwon.config import read_secret
from hardwon.credentials import system_trust
from hardwon.errors import Unavailable
from hardwon.interfaces.http.settings import Oidc
from hardwon.interfaces.http.tokens import Unauthenticated
from hardwon.team.remote import is_loopback

ALGORITHMS = ("RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA")
"""Public-key ones only. With HS256, whoever has the provider's public key could sign."""
CLOCK_SKEW = 30
KEYS_LAST = 300
"""In seconds. A key that the provider withdraws is trusted no longer than this, while the provider answers."""
FETCH_PAUSE = 5
"""In seconds, so that made-up tokens cannot make the server flood the provider."""
FETCH_WAIT = 3


class SignIn(Struct, frozen=True):
    """The browser goes to `url`, and keeps the rest for its return."""

    url: str
    state: str
    verifier: str


class Provider:
    def __init__(self, settings: Oidc) -> None:
        self.settings = settings
        self._discovered: dict[str, Any] = {}
        self._keys: list[dict[str, Any]] | None = None
        self._fetched = self._tried = float("-inf")
        self._fetching = threading.Lock()

    def verify(self, token: str) -> tuple[str, tuple[str, ...]]:
        """The user's name and groups."""
        claims, settings = self._claims(token), self.settings
        user, groups = claims.get(settings.user_claim), claims.get(settings.groups_claim)
        if not isinstance(user, str):
            raise Unauthenticated(f'The token has no "{settings.user_claim}". Ask the provider for the profile scope.')
        if not _is_for(settings.client_id, claims):
            raise Unauthenticated("The token is for another audience.")
        groups = groups if isinstance(groups, list) else [groups]
        # Keycloak gives a group's path. "/devs" is devs, but "/guests/devs" is not.
        paths = [group for group in groups if isinstance(group, str)]
        return user, tuple(dict.fromkeys([*paths, *(path.removeprefix("/") for path in paths)]))

    def start(self, redirect_uri: str) -> SignIn:
        """The authorization code flow with PKCE. The server keeps nothing, so any replica can finish it."""
        state, verifier = secrets.token_urlsafe(24), secrets.token_urlsafe(48)
        challenge = base64.urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest()).rstrip(b"=").decode()
        asked = {"response_type": "code", "client_id": self.settings.client_id, "scope": self.settings.scopes}
        asked |= {"redirect_uri": redirect_uri, "state": state}
        asked |= {"code_challenge": challenge, "code_challenge_method": "S256"}
        return SignIn(
            str(httpx.URL(self._endpoint("authorization_endpoint")).copy_merge_params(asked)), state, verifier
        )

    def finish(self, code: str, verifier: str, redirect_uri: str) -> str:
        """The ID token, checked. Not every provider's access token is a JWT."""
        settings = self.settings
        form = {"grant_type": "authorization_code", "code": code, "code_verifier": verifier}
        form |= {"redirect_uri": redirect_uri, "client_id": settings.client_id}
        secret = read_secret(settings.client_secret_env, settings.client_secret_file)
        auth = (quote(settings.client_id, safe=""), quote(secret, safe="")) if secret else None
        token = _ask("POST", self._endpoint("token_endpoint"), data=form, auth=auth).get("id_token")
        if not isinstance(token, str):
            raise Unauthenticated("The provider refused the sign-in. Try again, or check the client's id and secret.")
        self.verify(token)
        return token

    def _claims(self, token: str) -> dict[str, Any]:
        try:
            header = jwt.get_unverified_header(token)
            if (algorithm := header.get("alg")) not in ALGORITHMS:
                raise Unauthenticated("The token is not signed with a public key. Give the provider a signing key.")
            for key in self._candidates(header.get("kid")):
                with suppress(jwt.InvalidSignatureError, jwt.InvalidKeyError, jwt.PyJWKError):
                    return jwt.decode(
                        token,
                        jwt.PyJWK(key, algorithm),
                        algorithms=[algorithm],
                        issuer=[self.settings.issuer],
                        leeway=CLOCK_SKEW,
                        options={"require": ["exp", "iss", "sub"], "verify_aud": False},
                    )
        except jwt.ExpiredSignatureError:
            raise Unauthenticated("The token has expired.") from None
        except jwt.InvalidIssuerError:
            raise Unauthenticated("The token is from another issuer.") from None
        except (jwt.PyJWTError, ValueError, TypeError, RecursionError):
            raise Unauthenticated("The token is not valid.") from None
        raise Unauthenticated("None of the provider's keys signed the token.")

    def _candidates(self, key_id: str | None) -> Iterator[dict[str, Any]]:
        """The keys at hand and, if none of them will do, the provider's latest. Not all providers name their keys."""
        if self._keys and time.monotonic() - self._fetched > KEYS_LAST:
            self._fetch_keys(wait=0)
        at_hand = self._keys or []
        yield from (key for key in at_hand if key_id in (None, key.get("kid")))
        self._fetch_keys(wait=FETCH_WAIT)
        if self._keys is None:
            raise Unavailable("The sign-in provider cannot be reached.")
        yield from (key for key in self._keys if key_id in (None, key.get("kid")) and key not in at_hand)

    def _fetch_keys(self, wait: float) -> None:
        """If another request is asking the provider already, this one waits for that, `wait` seconds at most."""
        if not self._fetching.acquire(timeout=wait):
            return
        try:
            if time.monotonic() - self._tried >= FETCH_PAUSE:
                with suppress(Unavailable):  # the keys at hand go on serving
                    keys = _ask("GET", self.settings.jwks_url or self._endpoint("jwks_uri")).get("keys") or []
                    self._keys = [key for key in keys if isinstance(key, dict) and key.get("use", "sig") == "sig"]
                    self._fetched = time.monotonic()
                self._tried = time.monotonic()
        finally:
            self._fetching.release()

    def _endpoint(self, name: str) -> str:
        url = self.settings.discovery_url or f"{self.settings.issuer.rstrip('/')}/.well-known/openid-configuration"
        if name not in self._discovered:
            self._discovered = _ask("GET", url)
        if not str(self._discovered.get(name)).startswith(("https://", "http://")):
            raise _unreachable(url, f"it names no {name}")
        return self._discovered[name]


def _is_for(client: str, claims: dict[str, Any]) -> bool:
    """Keycloak's access tokens, which it marks with `typ`, name their own client in `azp` and never in `aud`."""
    audience = claims.get("aud")
    named = audience if isinstance(audience, list) else [audience]
    return client in named or (claims.get("typ"), claims.get("azp")) == ("Bearer", client)


def _ask(method: str, url: str, **options: Any) -> dict[str, Any]:
    """A refused POST is an answer too."""
    try:
        is_remote = not is_loopback(httpx.URL(url).host)
        reply = httpx.request(method, url, timeout=10, trust_env=is_remote, verify=system_trust(), **options)
        if not (method == "POST" and reply.is_client_error):
            reply.raise_for_status()
        return dict(reply.json())
    except (httpx.HTTPError, httpx.InvalidURL, ValueError, TypeError) as error:
        raise _unreachable(url, str(error).partition("\n")[0]) from None


def _unreachable(url: str, cause: str) -> Unavailable:
    logging.getLogger("hardwon").error("The sign-in provider at %s gave no answer: %s", url, cause)
    return Unavailable("The sign-in provider cannot be reached.")
