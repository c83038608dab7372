"""From an error to a status and `{"error": …}`."""

import logging

from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse

from hardwon.errors import ConfigError, Conflict, Forbidden, HardwonError, IndexDamaged, LogError, NotFound, Unavailable
from hardwon.interfaces.http.tokens import Unauthenticated
from hardwon.log.transfer import Diverged, Gap
from hardwon.text.plain import clip, printable

EXPECTED = (HardwonError, OSError, HTTPException, RequestValidationError)
# The first that fits counts.
_STATUSES = (
    (Unauthenticated, 401),
    (Forbidden, 403),
    (NotFound, 404),
    ((Conflict, Diverged, Gap), 409),
    ((Unavailable, IndexDamaged, OSError), 503),
    ((ConfigError, LogError), 500),
    (HardwonError, 422),
)
FAULT = "The server cannot answer now. Its log says why."


def failure(error: Exception) -> JSONResponse:
    if isinstance(error, HTTPException):
        return _reply(error.status_code, error.detail, dict(error.headers or {}))
    if isinstance(error, RequestValidationError):
        # The library's own reply would quote the input, which may hold a secret.
        faults = (f"{clip(str(fault['loc'][-1]), 40)}: {fault['msg']}" for fault in error.errors()[:5])
        return _reply(422, f"{'; '.join(faults)}.")
    status = _status(error)
    return _reply(status, public_message(error), {"WWW-Authenticate": "Bearer"} if status == 401 else None)


def public_message(error: Exception) -> str:
    """A fault of the server's own goes to its log, since it can name paths, hosts and other people's projects."""
    if _status(error) < 500:
        return str(error)
    logging.getLogger("hardwon").error("%s", error)
    return FAULT


def _status(error: Exception) -> int:
    return next(status for kinds, status in _STATUSES if isinstance(error, kinds))


def _reply(status: int, message: str, headers: dict[str, str] | None = None) -> JSONResponse:
    return JSONResponse({"error": clip(printable(message), 1000)}, status, headers)
