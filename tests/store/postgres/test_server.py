"""Servers that cannot be used, and migrations."""

import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psycopg
import pytest
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from support.storage import Relay, storage_fixture

from hardwon.errors import ConfigError, HardwonError, Unavailable
from hardwon.store.postgres import control, server
from hardwon.store.postgres.migrations import migrate
from hardwon.store.postgres.server import connect

storage = storage_fixture("postgres")
PASSWORD = "hunter" + "2two"
STEPS = ["CREATE TABLE things (name text)", "ALTER TABLE things ADD size bigint", "INSERT INTO things VALUES ('%', 1)"]


def refusal(kind, url, password=""):
    with pytest.raises(kind) as caught:
        connect(url, password)
    assert PASSWORD not in "".join(traceback.format_exception(caught.value))
    return str(caught.value)


@pytest.fixture
def own_database(storage):
    """The options of an ordinary user in a database of its own."""
    storage.sql(f"CREATE ROLE {storage.name} LOGIN PASSWORD '{PASSWORD}'")
    storage.sql(f"CREATE DATABASE {storage.name} TEMPLATE template0")
    yield conninfo_to_dict(storage.postgres) | {"user": storage.name, "dbname": storage.name, "password": None}
    storage.sql(f"DROP DATABASE {storage.name} (FORCE)")
    storage.sql(f"DROP ROLE {storage.name}")


def test_a_refused_login_and_a_missing_database_say_what_to_do(storage):
    assert "refused the login. Check the user" in refusal(ConfigError, storage.postgres, PASSWORD)
    assert "no such database" in refusal(ConfigError, make_conninfo(storage.postgres, dbname=storage.name))


def test_a_server_that_is_down_is_unavailable(storage):
    with closing(Relay(storage.postgres)) as relay:
        relay.cut()
        assert "cannot be reached" in refusal(Unavailable, relay.url, PASSWORD)


@pytest.mark.parametrize("password", [f"a@{PASSWORD}", f"{PASSWORD}/a", f"%zz{PASSWORD}", f"{PASSWORD}\udcff"])
def test_a_url_that_cannot_be_read_is_not_quoted(storage, password):
    url = f"postgresql://app:{password}@{storage.postgres.rpartition('@')[2]}"
    assert "percent-encoded" in refusal(ConfigError, url)


def test_versions_that_are_too_old_are_named(storage, monkeypatch):
    storage.backend().current()
    monkeypatch.setattr(control, "OLDEST_PGVECTOR", (99, 1))
    with pytest.raises(ConfigError, match=r"has pgvector \d.*Install 99\.1 or later"):
        storage.backend().current()
    monkeypatch.setattr(server, "OLDEST", 99)
    assert "Upgrade it to 99 or later" in refusal(ConfigError, storage.postgres)


def test_an_ordinary_user_is_told_what_it_lacks_and_then_needs_no_more(storage, own_database, mem, home, tmp_path):
    (tmp_path / "password").write_text(f"{PASSWORD}\n", encoding="utf-8")
    storage.configure(home, postgres={"url": make_conninfo(**own_database), "password_file": f"{tmp_path}/password"})
    with psycopg.connect(storage.postgres, dbname=storage.name, autocommit=True) as superuser:
        assert "superuser run `CREATE EXTENSION vector`" in mem("rebuild", ok=1).stderr
        superuser.execute('CREATE SCHEMA "Add Ons"; CREATE EXTENSION vector SCHEMA "Add Ons"')
        superuser.execute('GRANT USAGE ON SCHEMA "Add Ons" TO PUBLIC')
        assert "needs CREATE on the database" in mem("rebuild", ok=1).stderr
        superuser.execute(f"GRANT CREATE ON DATABASE {storage.name} TO {storage.name}")
    mem("remember", "Invoices are kept for ten years.", "--project", "shop")
    assert "ten years" in mem("query", "how long do we keep invoices?", "--strategy", "semantic").stdout


def test_each_step_runs_once_though_replicas_start_together(storage):
    def start(steps):
        with connect(storage.postgres) as connection:
            migrate(connection, storage.name, steps)

    start(STEPS[:1])
    with pytest.raises(psycopg.Error):
        start([*STEPS, "no SQL"])
    assert storage.sql(f"SELECT version FROM {storage.name}.migrations") == [(1,)]
    with ThreadPoolExecutor(4) as replicas:
        list(replicas.map(start, [STEPS] * 4))
    assert storage.sql(f"SELECT * FROM {storage.name}.things") == [("%", 1)]
    with pytest.raises(HardwonError, match=r"at version 3, and this release knows 2\. Upgrade"):
        start(STEPS[:2])


def test_someone_elses_schema_is_left_alone(storage):
    storage.sql(f"CREATE SCHEMA {storage.name} CREATE TABLE orders (id bigint)")
    with pytest.raises(HardwonError, match="Choose another name"):
        storage.backend().current()
