"""Listening on a port."""

import os
import socket

import uvicorn

from hardwon.errors import HardwonError
from hardwon.interfaces.http.app import build_app
from hardwon.store.store import Store
from hardwon.team.remote import is_loopback

KEEP_ALIVE = 75
"""In seconds: longer than a proxy keeps an idle connection, or it would reuse one just as it is closed."""


class Server:
    """It holds its port from the start, so that `url` is known even for port 0."""

    def __init__(self, store: Store, host: str, port: int) -> None:
        app = build_app(store)
        self.has_sign_in: bool = app.state.callers.settings.has_sign_in
        self._socket = _listen(host, port, self.has_sign_in)
        self.url = f"http://{f'[{host}]' if ':' in host else host}:{self._socket.getsockname()[1]}"
        # No access log: a URL holds what was asked.
        options = {"access_log": False, "log_config": None, "server_header": False, "ws": "none", "lifespan": "on"}
        self._server = uvicorn.Server(
            uvicorn.Config(app, timeout_keep_alive=KEEP_ALIVE, timeout_graceful_shutdown=20, **options)
        )

    def run(self) -> None:
        with self._socket:
            self._server.run([self._socket])

    def stop(self) -> None:
        """From another thread."""
        self._server.should_exit = True


def _listen(host: str, port: int, has_sign_in: bool) -> socket.socket:
    if not (has_sign_in or is_loopback(host)):
        raise HardwonError(
            f"Without sign-in the server listens on loopback only, not on {host}. "
            "Run `mem token create`, or set `server: oidc` in config.yaml."
        )
    listener = None
    try:
        # Naming the protocol makes asyncio turn Nagle's algorithm off, which would add 40 ms to each reply.
        family, kind, protocol, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.socket(family, kind, protocol or socket.IPPROTO_TCP)
        if os.name == "posix":
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(address)
        listener.listen()
    except (OSError, UnicodeError) as error:
        if listener:
            listener.close()
        cause = getattr(error, "strerror", None) or error
        raise HardwonError(f"Cannot listen on {host} port {port}: {cause}. Choose another --host or --port.") from None
    return listener
