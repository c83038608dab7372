"""What the routes share: the caller's view of the store, and replies that are msgspec Structs."""

import inspect
from collections.abc import AsyncIterator, Callable
from functools import wraps
from typing import Annotated, Any, TypeVar

import msgspec
from fastapi import APIRouter, Depends, Query, Request, Response
from msgspec import Struct
from pydantic import BaseModel, ConfigDict

from hardwon.errors import Forbidden
from hardwon.store.filing import LONGEST_NAME
from hardwon.store.store import Store
from hardwon.team.rights import EVERY, Caller

F = TypeVar("F", bound=Callable[..., Any])
ID = "^[0-9a-f]{24}$"
_REPLIES: dict[str, Any] = {}


class Failure(Struct, frozen=True):
    """The reply with any status from 400 on."""

    error: str


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


async def _store(request: Request) -> Store:
    return request.app.state.store


async def _caller(request: Request) -> Caller:
    return request.state.caller


WholeStore = Annotated[Store, Depends(_store)]
Who = Annotated[Caller, Depends(_caller)]


async def _reader_turn(request: Request) -> AsyncIterator[None]:
    async with request.app.state.turns.read():
        yield


def _view(_: Annotated[None, Depends(_reader_turn, scope="function")], store: WholeStore, caller: Who) -> Store:
    return caller.view(store)


def _writers_view(store: WholeStore, caller: Who) -> Store:
    """Without an embedder: upkeep embeds what is written, so a writer need not wait behind its backlog."""
    view = caller.view(store)
    view.embedder = None
    return view


async def _admin_of_all(caller: Who) -> None:
    if EVERY not in caller.admin:
        raise Forbidden("This needs admin rights to every project.")


async def _writer_turn(request: Request) -> AsyncIterator[None]:
    async with request.app.state.turns.write():
        yield


View = Annotated[Store, Depends(_view)]
WritersView = Annotated[Store, Depends(_writers_view)]
Project = Annotated[str, Query(min_length=1, max_length=LONGEST_NAME + 7, description="A project's name or key.")]
AnyProject = Annotated[str | None, Query(max_length=LONGEST_NAME + 7, description="Default: all that you may read.")]
ADMIN, WRITES = Depends(_admin_of_all), Depends(_writer_turn)


def route(
    router: APIRouter, method: str, path: str, *needs: Any, status: int = 200, **options: Any
) -> Callable[[F], F]:
    """Add a function that returns a Struct. It is encoded as the command line's `--json` would print it."""

    def add(endpoint: F) -> F:
        @wraps(endpoint)
        def encoded(**arguments: Any) -> Response:
            return Response(msgspec.json.encode(endpoint(**arguments)), status, media_type="application/json")

        name = endpoint.__name__
        _REPLIES[name] = inspect.signature(endpoint).return_annotation
        described = {"operation_id": name, "status_code": status, "response_model": None, **options}
        router.add_api_route(path, encoded, methods=[method], dependencies=needs, **described)
        return endpoint

    return add


def describe_replies(document: dict[str, Any]) -> None:
    """Complete an OpenAPI document with the Structs, which FastAPI cannot describe, and with sign-in."""
    shapes, components = msgspec.json.schema_components(
        [Failure, *_REPLIES.values()], ref_template="#/components/schemas/{name}"
    )
    failed, *replies = ({"application/json": {"schema": shape}} for shape in shapes)
    contents = dict(zip(_REPLIES, replies, strict=True))
    for path, operations in document["paths"].items():
        for operation in operations.values():
            status, success = next(iter(operation["responses"].items()))
            if content := contents.get(operation["operationId"]):
                success["content"] = content
            operation["responses"] = {status: success, "default": {"description": "Failure", "content": failed}}
            if path.startswith(("/memory", "/metrics")):
                operation["security"] = [{"token": []}, {}]
    own = {name: shape for name, shape in document["components"]["schemas"].items() if "ValidationError" not in name}
    token = {"type": "http", "scheme": "bearer", "description": "An API token, or a JWT from the OIDC provider."}
    document["components"] = {"schemas": own | components, "securitySchemes": {"token": token}}
