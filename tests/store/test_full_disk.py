import shutil
import sqlite3
from types import SimpleNamespace

import pytest

from hardwon.store.sqlite import SQLite


@pytest.mark.parametrize(("free", "message"), [(0, "No space left"), (1 << 30, "Input/output error")])
def test_a_full_disk_is_named_though_sqlite_reports_an_io_error(tmp_path, monkeypatch, free, message):
    def connect(*arguments, **options):
        error = sqlite3.OperationalError("disk I/O error")
        error.sqlite_errorcode = sqlite3.SQLITE_IOERR_SHMSIZE
        raise error

    monkeypatch.setattr(sqlite3, "connect", connect)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=free))
    with pytest.raises(OSError, match=message):
        SQLite(tmp_path / "records.db").execute("SELECT 1")
