"""Requests to an OpenAI-compatible server."""

import re
from functools import cache
from typing import Any

from msgspec import Struct

from hardwon.config import read_secret
from hardwon.credentials import system_trust
from hardwon.errors import Unavailable
from hardwon.redact import redact
from hardwon.retry import attempts
from hardwon.text.plain import clip, one_line

BUSY_STATUSES = (429, 529)
PASSING_STATUSES = (408, 409, 500, 502, 503, 504, *BUSY_STATUSES)
FIRST_WAIT = 0.25
BUSY_FACTOR = 20
"""Rate limits are counted by the minute, so the default four retries must span one."""
THIS_MACHINE = re.compile(r"(?i)https?://([^/@]*@)?(([\w-]+\.)*localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1\])(:\d+)?(/|$)")
"""Whoever chose a local model does not want the text to pass through a proxy."""
TOO_LONG = re.compile(
    r"(?i)too (large|long)|context (length|size|window)|maximum .{0,30}(tokens|length)|less than \d+ tokens"
    r"|exceeds? .{0,30}(tokens|length)"
)


class Refused(Unavailable):
    """The server answered with an error. `said` is its own explanation."""

    def __init__(self, message: str, status: int, said: str) -> None:
        super().__init__(message)
        self.status, self.said = status, said


class TooLong(Unavailable):
    """The input is more than the model takes, so sending it again is useless."""


class Endpoint(Struct, frozen=True, forbid_unknown_fields=True):
    url: str = ""
    """Up to and including the version, such as `http://localhost:11434/v1`."""
    model: str = ""
    api_key_env: str = ""
    api_key_file: str = ""
    timeout: float = 60.0
    retries: int = 4

    @property
    def shown_url(self) -> str:
        return re.sub(r"//[^/@]*@|\?.*", lambda found: "//" if found[0][0] == "/" else "", self.url)


def post(endpoint: Endpoint, path: str, body: dict[str, Any]) -> Any:
    """POST JSON and return the JSON reply. Passing faults are retried with backoff; then it raises `Unavailable`."""
    import httpx

    key = read_secret(endpoint.api_key_env, endpoint.api_key_file)
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    base, mark, query = endpoint.url.partition("?")
    client, url = _client(proxied=not THIS_MACHINE.match(base)), base.rstrip("/") + path + mark + query
    cause, refusal = "", None
    for attempt in attempts(FIRST_WAIT * 2**n for n in range(endpoint.retries)):
        refusal = None
        try:
            reply = client.post(url, json=body, headers=headers, timeout=endpoint.timeout)
            if reply.is_success:
                return reply.json()
            cause, refusal = f"status {reply.status_code}: {clip(one_line(reply.text), 300)}", reply
            if reply.status_code not in PASSING_STATUSES or _too_long(reply):
                break
            attempt.wait *= BUSY_FACTOR if reply.status_code in BUSY_STATUSES else 1
            attempt.heed(reply.headers.get("Retry-After"))
        except (httpx.InvalidURL, httpx.UnsupportedProtocol, httpx.LocalProtocolError):
            cause = "the URL must start with http:// or https://, and the key must be one line"
            break
        except httpx.TimeoutException:  # The server may still be at work, and charge for each copy.
            cause = f"it timed out after {endpoint.timeout:g} seconds, which the setting `timeout` raises"
            break
        except httpx.HTTPError as error:
            cause = f"{type(error).__name__}: {error}"
        except ValueError:
            cause = "the reply is not JSON"
    message = f"{endpoint.shown_url} did not answer ({redact(cause.replace(key, '…') if key else cause)})"
    if refusal is None:
        raise Unavailable(message)
    raise TooLong(message) if _too_long(refusal) else Refused(message, refusal.status_code, refusal.text)


def _too_long(reply: Any) -> bool:
    """llama-server says so with status 500."""
    return reply.status_code == 413 or (reply.status_code in (400, 422, 500) and bool(TOO_LONG.search(reply.text)))


@cache
def _client(*, proxied: bool) -> Any:
    import httpx

    try:
        return httpx.Client(verify=system_trust(), trust_env=proxied)
    except (ValueError, httpx.InvalidURL):
        raise Unavailable(
            "The proxy in ALL_PROXY, HTTPS_PROXY or HTTP_PROXY must be an http://, https:// or socks5:// address"
        ) from None
