"""Moving to the servers, replicas, and a PostgreSQL that dies."""

import json
import shutil
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support.catalog import BrokenModel
from support.history import DECISION, files, learn, on_disk, said, texts, working_day
from support.services import service
from support.storage import hooks_brief, storage_fixture

from hardwon.errors import ConfigError, Unavailable
from hardwon.gate.notes import remember
from hardwon.log.streams import Log
from hardwon.search.query import query
from hardwon.store.filing import rename_project
from hardwon.upkeep.forget import forget, plan_forget
from hardwon.upkeep.verify import verify

storage = storage_fixture("opensearch")
alone = storage_fixture("postgres")
SCRIPT = Path(__file__).parents[3] / ".ci/services.d/postgres"
SECRET = "We decided to always call the acquisition zanzibarquux because the real name is confidential."
QUESTION = "why did we drop Redis for the queue?"


def test_moving_to_the_servers_and_back_is_one_rebuild_that_embeds_nothing(storage, home, open_store, tmp_path):
    learn(embedded := open_store(home), tmp_path, working_day(), embed=True)
    before = [hit.id for hit in query(embedded, QUESTION).hits]
    moved = open_store(storage.configure(home))
    model, moved.embedder = moved.embedder, BrokenModel(moved.embedder.name)
    moved.rebuild()
    moved.embedder = model
    assert verify(moved).pending == {"lexical": 0, "vectors": 0}
    assert [hit.id for hit in query(moved, QUESTION).hits] == before
    assert not list(home.rglob("records.db")) and "PostgreSQL" in hooks_brief(home)
    (home / "config.yaml").unlink()
    assert DECISION in texts(open_store(home))


def test_replicas_write_at_once_and_give_the_same_answers_and_files(storage, open_store, tmp_path):
    one, two = replicas = [open_store(storage.configure(tmp_path / n, log=f"{tmp_path}/log")) for n in ("1", "2")]

    def are_alike():
        for replica in replicas:
            replica.refresh()
        assert not one.is_behind() and not two.is_behind()
        assert query(one, QUESTION) == query(two, QUESTION) and query(two, QUESTION).hits
        return files(one.home / "vault") == files(two.home / "vault") and hooks_brief(one.home) == hooks_brief(two.home)

    with ThreadPoolExecutor(2) as threads:
        talks = [working_day(), said("private", SECRET)]
        list(threads.map(lambda replica, talk: learn(replica, replica.home.parent, talk, embed=True), replicas, talks))
    assert {stream.writer for stream in Log(tmp_path / "log").streams()} == {one.writer, two.writer}
    assert are_alike() and one.writer != two.writer
    remember(two, "Invoices are kept for ten years.", project="blog")
    assert are_alike() and on_disk(one.home / "vault", "ten years")
    rename_project(one, "blog", "diary")
    assert are_alike() and on_disk(two.home, "zanzibarquux")
    forget(one, plan_forget(one, match="zanzibarquux"))
    assert are_alike() and on_disk(two.home, "zanzibarquux") + on_disk(tmp_path / "log", "zanzibarquux") == []
    assert verify(one) == verify(two) and verify(two).ok


def test_without_opensearch_a_second_home_is_refused_until_it_takes_over(alone, open_store, tmp_path):
    one, two = (open_store(alone.configure(tmp_path / n, log=f"{tmp_path}/log")) for n in ("1", "2"))
    learn(one, tmp_path, working_day())
    with pytest.raises(ConfigError, match=r"kept by the home .*1.*Replicas all need storage\.opensearch"):
        query(two, QUESTION)
    two.rebuild()
    assert query(two, QUESTION).hits


def test_another_log_cannot_replace_the_indexes(alone, open_store, tmp_path):
    learn(one := open_store(alone.configure(tmp_path / "1")), tmp_path, working_day())
    stranger = open_store(alone.configure(tmp_path / "2"))
    for attempt in (stranger.rebuild, lambda: texts(stranger), lambda: remember(stranger, DECISION, project="blog")):
        with pytest.raises(ConfigError, match="built from another log") as refusal:
            attempt()
    assert DECISION in texts(one)
    alone.sql(str(refusal.value).split("`")[1])
    assert texts(stranger) == [] and len(alone.schemas()) == 2


def test_eval_runs_on_the_servers_and_leaves_them_as_they_were(storage, home, mem, tmp_path):
    storage.configure(home, log=f"{tmp_path}/log")
    mem("remember", DECISION, "--project", "shop")
    before = storage.schemas(), storage.search_indexes(), files(tmp_path / "log")
    (tmp_path / "corpus.jsonl").write_text(json.dumps({"_id": "d", "text": "Bees make honey."}), encoding="utf-8")
    (tmp_path / "queries.jsonl").write_text(json.dumps({"_id": "q", "text": "who makes honey"}), encoding="utf-8")
    (tmp_path / "qrels.tsv").write_text("query-id\tcorpus-id\tscore\nq\td\t1\n", encoding="utf-8")
    assert {row["ndcg_at_10"] for row in mem.json("eval", tmp_path)["strategies"]} == {1}
    assert (storage.schemas(), storage.search_indexes(), files(tmp_path / "log")) == before


def test_a_writer_whose_lock_is_gone_can_change_nothing_more(alone, open_store, home):
    store = open_store(alone.configure(home))
    records = store.records
    with pytest.raises(Unavailable), store.locked():
        alone.sql("SELECT pg_terminate_backend(%s, 10000)", records.db.execute("SELECT pg_backend_pid()")[0][0])
        for _ in range(2):
            with pytest.raises(Unavailable):
                records.set_meta("written", "without the lock")
    assert records.meta("written") == ""


@pytest.fixture
def own_server(monkeypatch):
    """Runs an action of the service script on a server that no other test uses."""
    folder = Path(tempfile.mkdtemp(prefix="hardwon-postgres-"))  # pytest's folders are closed to the server's user
    folder.chmod(0o755)
    (folder / "env").symlink_to(Path(service("HARDWON_TEST_POSTGRES_FOLDER"), "env"))

    def run(action):
        subprocess.run(["bash", SCRIPT, action, folder], check=True)

    run("start")
    monkeypatch.setenv("OWN_POSTGRES", (folder / "env.sh").read_text(encoding="utf-8").split()[1].partition("=")[2])
    yield run
    run("stop")
    shutil.rmtree(folder)


def test_killing_postgres_in_the_middle_of_an_ingest_loses_nothing(
    alone, own_server, open_store, tmp_path, monkeypatch
):
    talks = [working_day(), said("private", SECRET)]
    learn(unharmed := open_store(tmp_path / "embedded"), tmp_path, *talks)
    store = open_store(alone.configure(tmp_path / "home", postgres={"url_env": "OWN_POSTGRES"}))
    append = store.log.append

    def append_and_crash(stream, *rest):
        append(stream, *rest)
        if stream.kind == "archive":
            own_server("crash")

    with monkeypatch.context() as patch, pytest.raises(Unavailable, match="PostgreSQL"):
        patch.setattr(store.log, "append", append_and_crash)
        learn(store, tmp_path, *talks)
    own_server("resume")
    learn(store, tmp_path, *talks)
    assert verify(store).ok and verify(store).digest == verify(unharmed).digest
    own_server("crash")
    own_server("resume")
    assert DECISION in texts(store)  # a connection that died while idle costs no request
