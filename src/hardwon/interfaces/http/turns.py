"""Whose request runs when. Requests queue here and not in threads, so that a reader always finds a thread."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

WRITERS = 4
"""They take turns at the store's lock anyway; a few may do their other work side by side."""
READERS_BESIDE_A_WRITE = 2
"""A write gives up the interpreter at each of its many disk calls, and then waits for every busy reader in turn."""


class Turns:
    def __init__(self) -> None:
        self._writers = asyncio.Semaphore(WRITERS)
        self._reading = self._writing = 0
        self._ended = asyncio.Event()

    @asynccontextmanager
    async def write(self) -> AsyncIterator[None]:
        async with self._writers:
            self._writing += 1
            try:
                yield
            finally:
                self._writing -= 1
                self._ended.set()

    @asynccontextmanager
    async def read(self) -> AsyncIterator[None]:
        while self._writing and self._reading >= READERS_BESIDE_A_WRITE:
            self._ended.clear()
            await self._ended.wait()
        self._reading += 1
        try:
            yield
        finally:
            self._reading -= 1
            self._ended.set()
