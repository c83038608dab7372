"""Requests to OpenSearch. Whatever keeps it from serving is `Unavailable`, so that learning and recall go on."""

import base64
import os
import ssl
import time
import weakref
from collections.abc import Sequence
from typing import Any

import httpx
import msgspec

from hardwon.config import read_secret
from hardwon.credentials import credential
from hardwon.errors import ConfigError, IndexDamaged, Unavailable
from hardwon.retry import attempts
from hardwon.store.storage import OpenSearchSettings

OLDEST = 2
CONNECTING, GREETING, READING, WRITING = 2.0, 5.0, 10.0, 120.0
"""Seconds until a request is given up."""
REST = 10.0
"""After a time-out, requests fail at once for this long, so that a silent server does not hold up every query."""
RETRY_PAUSES = (0.2, 1.0, 3.0)
_LOST = ("index_not_found_exception", "corrupt_index_exception")

Action = tuple[dict[str, Any], ...]
"""The lines of one bulk action: what to do, and the document if there is one."""


class Cluster:
    def __init__(self, settings: OpenSearchSettings) -> None:
        self._settings = settings
        self._place = f"OpenSearch at {settings.url}"
        self._client = httpx.Client(base_url=settings.url, verify=_trust(settings), trust_env=False)
        self._version = 0
        self._resting_until = 0.0
        weakref.finalize(self, self._client.close)

    @property
    def version(self) -> int:
        if not self._version:
            about = self._send("GET", "/", None, GREETING).get("version")
            if not (isinstance(about, dict) and about.get("distribution") == "opensearch"):
                raise Unavailable(f"{self._settings.url} is not OpenSearch. Correct storage.opensearch.url.")
            if (major := int(about["number"].partition(".")[0])) < OLDEST:
                raise Unavailable(f"{self._place} is version {about['number']}. Upgrade it to {OLDEST} or later.")
            self._version = major
        return self._version

    def read(self, path: str, body: Any = None) -> dict[str, Any]:
        self.version  # noqa: B018 - refuses a server that is unfit
        return self._send("GET" if body is None else "POST", path, body, READING)

    def write(self, method: str, path: str, body: Any = None) -> dict[str, Any]:
        self.version  # noqa: B018
        return self._send(method, path, body, WRITING)

    def bulk(self, alias: str, actions: Sequence[Action]) -> None:
        """The request succeeds even where its items fail, so each is read. Those that may pass later are sent again."""
        for attempt in attempts(RETRY_PAUSES):
            body = b"".join(msgspec.json.encode(line) + b"\n" for action in actions for line in action)
            # Without require_alias, writing to an index that was lost would quietly start an empty one.
            items = self.write("POST", f"/{alias}/_bulk?require_alias=true", body)["items"]
            results = [result for item in items for result in item.values()]
            failed = [(action, result) for action, result in zip(actions, results, strict=True) if "error" in result]
            if not failed:
                return
            lasting = [result for _, result in failed if result["status"] != 429 and result["status"] < 500]
            if lasting or attempt.is_last:
                first = lasting[0] if lasting else failed[0][1]
                what = f"{len(failed)} of {len(actions)} changes, such as that of node {first['_id']}"
                raise self._refusal(first["status"], first["error"], what)
            actions = [action for action, _ in failed]

    def delete_indexes(self, prefix: str, keep: str = "") -> None:
        """By name, because a cluster may forbid deleting by pattern."""
        for index in self.read(f"/{prefix}*/_settings/index.uuid?expand_wildcards=all"):
            if index != keep:
                self.write("DELETE", f"/{index}?ignore_unavailable=true")

    def _send(self, method: str, path: str, body: Any, patience: float) -> dict[str, Any]:
        if time.monotonic() < self._resting_until:
            raise Unavailable(f"{self._place} does not answer in time.")
        headers = {"Content-Type": "application/x-ndjson" if isinstance(body, bytes) else "application/json"}
        content = body if body is None or isinstance(body, bytes) else msgspec.json.encode(body)
        try:
            timeout = httpx.Timeout(patience, connect=CONNECTING)
            response = self._client.request(
                method, path, content=content, headers=headers | self._login(), timeout=timeout
            )
        except httpx.TimeoutException:
            self._resting_until = time.monotonic() + REST
            self._version = 0  # so that a greeting comes before the next write, which would hold the lock for long
            raise Unavailable(f"{self._place} does not answer in time.") from None
        except httpx.HTTPError as error:
            hint = " Name its authority in storage.opensearch.ca_file." if "CERTIFICATE_VERIFY" in str(error) else ""
            raise Unavailable(f"{self._place} cannot be reached: {str(error).rstrip('.')}.{hint}") from None
        try:
            reply = msgspec.json.decode(response.content, type=dict[str, Any])
        except msgspec.DecodeError:
            reply = None
        if reply is None or not response.is_success:
            raise self._refusal(response.status_code, (reply or {}).get("error"), "a request")
        return reply

    def _refusal(self, status: int, error: Any, what: str) -> Exception:
        """The reason is left out, because it may quote a document, a query or a credential."""
        causes = [*error.get("root_cause", ()), error] if isinstance(error, dict) else [{}]
        kind = causes[0].get("type", f"HTTP {status}, and not in OpenSearch's format")
        if kind in _LOST:
            return IndexDamaged(f"{self._place} has lost an index: {kind}")
        if status == 401:
            return Unavailable(f"{self._place} refused the login. Check the user and password, or the token.")
        if status == 403 and kind != "cluster_block_exception":
            return Unavailable(f"{self._place} denied {what}. Give this user all rights on the store's indexes.")
        return Unavailable(f"{self._place} refused {what}: {kind}. Check its health, its disk space and its log.")

    def _login(self) -> dict[str, str]:
        """Read each time, because a mounted token is replaced before it expires."""
        settings = self._settings
        if settings.user:
            pair = f"{settings.user}:{read_secret(settings.password_env, settings.password_file)}"
            return {"Authorization": f"Basic {base64.b64encode(pair.encode()).decode()}"}
        token = credential(settings.token_env, settings.token_file)
        return {"Authorization": f"Bearer {token}"} if token else {}


def _trust(settings: OpenSearchSettings) -> ssl.SSLContext:
    if not settings.url.lower().startswith("https"):
        return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # never used, and loading the authorities takes 20 ms
    try:
        return ssl.create_default_context(cafile=os.path.expanduser(settings.ca_file) or None)
    except OSError as error:
        raise ConfigError(f"storage.opensearch.ca_file: {settings.ca_file} is no PEM file: {error.strerror}") from None
