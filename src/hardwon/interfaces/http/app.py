"""The application: routes, MCP and the web page behind one middleware."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from importlib.metadata import version
from importlib.resources import files

from fastapi import FastAPI, Request, Response
from mcp.server.transport_security import TransportSecuritySettings
from starlette.concurrency import run_in_threadpool

from hardwon.interfaces.http import memory_routes, operator_routes, resource, team_routes
from hardwon.interfaces.http.background import BackgroundJobs
from hardwon.interfaces.http.errors import EXPECTED, failure, public_message
from hardwon.interfaces.http.metrics import Metrics, Timing
from hardwon.interfaces.http.middleware import Admission, Callers
from hardwon.interfaces.http.routing import describe_replies
from hardwon.interfaces.http.settings import LiveSettings
from hardwon.interfaces.http.turns import Turns
from hardwon.interfaces.mcp.server import build_server
from hardwon.store.store import Store

# By hand, because the system's table can be wrong: Windows may call JavaScript plain text.
_MEDIA = {"html": "text/html", "js": "text/javascript", "css": "text/css", "svg": "image/svg+xml"}


def build_app(store: Store) -> FastAPI:
    """Serve it on loopback only unless the config has sign-in, as `mem serve` does."""
    callers, background = Callers(LiveSettings(store.home)), BackgroundJobs(store)
    metrics = Metrics(store, background)
    mcp = build_server(
        lambda call: call.request_context.request.state.caller.view(store),  # type: ignore[union-attr]
        explain=public_message,
    )
    mcp_app = mcp.streamable_http_app(
        stateless_http=True,  # so that any replica can answer any call
        json_response=True,
        transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),  # the middleware's job
    )

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        background.start()
        try:
            async with mcp.session_manager.run():
                yield
        finally:
            await run_in_threadpool(background.stop)

    # FastAPI's own docs pages load scripts from a CDN.
    app = FastAPI(title="hardwon", version=version("hardwon"), docs_url=None, redoc_url=None, lifespan=lifespan)
    app.state.store, app.state.callers, app.state.background, app.state.metrics = store, callers, background, metrics
    app.state.turns = Turns()
    for routes in (memory_routes, team_routes, operator_routes):
        app.include_router(routes.router)
    app.router.add_route("/mcp", mcp_app, name="mcp", include_in_schema=False)  # type: ignore[arg-type]
    for path in resource.METADATA_PATHS:
        app.add_api_route(path, resource.metadata, name="metadata", include_in_schema=False)
    _add_page(app)
    for kind in EXPECTED:
        app.add_exception_handler(kind, _answer_failure)
    app.add_middleware(Admission, callers=callers)
    app.add_middleware(Timing, latency=metrics.latency)
    describe_replies(document := app.openapi())
    app.openapi = lambda: document
    return app


async def _answer_failure(request: Request, error: Exception) -> Response:
    return failure(error)


def _add_page(app: FastAPI) -> None:
    """A route for each file, so that no request's path ever reaches the disk."""
    for file in (files("hardwon.interfaces") / "web").iterdir():
        if media := _MEDIA.get(file.name.rpartition(".")[2]):
            path = "/" if file.name == "index.html" else f"/web/{file.name}"
            app.add_api_route(path, _sender(file.read_bytes(), media), name="page", include_in_schema=False)


def _sender(content: bytes, media: str) -> Callable[[], object]:
    async def send() -> Response:
        return Response(content, media_type=media)

    return send
