"""The embedded database: SQLite in WAL mode, so that readers never wait."""

import errno
import os
import shutil
import sqlite3
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hardwon.errors import IndexDamaged

_NOT_DAMAGE = {
    sqlite3.SQLITE_FULL: errno.ENOSPC,
    sqlite3.SQLITE_IOERR: errno.EIO,
    sqlite3.SQLITE_READONLY: errno.EROFS,
    sqlite3.SQLITE_PERM: errno.EACCES,
    sqlite3.SQLITE_BUSY: errno.EBUSY,
    sqlite3.SQLITE_NOMEM: errno.ENOMEM,
}


class SQLite:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._local = threading.local()

    @staticmethod
    def create(path: Path) -> None:
        connection = sqlite3.connect(path)
        try:
            connection.execute("PRAGMA page_size = 16384")
            connection.execute("PRAGMA journal_mode = WAL")
        except sqlite3.Error as error:
            raise SQLite(path)._explain(error) from error
        finally:
            connection.close()

    def execute(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        try:
            return self._connection().execute(sql, parameters).fetchall()
        except sqlite3.Error as error:
            raise self._explain(error) from error

    def execute_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        try:
            self._connection().executemany(sql, rows)
        except sqlite3.Error as error:
            raise self._explain(error) from error

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self.execute("BEGIN IMMEDIATE")
        try:
            yield
            self.execute("COMMIT")
        except BaseException:
            self._connection().rollback()
            raise

    def check(self) -> None:
        if (verdict := self.execute("PRAGMA integrity_check(1)")[0][0]) != "ok":
            raise IndexDamaged(f"{self._path} is damaged: {verdict}")

    def scrub(self) -> bool:
        """Leave no trace of deleted rows, unless a reader holds the write-ahead log. Nothing may write meanwhile."""
        import subprocess

        ((busy, *_),) = self.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        # In a process of its own, because closing any handle on the file would drop this process's locks on it.
        command = [sys.executable, "-I", "-S", str(Path(__file__).with_name("sqlite_gaps.py")), str(self._path)]
        return not busy and not subprocess.run(command, capture_output=True).returncode

    def close(self) -> None:
        """Other threads' connections close once the last reference to them goes."""
        local, self._local = self._local, threading.local()
        if hasattr(local, "connection"):
            local.connection.close()

    def _connection(self) -> sqlite3.Connection:
        local = self._local
        if not hasattr(local, "connection"):
            # WAL needs to write beside the file, so a home that is read-only is opened as never changing.
            mode = "mode=rw" if os.access(self._path.parent, os.W_OK) else "immutable=1"
            connection = sqlite3.connect(f"{self._path.as_uri()}?{mode}", uri=True, timeout=30, isolation_level=None)
            connection.execute("PRAGMA synchronous = NORMAL")  # the log is what must survive a power cut
            connection.execute("PRAGMA secure_delete = ON")
            connection.execute("PRAGMA cache_size = -16000")
            connection.execute("PRAGMA temp_store = MEMORY")
            local.connection = connection
        return local.connection

    def _explain(self, error: sqlite3.Error) -> Exception:
        if number := _NOT_DAMAGE.get(getattr(error, "sqlite_errorcode", 0) & 0xFF):
            # SQLite reports an I/O error when it cannot make room for the WAL's index.
            number = errno.ENOSPC if number == errno.EIO and _is_full(self._path.parent) else number
            return OSError(number, os.strerror(number), str(self._path))
        return IndexDamaged(f"{self._path} cannot be read: {error}")


def _is_full(folder: Path) -> bool:
    return folder.is_dir() and shutil.disk_usage(folder).free < 1 << 20
