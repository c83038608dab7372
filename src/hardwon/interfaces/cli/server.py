"""Running a server, and its API tokens."""

import logging
from datetime import UTC, datetime, timedelta
from typing import Annotated

import typer

from hardwon.errors import MissingExtra
from hardwon.interfaces.cli.terminal import Json, emit, open_store, paint, say

PORT = 8377
_EXTRA = ("fastapi", "jwt", "prometheus_client", "uvicorn")

token = typer.Typer(help="Create, list and revoke the server's API tokens.", no_args_is_help=True)


def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = PORT,
    host: Annotated[str, typer.Option(help="Any address but loopback needs sign-in.")] = "127.0.0.1",
) -> None:
    """Serve the memory over HTTP: a web page, an API, MCP, and push and pull."""
    try:
        from hardwon.interfaces.http.serving import Server
    except ModuleNotFoundError as error:
        if error.name in _EXTRA:
            raise MissingExtra("`mem serve`", "server") from None
        raise
    from hardwon.ingest.redacting import redact_again
    from hardwon.types.reporting import Reporter

    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    store = open_store()
    redact_again(store)
    store.refresh()
    store.reporter = Reporter()  # warnings go to the log, each time they occur
    server = Server(store, host, port)
    say(f"Serving {store.home} at {server.url} ({'with' if server.has_sign_in else 'without'} sign-in). Ctrl-C stops.")
    server.run()


@token.command()
def create(
    name: Annotated[str, typer.Argument(help="Whose or what it is, such as dev or ci.")],
    read: Annotated[list[str], typer.Option(metavar="PROJECT", help="May search and pull; '*' means all.")] = [],  # noqa: B006
    write: Annotated[list[str], typer.Option(metavar="PROJECT", help="May also push and correct.")] = [],  # noqa: B006
    admin: Annotated[list[str], typer.Option(metavar="PROJECT", help="May also erase others' events.")] = [],  # noqa: B006
    group: Annotated[list[str], typer.Option(help="Has the rights of this group in config.yaml.")] = [],  # noqa: B006
    user: Annotated[str, typer.Option(help="The author of what it writes. Default: NAME.")] = "",
    days: Annotated[int | None, typer.Option(min=1, max=36500, help="Expire after so many days.")] = None,
    as_json: Json = False,
) -> None:
    """Print a new token, once. With the first one, the server starts to ask for sign-in."""
    from hardwon.interfaces.http.settings import Token
    from hardwon.interfaces.http.tokens import create_token

    expires = datetime.now(UTC).date() + timedelta(days=days + 1) if days else None
    grant = Token(tuple(read), tuple(write), tuple(admin), sha256="", user=user, groups=tuple(group), expires=expires)
    store = open_store()
    secret = create_token(store, name, grant)
    emit({"name": name, "token": secret, "expires": expires}) if as_json else print(secret)
    say(f"Copy it now: {store.config.path} keeps only its hash.")


@token.command("list")
def list_tokens(as_json: Json = False) -> None:
    """List the tokens and their rights."""
    from hardwon.interfaces.http.settings import server_settings

    tokens = server_settings(open_store().config).tokens
    shown = ("read", "write", "admin", "groups")
    rows = [
        {"name": name, "user": each.user or name, **{key: getattr(each, key) for key in shown}, "expires": each.expires}
        for name, each in tokens.items()
    ]
    if as_json:
        return emit({"tokens": rows})
    for row in rows:
        facts = [f"user {row['user']}", *(f"{key} {', '.join(row[key])}" for key in shown if row[key])]
        facts += [f"expires {row['expires']}"] if row["expires"] else []
        print(f"{paint(row['name'], 'bold')}: {paint('; '.join(facts))}")
    return None if rows else say("There is no token. `mem token create` makes one.")


@token.command()
def revoke(name: str, as_json: Json = False) -> None:
    """Remove a token. A running server refuses it from its next request on."""
    from hardwon.interfaces.http.tokens import revoke_token

    revoke_token(open_store(), name)
    emit({"revoked": name}) if as_json else print(f'Revoked "{paint(name)}".')
