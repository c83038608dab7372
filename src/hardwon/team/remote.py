"""A team server, as a client sees it."""

import ipaddress
import os
from typing import Any, TypeVar

import httpx
import msgspec
from msgspec import Struct

from hardwon.config import Config, read_secret
from hardwon.credentials import system_trust
from hardwon.errors import ConfigError, Forbidden, HardwonError, Unavailable
from hardwon.log.streams import Stream
from hardwon.retry import attempts
from hardwon.team.wire import LINES, Identity, Receipt, StreamHead, Streams, TeamProject
from hardwon.text.plain import clip, one_line

T = TypeVar("T")
TOKEN_VARIABLE = "MEM_TOKEN"
TIMEOUT = httpx.Timeout(600, connect=10)
"""A push waits for the server's lock, and an erasure for a rebuild."""
WAITS = (1, 1, 1, 1)
_RESUME = "Run the command again: it goes on where it stopped."


class TeamSettings(Struct, frozen=True, forbid_unknown_fields=True):
    url: str = ""
    token_env: str = ""
    token_file: str = ""
    projects: tuple[str, ...] = ()
    archive: bool = False


class _Failure(Struct):
    error: str


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class Remote:
    def __init__(self, url: str, token: str = "") -> None:
        try:
            address = httpx.URL(url)
        except httpx.InvalidURL:
            address = httpx.URL()
        if address.scheme not in ("http", "https") or not address.host or address.userinfo or address.query:
            raise HardwonError("The server's URL must look like https://memory.example.com, with no credentials.")
        if not (token.isascii() and token.isprintable()):
            raise HardwonError("The token must be one line of ASCII.")
        self.url = str(address).rstrip("/")
        self.is_exposed = address.scheme == "http" and not is_loopback(address.host)
        """Whether others on the network could read what is sent."""
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        self._client = httpx.Client(
            base_url=f"{self.url}/memory",
            headers=headers,
            timeout=TIMEOUT,
            verify=system_trust(),
            trust_env=not is_loopback(address.host),
        )

    @classmethod
    def configured(cls, config: Config, url: str | None = None) -> "Remote":
        """The config's token goes to the config's server only."""
        settings = config.section("team", TeamSettings)
        if not (url := url or settings.url):
            raise ConfigError(f"No server is named. Give --url, or set `team: {{url: …}}` in {config.path}.")
        is_configured = settings.url.rstrip("/") in ("", url.rstrip("/"))
        token = read_secret(settings.token_env, settings.token_file) if is_configured else ""
        return cls(url, token or os.environ.get(TOKEN_VARIABLE, "").strip())

    def close(self) -> None:
        self._client.close()

    def identity(self) -> Identity:
        return self._decoded(self._request("GET", "/projects"), Identity)

    def share(self, name: str, keys: list[str]) -> TeamProject:
        return self._decoded(self._request("POST", "/projects", json={"name": name, "keys": keys}), TeamProject)

    def streams(self, project: str) -> list[StreamHead]:
        return self._decoded(self._request("GET", "/streams", params={"project": project}), Streams).streams

    def read(self, stream: Stream, after: int) -> bytes:
        return self._request("GET", f"/streams/{stream.name}", params={"after": after})

    def append(self, stream: Stream, lines: list[bytes]) -> Receipt:
        sent = self._request(
            "POST", f"/streams/{stream.name}", content=b"".join(lines), headers={"Content-Type": LINES}
        )
        return self._decoded(sent, Receipt)

    def _request(self, method: str, path: str, **options: Any) -> bytes:
        for attempt in attempts(WAITS):
            try:
                reply = self._client.request(method, path, **options)
            except httpx.HTTPError as error:
                raise Unavailable(f"{self.url} did not answer ({error or type(error).__name__}). {_RESUME}") from None
            if reply.is_success:
                return reply.content
            if reply.status_code != 429 or attempt.is_last:
                raise self._explain(reply)
            attempt.heed(reply.headers.get("Retry-After"))
        raise AssertionError("the last attempt returns or raises")

    def _explain(self, reply: httpx.Response) -> HardwonError:
        try:
            message = clip(one_line(msgspec.json.decode(reply.content, type=_Failure).error), 600)
        except (ValueError, msgspec.DecodeError):
            message = f"It answered {reply.status_code} {reply.reason_phrase}. Is that the URL of `mem serve`?"
        if reply.status_code == 401:
            return Forbidden(f"{self.url}: {message} Put a token in ${TOKEN_VARIABLE}, or set `team: token_file`.")
        if reply.is_server_error:
            return Unavailable(f"{self.url}: {message} {_RESUME}")
        return (Forbidden if reply.status_code == 403 else HardwonError)(f"{self.url}: {message}")

    def _decoded(self, content: bytes, shape: type[T]) -> T:
        try:
            return msgspec.json.decode(content, type=shape)
        except (ValueError, msgspec.DecodeError):
            raise HardwonError(f"{self.url} does not answer as `mem serve` does. Check the URL.") from None
