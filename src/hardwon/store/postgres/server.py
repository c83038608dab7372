"""Reaching a PostgreSQL server, and saying what went wrong there without giving away the password."""

import logging
import re

import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from hardwon.errors import ConfigError, HardwonError, IndexDamaged, Unavailable

OLDEST = 14
_DEFAULTS = {
    "connect_timeout": 5,
    "keepalives_idle": 15,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    "tcp_user_timeout": 30_000,
    "fallback_application_name": "hardwon",
}
"""Where the URL does not say otherwise, a server that has gone silent is given up within half a minute."""
_REFUSALS = {
    # password authentication failed for user "app"
    r"authentication failed|no password supplied|role .* (does not exist|is not permitted)": (
        "refused the login. Check the user and the password"
    ),
    # no pg_hba.conf entry for host "10.0.0.7", user "app", database "app", no encryption
    r"pg_hba\.conf": "admits no such connection. Check its pg_hba.conf, and `sslmode` in the URL",
    # database "app" does not exist
    r"database .* does not exist": "has no such database. Create it, or correct the URL",
    # permission denied for database "app"
    r"permission denied": "refused the login. Grant the user CONNECT on the database",
}
"""A failed connection has no SQLSTATE, so its words decide."""
_DAMAGE = ("42P01", "3F000", "42703", "58P01", "XX001", "XX002", "23")
"""A table, schema, column or file is gone, a page is corrupt, or rows contradict each other."""
_NO_RIGHT, _READ_ONLY, _TOO_LARGE = "42501", "25006", "54"

# It also logs a lost connection, which Python would print above our own message.
logging.getLogger("psycopg").addHandler(logging.NullHandler())


def connect(url: str, password: str = "") -> psycopg.Connection:
    """In autocommit mode. `url` may be anything that libpq takes."""
    options = _DEFAULTS | _parsed(url) | ({"password": password} if password else {}) | {"client_encoding": "utf8"}
    place = f"PostgreSQL at {options.get('host', 'localhost')}:{options.get('port', 5432)}"
    try:
        connection = psycopg.connect(make_conninfo("", **options), autocommit=True)
    except (psycopg.Error, UnicodeError) as error:
        cause = str(error).partition("\n")[0].rpartition("failed: ")[2].removeprefix("FATAL:").strip(" .")
        if secret := options.get("password"):
            cause = cause.replace(str(secret), "***")
        for pattern, meaning in _REFUSALS.items():
            if re.search(pattern, str(error)):
                raise ConfigError(f"{place} {meaning}. It says: {cause}.") from None
        raise Unavailable(f"{place} cannot be reached: {cause}. Start it, or correct the URL.") from None
    if fault := _unfit(connection):
        connection.close()
        raise ConfigError(f"{place} {fault}")
    return connection


def explain(error: psycopg.Error) -> HardwonError:
    """Only the first line is quoted, because the detail below it may hold a row."""
    state, cause = error.sqlstate or "", str(error).partition("\n")[0].rstrip(".")
    if state.startswith(_DAMAGE):
        return IndexDamaged(f"PostgreSQL cannot read the index: {cause}")
    if state == _NO_RIGHT:
        return ConfigError(
            f"PostgreSQL says: {cause}. The user needs CREATE on the database, and must own its schemas."
        )
    if state == _READ_ONLY:
        return Unavailable("PostgreSQL is read-only. If it is a standby, put the primary in the URL.")
    if isinstance(error, psycopg.OperationalError | psycopg.InterfaceError) and not state.startswith(_TOO_LARGE):
        return Unavailable(f"PostgreSQL stopped answering: {cause}. Nothing logged is lost: try again once it is back.")
    return HardwonError(f"PostgreSQL refused a statement: {cause}.")


def _parsed(url: str) -> dict[str, str | int | None]:
    """libpq's complaints quote the URL, and a stray `@` or `/` moves a part of the password into other fields."""
    try:
        options = conninfo_to_dict(url)
    except (psycopg.Error, UnicodeError):
        options = None
    if (
        options is None
        or any("@" in str(options.get(name, "")) for name in ("host", "dbname"))
        or not re.fullmatch(r"[0-9,]*", str(options.get("port", "")))
    ):
        raise ConfigError(
            "The PostgreSQL URL cannot be read. Write it as postgresql://USER@HOST:PORT/DATABASE, "
            "with any `@`, `/` or `%` in a password percent-encoded."
        )
    return dict(options)


def _unfit(connection: psycopg.Connection) -> str:
    if (version := connection.info.server_version // 10_000) < OLDEST:
        return f"is version {version}. Upgrade it to {OLDEST} or later."
    if (encoding := connection.info.parameter_status("server_encoding")) != "UTF8":
        return f"keeps this database in {encoding}. Create one with ENCODING 'UTF8'."
    return ""
