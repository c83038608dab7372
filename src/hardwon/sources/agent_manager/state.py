"""agent-manager's `state.db`. Other processes write it meanwhile, and hardwon never does."""

import os
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from hardwon.errors import HardwonError, NotFound, Unavailable

BUSY_SECONDS = 5
"""As long as agent-manager itself waits."""


def state_file(path: str) -> Path:
    """`path` is the file or its folder. If it is empty, look where agent-manager does."""
    file = Path(os.path.expanduser(path)).absolute() if path else _user_config_folder() / "agent-manager"
    file = file / "state.db" if file.is_dir() or not path else file
    if not file.is_file():
        raise NotFound(f"agent-manager's store is not at {file}. Give the path of its state.db.")
    return file


@contextmanager
def snapshot(file: Path) -> Iterator[sqlite3.Connection]:
    """Every query sees the same moment. Bytes that are not UTF-8, which Go strings may hold, come as surrogates."""
    try:
        with closing(_open(file)) as state:
            state.text_factory = lambda raw: raw.decode("utf-8", "surrogateescape")
            state.execute("BEGIN")
            if not {"id", "name"} <= session_columns(state):
                raise HardwonError(f"{file} is not agent-manager's store: it has no table of sessions.")
            yield state
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
            raise Unavailable(f"{file} is locked by another process. Try again.") from None
        raise HardwonError(f"Cannot read {file}: {error}. Check that it is agent-manager's state.db.") from None


def session_columns(state: sqlite3.Connection) -> set[str]:
    """The store has no version: each release of agent-manager adds the columns that it misses."""
    return {name for (name,) in state.execute("SELECT name FROM pragma_table_info('sessions')")}


def _open(file: Path) -> sqlite3.Connection:
    # A reader of a WAL database makes side files, which a read-only mount forbids. Without a WAL the file is whole.
    is_at_rest = not os.access(file.parent, os.W_OK) and not Path(f"{file.resolve()}-wal").exists()
    uri = f"{file.as_uri()}?mode=ro{'&immutable=1' if is_at_rest else ''}"
    return sqlite3.connect(uri, uri=True, timeout=BUSY_SECONDS, isolation_level=None)


def _user_config_folder() -> Path:
    """As Go's `os.UserConfigDir` has it."""
    if sys.platform == "win32":
        return Path(os.environ.get("APPDATA") or Path.home() / "AppData/Roaming")
    if sys.platform == "darwin":
        return Path.home() / "Library/Application Support"
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
