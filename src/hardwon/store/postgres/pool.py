"""Connections, shared between threads.

psycopg's own pool connects in the background, so a wrong password or a dead server would show only as a time-out.
"""

import selectors
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import psycopg
from psycopg import sql
from psycopg.adapt import Dumper
from psycopg.pq import Format, TransactionStatus

from hardwon.errors import Unavailable
from hardwon.store.postgres.server import explain

SIZE, PATIENCE = 10, 30
_SESSION = """
    SET jit = off; -- compiling takes longer than any of these statements
    SET plan_cache_mode = force_custom_plan; -- a plan kept from when a table was empty would scan it whole
    SET statement_timeout = 0; SET lock_timeout = 0; SET idle_session_timeout = 0; -- the lock is waited for, and held
    SET tcp_keepalives_idle = 15; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3; -- and dies with a host
"""


class Binary(bytes):
    """A value in the binary form of whatever type its column or cast has."""


class _BinaryDumper(Dumper):
    format = Format.BINARY

    def dump(self, obj: Binary) -> bytes:
        return bytes(obj)


class Session:
    """A connection, and the schema that its statements run in."""

    def __init__(self, connection: psycopg.Connection) -> None:
        self.connection = connection
        self._schema = ""
        connection.adapters.register_dumper(Binary, _BinaryDumper)
        connection.execute(_SESSION)

    def cursor(self, schema: str) -> psycopg.RawCursor:
        if schema != self._schema:
            # That schema alone: a table that is lost must not be looked for among someone else's.
            self.connection.execute(sql.SQL("SET search_path = {}").format(sql.Identifier(schema)))
            self._schema = schema
        return psycopg.RawCursor(self.connection)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        try:
            with self.connection.transaction():
                yield
        except BaseException:
            self._schema = ""  # a rollback also undoes SET
            raise

    def is_usable(self) -> bool:
        """An idle connection has something to read only if the server has hung up."""
        if self.connection.closed or self.connection.pgconn.transaction_status != TransactionStatus.IDLE:
            return False
        with selectors.DefaultSelector() as selector:
            selector.register(self.connection.fileno(), selectors.EVENT_READ)
            return not selector.select(0)


class Pool:
    def __init__(self, connect: Callable[[], psycopg.Connection]) -> None:
        self._connect = connect
        self._idle: list[Session] = []
        self._places = threading.BoundedSemaphore(SIZE)
        self._thread = threading.local()
        weakref.finalize(self, _close, self._idle)

    @contextmanager
    def session(self) -> Iterator[Session]:
        """All that this thread runs meanwhile goes through the same one, even after it has broken.

        So a writer whose lock went with its connection can change nothing more.
        """
        try:
            if held := getattr(self._thread, "session", None):
                yield held
            else:
                with self._borrowed() as session:
                    yield session
        except psycopg.Error as error:
            raise explain(error) from error

    def close_idle(self) -> None:
        _close(self._idle)

    @contextmanager
    def _borrowed(self) -> Iterator[Session]:
        if not self._places.acquire(timeout=PATIENCE):
            raise Unavailable(f"All {SIZE} connections to PostgreSQL stayed busy for {PATIENCE} s. Try again later.")
        try:
            session = self._thread.session = self._take()
            try:
                yield session
            finally:
                self._thread.session = None
                self._idle.append(session)
        finally:
            self._places.release()

    def _take(self) -> Session:
        with suppress(IndexError):
            while not (session := self._idle.pop()).is_usable():
                session.connection.close()
            return session
        return Session(self._connect())


def _close(sessions: list[Session]) -> None:
    with suppress(IndexError):
        while True:
            sessions.pop().connection.close()
