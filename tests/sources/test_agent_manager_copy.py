import getpass
import socket
import subprocess
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from urllib.parse import quote, urlsplit

import psycopg
import pytest
from support.agent_manager import CREATED, Sessions
from support.services import service
from support.sources import closed_port

from hardwon.sources.agent_manager.copy import copy_store

ROUTE = Path(__file__).parents[2] / "deploy/agent-manager/stream.conf"
PASSWORD = "quokka" + "@wom/bat"
AWKWARD = "tab\t line\n\\. \\N '; DROP TABLE groups; -- 100% 日本語 \x1b[31m"


@pytest.fixture(scope="module")
def dsn():
    """As CloudNativePG makes it: a database whose owner is no superuser."""
    url, name = service("HARDWON_TEST_POSTGRES"), f"copy_{uuid.uuid4().hex}"
    with psycopg.connect(url, autocommit=True) as admin:
        admin.execute(f"CREATE ROLE {name} LOGIN PASSWORD '{PASSWORD}'")
        admin.execute(f"CREATE DATABASE {name} OWNER {name}")
        yield f"postgresql://{name}:{quote(PASSWORD, safe='')}@{address(url)}/{name}"
        admin.execute(f"DROP DATABASE {name} WITH (FORCE)")
        admin.execute(f"DROP ROLE {name}")


@pytest.fixture
def sql(dsn):
    with psycopg.connect(dsn, autocommit=True, options="-c search_path=agent_manager") as connection:
        yield lambda query: cursor.fetchall() if (cursor := connection.execute(query)).description else None
        connection.execute("DROP SCHEMA IF EXISTS agent_manager CASCADE")


@pytest.fixture
def sessions(tmp_path):
    sessions = Sessions(tmp_path / "agent-manager")
    sessions.put("a1", "fix login", group="backend/api", prompt=AWKWARD)
    sessions.put("b2", "bump deps")
    sessions.db.executescript("""
        INSERT INTO review_bases VALUES ('a1', '/shop', 'main'), ('a1', '/blog', NULL);
        INSERT INTO session_inbox (body) VALUES ('');""")
    with closing(sessions.db):
        yield sessions


@pytest.fixture
def copy(mem, dsn, sessions, sql):
    def run(*options, to=dsn, ok=0):
        done = mem("agent-manager", "copy", "--to", to, "--from", sessions.file, *options, ok=ok)
        assert not any(part in done.stdout + done.stderr for part in ("quokka", "wom", "/bat", "Traceback"))
        return done

    return run


@pytest.fixture
def drift(mem, dsn, sessions, sql):
    def run():
        tables = mem.json("agent-manager", "copy", "--to", dsn, "--from", sessions.file)["tables"]
        counts = {table["name"]: (table["added"], table["changed"], table["removed"]) for table in tables}
        return {name: count for name, count in counts.items() if any(count)}

    return run


def address(url):
    return urlsplit(url).netloc.rpartition("@")[2]


def assert_same(sql, sessions):
    for (name,) in sessions.db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
        if name != "sqlite_sequence":
            query = f'SELECT * FROM "{name}"'
            assert sorted(sql(query), key=repr) == sorted(sessions.db.execute(query), key=repr)


def test_every_row_arrives_with_its_types_and_keys(copy, sql, sessions, home):
    assert "Verified 5 rows" in copy().stdout
    assert_same(sql, sessions)
    assert sql("SELECT created_at, collation for (name) FROM sessions LIMIT 1") == [(CREATED, '"C"')]
    assert len(sql("SELECT version FROM migrations")) == 1
    with pytest.raises(psycopg.errors.UniqueViolation):
        sql("INSERT INTO review_bases VALUES ('a1', '/shop', 'other')")
    with pytest.raises(psycopg.errors.NotNullViolation):
        sql("UPDATE sessions SET name = NULL")
    assert not home.exists()


def test_a_second_copy_rewrites_nothing_and_a_third_follows_both_sides(drift, sql, sessions):
    drift()
    versions = sql("SELECT xmin::text FROM sessions")
    assert drift() == {}
    assert sql("SELECT xmin::text FROM sessions") == versions
    sessions.put("a1", "renamed")
    sessions.put("c3", "new")
    sessions.delete("b2")
    sql("UPDATE session_inbox SET body = 'edited in the copy'")
    assert drift() == {"sessions": (1, 1, 1), "session_inbox": (0, 1, 0)}
    assert_same(sql, sessions)


def test_it_follows_a_new_release_and_keeps_the_users_views_and_tables(drift, sql, sessions):
    drift()
    sql("CREATE VIEW names AS SELECT name FROM sessions; CREATE TABLE mine AS SELECT 1")
    sessions.db.executescript("""
        ALTER TABLE sessions ADD COLUMN acked INTEGER NOT NULL DEFAULT 0;
        ALTER TABLE sessions DROP COLUMN snapshot;
        DROP TABLE groups;
        DROP TABLE review_bases;
        CREATE TABLE review_bases (session_id TEXT PRIMARY KEY, repo_root TEXT, base_ref TEXT);
        INSERT INTO review_bases VALUES ('a1', '/shop', 'main');
        CREATE TABLE "Odd %s name" ("order" DATETIME, cost REAL, picture BLOB);
        INSERT INTO "Odd %s name" VALUES (7, 0.1 + 0.2, x'00ff'), (7, 0.1 + 0.2, x'00ff');""")
    assert drift() == {"sessions": (0, 2, 0), "review_bases": (1, 0, 0), "Odd %s name": (2, 0, 0)}
    assert_same(sql, sessions)
    assert sql("SELECT (SELECT count(*) FROM names), (TABLE mine), to_regclass('groups')") == [(2, 1, None)]
    assert drift() == {}


def test_a_table_of_the_store_cannot_take_the_place_of_ours(drift, sql, sessions):
    sessions.db.executescript("CREATE TABLE migrations (version INTEGER); INSERT INTO migrations VALUES (99)")
    drift()
    assert sql("TABLE store_migrations") == [(99,)]
    assert drift() == {}


def test_what_postgresql_cannot_hold_is_replaced_and_reported(copy, sql, sessions):
    sessions.db.execute("UPDATE sessions SET snapshot = CAST(x'610062ff63' AS TEXT) WHERE id = 'a1'")
    assert "sessions: 1 value held NUL" in copy().stderr
    assert sql("SELECT snapshot FROM sessions WHERE id = 'a1'") == [("a\ufffdb\ufffdc",)]


def test_a_value_of_the_wrong_type_is_named(copy, sessions):
    sessions.db.execute("UPDATE sessions SET created_at = 'yesterday' WHERE id = 'a1'")
    assert "sessions.created_at mixes int and str" in copy(ok=1).stderr


def test_a_row_that_reads_back_differently_undoes_the_whole_copy(copy, sql, sessions):
    copy()
    sql("""CREATE FUNCTION shout() RETURNS trigger LANGUAGE plpgsql
            AS 'BEGIN NEW.name = upper(NEW.name); RETURN NEW; END';
        CREATE TRIGGER shout BEFORE INSERT ON sessions FOR EACH ROW WHEN (NEW.id = 'c3') EXECUTE FUNCTION shout()""")
    sessions.db.execute("INSERT INTO groups (name) VALUES ('copied before the sessions')")
    sessions.put("c3", "quiet")
    assert "1 of the rows of sessions read back differently" in copy(ok=1).stderr
    assert sql("SELECT (SELECT count(*) FROM groups), (SELECT count(*) FROM sessions)") == [(0, 2)]


def test_simultaneous_copies_take_turns(dsn, sql, sessions):
    with ThreadPoolExecutor() as pool:
        reports = list(pool.map(lambda _: copy_store(str(sessions.file), dsn, schema="agent_manager"), range(4)))
    assert sorted(sum(table.added for table in report.tables) for report in reports) == [0, 0, 0, 5]
    assert_same(sql, sessions)


def test_it_overwrites_no_schema_that_it_did_not_make(copy, sql):
    sql("CREATE SCHEMA agent_manager; CREATE TABLE sessions AS SELECT 'precious'")
    assert "no copy made" in copy("--replace", ok=1).stderr
    assert sql("TABLE sessions") == [("precious",)]
    assert "small letters" in copy("--schema", 'x"; DROP', ok=1).stderr


def test_another_machines_copy_is_replaced_only_when_asked(copy, monkeypatch):
    copy()
    monkeypatch.setattr(socket, "gethostname", lambda: "another-laptop")
    assert "--replace" in copy(ok=1).stderr
    copy("--replace")
    copy()


def test_no_complaint_holds_the_password(copy, dsn):
    user, here = urlsplit(dsn).username, address(dsn)
    host, port = here.split(":")
    assert "password" in copy(to=f"postgresql://{user}:quokka@{here}/{user}", ok=1).stderr
    assert "CREATE on the database" in copy(to=f"{dsn.rpartition('/')[0]}/postgres", ok=1).stderr
    copy(to=dsn.replace(here, f"{host}:{closed_port()}"), ok=1)
    copy(to=f"postgresql://{user}:quokka%zz@{here}/{user}", ok=1)
    copy(to=f"postgresql://{user}:{PASSWORD}@{here}/{user}?hostaddr={host}&port={port}", ok=1)
    copy(to=f"host={host} port={port} password=a quokka", ok=1)
    assert "quotes" in copy(f"password={PASSWORD}", to=f"host={host} port={port}", ok=1).stderr


@pytest.fixture
def route(dsn, tmp_path):
    """The address of a real nginx that runs deploy's route, with its two addresses changed."""
    prefix, here = Path(service("HARDWON_TEST_NGINX")), ("127.0.0.1", closed_port())
    routed = ROUTE.read_text(encoding="utf-8").replace("listen 5432", "listen {}:{}".format(*here))
    routed = routed.replace("agent-manager-db-rw.hardwon.svc.cluster.local:5432", address(dsn))
    assert "svc.cluster" not in routed
    assert "listen 127.0.0.1" in routed
    # Its default group, nobody, is missing on Debian.
    (tmp_path / "nginx.conf").write_text(
        f"load_module {prefix}/lib/nginx/modules/ngx_stream_module.so; daemon off; master_process off; pid nginx.pid;"
        f"user {getpass.getuser()} daemon; events {{}} stream {{ {routed} }}",
        encoding="utf-8",
    )
    with subprocess.Popen([prefix / "sbin/nginx", "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]) as nginx:
        try:
            while not (tmp_path / "nginx.pid").exists():  # It is written once the port is open.
                assert nginx.poll() is None
                time.sleep(0.02)
            yield here
        finally:
            nginx.terminate()


def test_a_copy_goes_through_the_nginx_route(route, copy, dsn, sql, sessions):
    sessions.put("c3", "larger than nginx's buffers", screen="wide screen\n" * 100_000)
    copy(to=dsn.replace(address(dsn), "{}:{}".format(*route)))
    assert_same(sql, sessions)


@pytest.mark.parametrize(("client", "answer"), [("127.0.0.1", b"N"), ("127.0.0.2", b"")])
def test_the_route_serves_only_the_addresses_that_it_lists(route, client, answer):
    with socket.create_connection(route, timeout=30, source_address=(client, 0)) as connection:
        try:
            connection.sendall(bytes.fromhex("0000000804d2162f"))  # PostgreSQL answers this request for TLS with N.
            heard = connection.recv(1)
        except ConnectionError:
            heard = b""
    assert heard == answer
