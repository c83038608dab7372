"""What every request passes before a route sees it: its origin, its token, its rate and its size."""

import math
import time
from urllib.parse import urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from hardwon.errors import Forbidden
from hardwon.interfaces.http.errors import EXPECTED, failure
from hardwon.interfaces.http.oidc import Provider
from hardwon.interfaces.http.resource import METADATA_PATHS, challenge
from hardwon.interfaces.http.settings import LiveSettings
from hardwon.interfaces.http.tokens import PREFIX, Unauthenticated, caller_in, token_caller
from hardwon.team.remote import is_loopback
from hardwon.team.rights import OWNER, Caller

PROBES = ("/healthz", "/readyz")
OPEN = ("/", "/openapi.json", "/auth/start", "/auth/finish", *METADATA_PATHS)
"""With the probes and the page's files, all that needs no token. Any other path does, whether it exists or not."""
BURST_SECONDS = 10
LARGEST_OPEN_BODY = 16 << 10
HEADERS = {
    "content-security-policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'",
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cache-control": "no-store",
}


class Callers:
    """Tells who a token stands for."""

    def __init__(self, settings: LiveSettings) -> None:
        self.settings = settings
        self._provider: Provider | None = None

    @property
    def provider(self) -> Provider | None:
        oidc = self.settings.current().oidc
        if oidc != (self._provider and self._provider.settings):
            self._provider = Provider(oidc) if oidc else None
        return self._provider

    async def identify(self, headers: Headers) -> Caller:
        scheme, _, token = headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not (token := token.strip()):
            raise Unauthenticated("This server needs a token.")
        if token.startswith(PREFIX) or not (provider := self.provider):
            return token_caller(self.settings.current(), token)
        return caller_in(self.settings.current(), *await run_in_threadpool(provider.verify, token))


class RateLimit:
    """A token bucket for each key, held as the time at which it will be full again."""

    def __init__(self) -> None:
        self._full_at: dict[tuple[str, str], float] = {}
        self._swept = 0.0

    def spend(self, key: tuple[str, str], per_second: float) -> None:
        now = time.monotonic()
        if now - self._swept > BURST_SECONDS:
            self._full_at, self._swept = {key: at for key, at in self._full_at.items() if at > now}, now
        full_at = max(self._full_at.get(key, now), now)
        if (wait := full_at - now - BURST_SECONDS) > 0:
            message = f"Too many requests: the limit is {per_second:g} a second."
            raise HTTPException(429, message, {"Retry-After": str(math.ceil(wait))})
        self._full_at[key] = full_at + 1 / per_second


class Admission:
    def __init__(self, app: ASGIApp, callers: Callers) -> None:
        self._app, self._callers, self._rate = app, callers, RateLimit()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                added = [(name.encode(), value.encode()) for name, value in HEADERS.items()]
                message = {**message, "headers": [*message.get("headers", ()), *added]}
            await send(message)

        request = Request(scope, receive)
        try:
            body = await _read_body(request, await self._admit(request))
        except ClientDisconnect:
            return None
        except EXPECTED as error:
            reply = failure(error)
            if isinstance(error, Unauthenticated) and self._callers.provider:
                reply.headers["WWW-Authenticate"] = challenge(request)
            return await reply(scope, receive, send_with_headers)
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        return await self._app(scope, replay, send_with_headers)

    async def _admit(self, request: Request) -> int:
        """Returns how large a body this request may have."""
        settings, path = self._callers.settings.current(), request.scope["path"]
        has_sign_in, address = self._callers.settings.has_sign_in, request.client.host if request.client else ""
        is_open = path in OPEN or path.startswith("/web/")
        if path in PROBES:
            return 0
        if not has_sign_in:
            _check_origin(request.headers, is_open)
        elif path == "/mcp" and _is_from_another_site(request.headers):
            raise Forbidden("The MCP route does not answer other sites' pages.")
        if is_open:
            self._rate.spend(("address", address), settings.requests_per_second)
            return LARGEST_OPEN_BODY
        try:
            caller = await self._callers.identify(request.headers) if has_sign_in else OWNER
        except Unauthenticated:
            self._rate.spend(("stranger", address), settings.requests_per_second)
            raise
        self._rate.spend(("user", caller.name), settings.requests_per_second)
        request.state.caller = caller
        return settings.max_body_bytes


def _check_origin(headers: Headers, is_open: bool) -> None:
    """Without sign-in, any site open in the user's browser could call a loopback port, or rebind its name to it."""
    host = headers.get("host", "")
    try:
        is_local = "@" not in host and is_loopback(urlsplit(f"//{host}").hostname or "")
    except ValueError:
        is_local = False
    if not is_local:
        raise Forbidden("Without sign-in this server answers to localhost only. See `mem token create`.")
    from_elsewhere = headers.get("sec-fetch-site", "none") not in ("none", "same-origin") and not is_open
    if from_elsewhere or headers.get("origin", f"http://{host}") != f"http://{host}":
        raise Forbidden("Without sign-in this server does not answer other sites' pages.")


def _is_from_another_site(headers: Headers) -> bool:
    """The scheme is not compared: a proxy in front may have ended TLS."""
    host = headers.get("host", "")
    return headers.get("origin") not in (None, f"http://{host}", f"https://{host}")


async def _read_body(request: Request, limit: int) -> bytes:
    too_large = HTTPException(413, f"The request's body is over {limit:,} bytes.")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    body = bytearray()
    async for part in request.stream():
        body += part
        if len(body) > limit:
            raise too_large
    return bytes(body)
