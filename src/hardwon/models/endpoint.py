"""Requests to an OpenAI-compatible server."""

import re
from functools import cache
from typing import Any

from msgspec import Struct

from hardwon.config import read_secret
from hardwon.errors import Unavailable
from hardwon.redact import redact
from hardwon.retry import attempts
from hardwon.text.plain import clip, one_line

PASSING_STATUSES = (408, 409, 429, 500, 502, 503, 504)
FIRST_WAIT = 0.25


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
    cause = ""
    for attempt in attempts(FIRST_WAIT * 2**n for n in range(endpoint.retries)):
        try:
            reply = _client().post(
                endpoint.url.rstrip("/") + path, json=body, headers=headers, timeout=endpoint.timeout
            )
            if reply.is_success:
                return reply.json()
            cause = f"status {reply.status_code}: {clip(one_line(reply.text), 300)}"
            if reply.status_code not in PASSING_STATUSES:
                break
            attempt.heed(reply.headers.get("Retry-After"))
        except (httpx.InvalidURL, httpx.UnsupportedProtocol, httpx.LocalProtocolError):
            cause = "the URL must start with http:// or https://, and the key must be one line"
            break
        except httpx.HTTPError as error:
            cause = f"{type(error).__name__}: {error}"
        except ValueError:
            cause = "the reply is not JSON"
    raise Unavailable(f"{endpoint.shown_url} did not answer ({redact(cause.replace(key, '…') if key else cause)})")


@cache
def _client() -> Any:
    import httpx

    return httpx.Client()
