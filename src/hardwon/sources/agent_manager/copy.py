"""Copying agent-manager's store into PostgreSQL. hardwon's own store takes no part in it."""

import re
import socket

from hardwon.errors import HardwonError, MissingExtra
from hardwon.sources.agent_manager.report import CopyReport
from hardwon.sources.agent_manager.state import state_file
from hardwon.sources.agent_manager.tables import read_tables
from hardwon.text.plain import printable


def copy_store(path: str, dsn: str, *, schema: str, replace: bool = False) -> CopyReport:
    """All of it or nothing. `replace` allows overwriting the copy of another store."""
    if not re.fullmatch(r"(?!pg_)[a-z][a-z0-9_]{0,62}", schema):
        raise HardwonError("A schema's name is up to 63 small letters, digits and underscores, such as agent_manager.")
    try:
        from hardwon.sources.agent_manager.mirror import mirror
    except ModuleNotFoundError as error:
        if (error.name or "").startswith("psycopg"):
            raise MissingExtra("`mem agent-manager copy`", "postgres") from None
        raise
    file = state_file(path)
    origin = f"{socket.gethostname()}:{file.resolve()}"
    return CopyReport(printable(str(file)), schema, mirror(dsn, schema, read_tables(file), origin, replace))
