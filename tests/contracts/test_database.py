"""What every `Database` and every `Backend` must do."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support.storage import storage_fixture

from hardwon.errors import IndexDamaged

storage = storage_fixture("embedded", "postgres")
TABLE = "CREATE TABLE things (name TEXT PRIMARY KEY, number BIGINT NOT NULL, share DOUBLE PRECISION NOT NULL)"
INSERT = "INSERT INTO things VALUES (?, ?, ?)"


@pytest.fixture
def backend(storage):
    return storage.backend()


@pytest.fixture
def db(backend):
    db = backend.database(backend.create())
    db.execute(TABLE)
    yield db
    db.close()


def names(db):
    return [name for (name,) in db.execute("SELECT name FROM things ORDER BY name")]


def elsewhere(work):
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(work).result()


def test_values_come_back_as_they_went_in(db):
    rows = [("100% 'quoted' ? $1 %s \\", 2**63 - 1, 0.1), ("nul \0 and \1\2", -1, 1e-300), ("日本 🙂" * 9, 0, 2.0)]
    db.execute_many(INSERT, iter(rows))
    assert db.execute("SELECT * FROM things ORDER BY name") == rows
    assert db.execute("SELECT number FROM things WHERE name = ?", [rows[1][0]]) == [(-1,)]
    assert db.execute("SELECT '?', number % 10 FROM things WHERE name LIKE '100%' AND share < ?", [1]) == [("?", 7)]


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sets(st.text("\0\1\2 -_aAbBzé日🙂", max_size=4), max_size=12))
def test_text_sorts_by_its_bytes(db, texts):
    db.execute("DELETE FROM things")
    db.execute_many(INSERT, [(text, 0, 0.0) for text in texts])
    assert names(db) == sorted(texts, key=str.encode)


def test_a_statement_without_rows_gives_none(db):
    db.execute_many(INSERT, [])
    assert db.execute(INSERT, ["a", 1, 1.0]) == db.execute("SELECT 1 FROM things WHERE name IN (NULL)") == []


def test_a_transaction_is_all_or_nothing(db):
    with pytest.raises(KeyboardInterrupt), db.transaction():
        db.execute_many(INSERT, [("a", 1, 1.0), ("b", 2, 2.0)])
        raise KeyboardInterrupt
    assert names(db) == []


def test_other_threads_read_on_and_see_a_transaction_only_at_its_end(db):
    with db.transaction():
        db.execute(INSERT, ["a", 1, 1.0])
        assert (names(db), elsewhere(lambda: names(db))) == (["a"], [])
    assert elsewhere(lambda: names(db)) == ["a"]


def test_more_threads_than_connections_all_get_their_turn(db):
    def write(number):
        with db.transaction():
            db.execute(INSERT, [str(number), number, 0.0])

    with ThreadPoolExecutor(25) as threads:
        list(threads.map(write, range(50)))
    assert len(names(db)) == 50


def test_a_lost_table_is_damage(db):
    db.check()
    db.execute("DROP TABLE things")
    with pytest.raises(IndexDamaged):
        names(db)


def test_generations_do_not_mix_even_after_a_rollback(backend, db):
    other = backend.database(backend.create())
    other.execute(TABLE)
    db.execute(INSERT, ["a", 1, 1.0])
    with pytest.raises(ZeroDivisionError), other.transaction():
        other.execute(INSERT, ["b", 1, 1.0])
        raise ZeroDivisionError
    assert (names(other), names(db)) == ([], ["a"])


def test_a_generation_is_current_only_once_switched_to_and_pruning_leaves_no_other(storage, backend):
    old, new = backend.create(), backend.create()
    assert backend.current() is None
    backend.switch(old)
    backend.switch(new)
    assert storage.backend().current() == new
    backend.database(old).check()
    backend.prune()
    backend.database(new).check()
    with pytest.raises(IndexDamaged):
        backend.database(old).check()


def test_the_lock_has_one_holder_and_an_error_frees_it(storage, backend):
    rival = storage.backend()
    with pytest.raises(ZeroDivisionError), backend.lock(wait=True) as taken, rival.lock(wait=False) as also:
        assert (taken, also) == (True, False)
        raise ZeroDivisionError
    with rival.lock(wait=False) as taken:
        assert taken


def test_the_lock_dies_with_its_holder(storage, backend):
    hold = "import sys, hardwon.features as s\nwith s.open_store(sys.argv[1]).locked(): print(flush=True); input()"
    with subprocess.Popen([sys.executable, "-c", hold, storage.folder], stdin=-1, stdout=-1) as holder:
        assert holder.stdout.readline()
        with backend.lock(wait=False) as taken:
            assert not taken
        holder.kill()
    for _ in range(300):
        with backend.lock(wait=False) as taken:
            if taken:
                break
        time.sleep(0.1)
    assert taken
