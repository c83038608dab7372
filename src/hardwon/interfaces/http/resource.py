"""Protected resource metadata (RFC 9728), by which an MCP client finds the sign-in provider."""

from urllib.parse import quote

from fastapi import Request
from starlette.responses import JSONResponse

from hardwon.errors import NotFound

WELL_KNOWN = "/.well-known/oauth-protected-resource"
METADATA_PATHS = (WELL_KNOWN, f"{WELL_KNOWN}/mcp")


async def metadata(request: Request) -> JSONResponse:
    if not (provider := request.app.state.callers.provider):
        raise NotFound("This server has no sign-in provider.")
    return JSONResponse(
        {
            "resource": _origin(request) + request.scope["path"].removeprefix(WELL_KNOWN),
            "resource_name": "hardwon",
            "authorization_servers": [provider.settings.issuer],
            "scopes_supported": provider.settings.scopes.split(),
            "bearer_methods_supported": ["header"],
        }
    )


def challenge(request: Request) -> str:
    """The `WWW-Authenticate` header of a refusal."""
    return f'Bearer resource_metadata="{_origin(request)}{METADATA_PATHS[request.scope["path"] == "/mcp"]}"'


def _origin(request: Request) -> str:
    """As the client called it. It is only told back to that client, and never decides whom a token is for."""
    is_secure = request.headers.get("x-forwarded-proto", request.scope["scheme"]).startswith("https")
    return f"{'https' if is_secure else 'http'}://{quote(request.headers.get('host', ''), safe=':[]')}"
