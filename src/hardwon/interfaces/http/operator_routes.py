"""For whoever runs the server: probes, metrics and sources."""

from typing import Annotated

from fastapi import APIRouter, Path, Request
from fastapi.responses import PlainTextResponse
from msgspec import Struct

from hardwon.config import did_you_mean
from hardwon.errors import Forbidden, NotFound
from hardwon.ingest import intake as intakes
from hardwon.interfaces.http.routing import ADMIN, Who, WholeStore, route
from hardwon.sources.manage import list_sources
from hardwon.sources.reports import SourceStatus
from hardwon.store.store import healing
from hardwon.team.rights import EVERY

router = APIRouter()

SourceName = Annotated[str, Path(max_length=200)]


class Sources(Struct, frozen=True):
    sources: list[SourceStatus]


class SyncStarted(Struct, frozen=True):
    started: bool
    """False if a sync of this source is under way already."""


@router.get("/healthz", operation_id="healthz")
async def healthz() -> dict[str, bool]:
    """The process answers."""
    return {"ok": True}


@router.get("/readyz", operation_id="readyz")
@healing
def readyz(store: WholeStore) -> dict[str, bool]:
    """The record store answers. A search index or an embedder that is down only makes answers poorer."""
    store.records.meta("layout")
    return {"ok": True}


@router.get("/metrics", operation_id="metrics", response_class=PlainTextResponse)
def metrics(request: Request, caller: Who) -> PlainTextResponse:
    """For Prometheus. They name every project, so they need the right to read them all."""
    if EVERY not in caller.read:
        raise Forbidden("This needs the right to read every project.")
    return PlainTextResponse(request.app.state.metrics.exposition(), media_type="text/plain; version=0.0.4")


@route(router, "GET", "/memory/intake", ADMIN)
def intake(store: WholeStore) -> intakes.Intake:
    """The last ingest, and the agents' folders on the server's machine."""
    return intakes.intake(store)


@route(router, "GET", "/memory/sources", ADMIN)
@healing
def sources(store: WholeStore) -> Sources:
    """The sources in the server's `config.yaml`, with their health."""
    return Sources(list_sources(store))


@route(router, "GET", "/memory/sources/{name}", ADMIN)
@healing
def source(store: WholeStore, name: SourceName) -> SourceStatus:
    """One source's health."""
    known = {status.name: status for status in list_sources(store)}
    if name not in known:
        raise NotFound(f'There is no source "{name}"{did_you_mean(name, known)}.')
    return known[name]


@route(router, "POST", "/memory/sources/{name}/sync", ADMIN, status=202)
def sync(request: Request, store: WholeStore, name: SourceName) -> SyncStarted:
    """Start a sync. No route adds or changes a source, so no caller chooses what the server reads."""
    if not source(store, name).type:
        raise NotFound(f'The server\'s config.yaml has no block for "{name}".')
    return SyncStarted(request.app.state.background.start_sync(name))
