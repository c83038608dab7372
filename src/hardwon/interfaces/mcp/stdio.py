"""`mem mcp`. Agents do not wait for a slow server, and the SDK takes a second to import.

So the handshake and the lists are answered from `greeting.json`, which holds the SDK's own replies. The first message
that is not among them loads the SDK, which serves from then on. Most conversations never send one.
"""

import io
import json
import os
import sys
from contextlib import suppress
from functools import cache
from typing import Any, TextIO

GREETING = os.path.join(os.path.dirname(__file__), "greeting.json")
REPEATED = "hardwon-repeated-handshake"
"""The id under which the SDK gets the `initialize` that was answered already."""


def serve() -> None:
    with suppress(KeyboardInterrupt, BrokenPipeError):
        _serve()


def _serve() -> None:
    wire = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not pass for a message
    if held := _greet(wire):
        from hardwon.features import open_store
        from hardwon.interfaces.mcp.server import build_server

        store = cache(open_store)
        server = build_server(lambda _: store(), folder=os.environ.get("CLAUDE_PROJECT_DIR") or os.getcwd())
        sys.stdin = io.TextIOWrapper(io.BufferedReader(_Input(held, sys.stdin)))
        sys.stdout = io.TextIOWrapper(_Output(wire))  # type: ignore[type-var]
        server.run()


def _greet(wire: io.BufferedWriter) -> bytes:
    """Returns what the SDK must hear to take over, or nothing if the agent has left."""
    with open(GREETING, "rb") as file:
        greeting = json.load(file)
    held: list[bytes] = []
    for line in sys.stdin.buffer:
        try:
            message = json.loads(line)
            method = message["method"]
            if held and method == "notifications/initialized":
                held.append(line)
                continue
            if not held and method == "initialize" and message["params"]["protocolVersion"] in greeting["versions"]:
                result = _introduction(greeting["initialize"], message["params"]["protocolVersion"])
            else:
                result = (greeting["lists"] if held else {})[method]
            reply = {"jsonrpc": "2.0", "id": message["id"], "result": result}
        except (ValueError, LookupError, TypeError, RecursionError):
            return b"".join([*held, line])
        held = held or [_line(message | {"id": REPEATED})]
        wire.write(_line(reply))
        wire.flush()
    return b""


def _introduction(recorded: dict, protocol: str) -> dict:
    from importlib.metadata import version

    return recorded | {"protocolVersion": protocol, "serverInfo": {"name": "hardwon", "version": version("hardwon")}}


def _line(message: dict) -> bytes:
    return json.dumps(message).encode() + b"\n"


class _Input(io.RawIOBase):
    """What was held back, and then the rest of `stream`."""

    def __init__(self, held: bytes, stream: TextIO) -> None:
        self._held, self._stream = io.BytesIO(held), stream

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if count := self._held.readinto(buffer):
            return count
        line = self._stream.buffer.readline(len(buffer))
        buffer[: len(line)] = line
        return len(line)


class _Output(io.BufferedIOBase):
    """The SDK's messages, which it writes one at a time, without its reply to the repeated handshake."""

    def __init__(self, wire: io.BufferedWriter) -> None:
        self._wire = wire

    def writable(self) -> bool:
        return True

    def write(self, message: bytes) -> int:  # type: ignore[override]
        if f'"id":"{REPEATED}"'.encode() not in message:
            self._wire.write(message)
            self._wire.flush()
        return len(message)
