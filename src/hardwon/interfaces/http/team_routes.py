"""What `mem push` and `mem pull` call, and how the web page signs in."""

from typing import Annotated

from fastapi import APIRouter, Depends, Path, Query, Request, Response
from msgspec import Struct
from pydantic import Field

from hardwon.errors import NotFound
from hardwon.interfaces.http.oidc import Provider, SignIn
from hardwon.interfaces.http.routing import ID, WRITES, Body, Project, Who, WholeStore, route
from hardwon.log.streams import Stream
from hardwon.team import hosting
from hardwon.team.wire import LINES, Identity, Receipt, Streams, TeamProject
from hardwon.types.events import StreamClass

router = APIRouter()

_STREAM = "/memory/streams/{writer}/{key}/{kind}"
_CONTENT = {"content": {LINES: {"schema": {"type": "string", "description": "Lines of the log, as they are on disk."}}}}
_RETURN = {"pattern": r"^https?://[!-~]+$", "max_length": 2000}
Id = Annotated[str, Path(pattern=ID)]


class Sharing(Body):
    name: Annotated[str, Field(min_length=1, max_length=200)]
    keys: Annotated[list[Annotated[str, Field(pattern=ID)]], Field(min_length=1, max_length=50)]


class Returning(Body):
    code: Annotated[str, Field(max_length=4000)]
    verifier: Annotated[str, Field(max_length=200)]
    redirect_uri: Annotated[str, Field(**_RETURN)]


class SignedIn(Struct, frozen=True):
    token: str


async def _stream(writer: Id, key: Id, kind: StreamClass) -> Stream:
    return Stream(writer, key, kind)


async def _content(request: Request) -> bytes:
    return await request.body()


async def _provider(request: Request) -> Provider:
    if not (provider := request.app.state.callers.provider):
        raise NotFound("This server has no OIDC provider. Sign in with an API token.")
    return provider


Named = Annotated[Stream, Depends(_stream)]
Oidc = Annotated[Provider, Depends(_provider)]


@route(router, "GET", "/memory/projects")
def projects(store: WholeStore, caller: Who) -> Identity:
    """Who you are, and your right to each project that you may read."""
    return hosting.identity(store, caller)


@route(router, "POST", "/memory/projects", WRITES)
def share(store: WholeStore, caller: Who, sharing: Sharing) -> TeamProject:
    """Create a project, or add the keys under which a store has filed it."""
    return hosting.share(store, caller, sharing.name, sharing.keys)


@route(router, "GET", "/memory/streams")
def streams(store: WholeStore, caller: Who, project: Project) -> Streams:
    """A project's streams, each with its last event."""
    return Streams(hosting.stream_heads(store, caller, project))


@router.get(_STREAM, operation_id="pull", response_class=Response, responses={200: _CONTENT})
def pull(store: WholeStore, caller: Who, stream: Named, after: Annotated[int, Query(ge=0, le=2**53)] = 0) -> Response:
    """About a megabyte of a stream's events, beyond sequence number `after`."""
    return Response(hosting.read_lines(store, caller, stream, after), media_type=LINES)


@route(router, "POST", _STREAM, WRITES, openapi_extra={"requestBody": _CONTENT})
def push(store: WholeStore, caller: Who, stream: Named, content: Annotated[bytes, Depends(_content)]) -> Receipt:
    """Append to a stream of your own. Sending events twice does no harm."""
    return hosting.accept(store, caller, stream, content)


@route(router, "GET", "/auth/start")
def start_sign_in(provider: Oidc, redirect_uri: Annotated[str, Query(**_RETURN)]) -> SignIn:
    """Where to send a browser. The provider checks `redirect_uri`; this server never calls it."""
    return provider.start(redirect_uri)


@route(router, "POST", "/auth/finish")
def finish_sign_in(provider: Oidc, returning: Returning) -> SignedIn:
    """Trade the provider's code for a token."""
    return SignedIn(provider.finish(returning.code, returning.verifier, returning.redirect_uri))
