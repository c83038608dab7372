"""The API of a server without sign-in, with the real embedder."""

import asyncio
import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count, takewhile

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from mcp import Client
from prometheus_client.parser import text_string_to_metric_families
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance
from support.hooks import missing
from support.team import RULES, Served, learn, new_store, nodes, server_process

from hardwon import features
from hardwon.gate.events import NoteData
from hardwon.log.streams import Stream
from hardwon.sources.manage import add_source
from hardwon.team.wire import LINES
from hardwon.types.events import Draft, new_id, now

PLAYBOOK = "- name: Restart the proxy\n  hosts: all\n  tasks:\n    - service: {name: nginx, state: restarted}\n"
SKILL = "---\nname: pdf-forms\ndescription: Fill in and sign PDF forms.\n---\nUse pypdf.\n"


def filled(folder, embedder):
    store = features.open_store(folder / "home")
    store.embedder = embedder
    learn(store)
    files = {"docs/tills.md": "# Tills\n\nEach till is rebooted at night.", "catalog/restart-proxy.yml": PLAYBOOK}
    for name, text in (files | {"catalog/pdf-forms/SKILL.md": SKILL}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    add_source(store, "docs", {"type": "folder", "path": str(folder / "docs")})
    add_source(store, "jobs", {"type": "catalog", "path": str(folder / "catalog")})
    return store


@pytest.fixture(scope="module")
def server(tmp_path_factory, embedder):
    with Served(filled(tmp_path_factory.mktemp("routes"), embedder)) as served:
        yield served


def get(server, path, **parameters):
    return server.get(f"/memory/{path}", params=parameters).raise_for_status().json()


def eventually(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.1)
    pytest.fail("it never happened")


def test_a_query_answers_as_the_command_does_and_evidence_names_its_commit(server, mem, monkeypatch):
    monkeypatch.setenv("MEM_HOME", str(server.store.home))
    question = "may I commit directly to main?"
    answer = get(server, "query", text=question, project="shop", level="L0", k=3)
    assert answer == mem.json("query", question, "--project", "shop", "--level", "L0", "-k", 3)

    shown = get(server, f"nodes/{answer['hits'][0]['id'][:8]}", around=1)
    assert shown["node"]["text"] == RULES["shop"]
    assert "example.org" in shown["node"]["details"]["remote"]
    assert (shown["node"]["details"]["branch"], shown["node"]["details"]["commit"]) == ("main", "0a1b2c3d" * 5)
    assert [turn["text"] for turn in shown["around"]] == [RULES["shop"], "Understood."]


def test_a_failure_gets_its_fix_and_feedback_changes_its_record(server):
    output = {"text": missing(line=77), "exit_code": 1}
    known = server.post("/memory/context", json=output).json()
    assert (known["tier"], known) == (1, get(server, "context", **output))
    assert server.post("/memory/feedback", json={"id": known["cases"][0]["id"], "worked": True}).json()["worked"] == 2
    assert get(server, "cases", fixed=True)["failures"][0]["cases"][0]["worked"] == 2


def test_playbooks_skills_and_docs_are_found(server):
    assert get(server, "match", text="restart the proxy")["path"].endswith("restart-proxy.yml")
    assert get(server, "skills", task="fill in a PDF form")["skills"][0]["name"] == "pdf-forms"
    assert "rebooted" in get(server, "query", text="when are tills rebooted", level="R")["hits"][0]["text"]


def test_a_note_is_redacted_and_reaches_the_brief_and_the_vault(server):
    key = "ghp" + "_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"
    made = server.post("/memory/notes", json={"project": "shop", "text": f"Releases are signed with {key}"})
    assert (made.status_code, key in made.text) == (201, False)
    assert "Releases are signed" in get(server, "brief", project="shop")["text"]
    path = "projects/shop/brief.md"
    assert get(server, "vault", project="shop")["notes"][path] == (server.store.home / "vault" / path).read_text(
        "utf-8"
    )
    assert server.post("/memory/notes", json={"project": "shpo", "text": "A typo makes no project."}).status_code == 404


def test_a_sync_is_started_and_its_documents_get_embedded(server):
    (server.store.home.parent / "docs/doors.md").write_text("# Doors\n\nThe doors open at nine.", encoding="utf-8")
    assert server.post("/memory/sources/docs/sync").status_code == 202
    eventually(lambda: get(server, "sources/docs")["documents"] == 2)
    eventually(lambda: "nine" in str(get(server, "query", text="doors open", level="R", strategy="semantic", floor=0)))
    assert [source["name"] for source in get(server, "sources")["sources"]] == ["docs", "jobs"]
    assert server.post("/memory/sources/elsewhere/sync").status_code == 404


def test_events_that_another_replica_logs_appear_by_themselves(server):
    stream = Stream(new_id(), server.store.records.projects().find("shop"), "memory")
    with server.store.locked():
        server.store.log.append(
            stream, [draft := Draft("note", new_id(), NoteData("", "Quokkas are free."), time=now())]
        )
    eventually(lambda: server.get(f"/memory/nodes/{draft.id}").is_success)


def test_readers_are_answered_while_more_writers_wait_than_there_are_threads(server):
    case = {"id": nodes(server.store, "case")[0].id, "worked": True}
    with ThreadPoolExecutor(45) as pool:
        with server.store.locked():
            waiting = [pool.submit(server.post, "/memory/feedback", json=case) for _ in range(45)]
            for _ in range(10):
                assert server.get("/memory/brief?project=shop", timeout=30).is_success
            assert not any(writer.done() for writer in waiting)
        assert {writer.result().status_code for writer in waiting} == {200}


def test_readers_get_no_error_while_erasures_replace_the_indexes(tmp_path):
    learn(store := new_store(tmp_path / "home", requests_per_second=10_000))
    paths = [f"/memory/{path}?project=shop&text=main" for path in ("query", "context", "vault", "streams", "sources")]

    def forget_notes():
        for number in range(4):
            note = server.post("/memory/notes", json={"project": "shop", "text": f"Till {number} is new."}).json()
            assert server.delete(f"/memory/nodes/{note['id']}").json()["erased"]

    def read(path):
        return {server.get(path).status_code for _ in takewhile(lambda _: not erasing.done(), count())}

    with Served(store) as server, ThreadPoolExecutor(len(paths) + 1) as pool:
        erasing = pool.submit(forget_notes)
        assert set().union(*pool.map(read, paths)) == {200}
        erasing.result()


def test_metrics_give_the_update_rate_lag_source_health_and_latency(server):
    assert [server.get(path).json() for path in ("/healthz", "/readyz")] == [{"ok": True}] * 2
    rate = get(server, "stats")["update_rate"]
    server.get("/made-up")
    families = text_string_to_metric_families(server.get("/metrics").text)
    samples = {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}
    assert samples["hardwon_update_rate", "shop"] == rate > 0
    assert samples["hardwon_source_up", "docs"] == samples["hardwon_job_up", "follow"] == 1
    assert samples["hardwon_lag", "records"] == 0
    assert samples["hardwon_request_seconds_count", "stats", "200"] >= 1
    assert "made-up" not in str(samples)


def test_an_agent_uses_mcp_over_http(server):
    async def session():
        async with Client(f"{server.url}/mcp") as client:
            return await client.call_tool("context", {"text": missing(line=9), "exit_code": 1})

    assert "pip install toml" in asyncio.run(session()).content[0].text


def test_an_error_of_mcp_over_http_shows_no_path_of_the_server(tmp_path, caplog):
    learn(store := new_store(tmp_path / "home"))
    for segment in store.log.folder.rglob("*.jsonl"):
        segment.write_bytes(segment.read_bytes() + b"rubbish\n")

    async def session(url):
        async with Client(f"{url}/mcp") as client:
            return await client.call_tool("remember", {"project": "shop", "text": "Prices are in cents."})

    with Served(store) as server:
        result = asyncio.run(session(server.url))
    assert result.is_error
    assert result.content[0].text.endswith("Its log says why.")
    assert str(tmp_path) in caplog.text


def test_a_damaged_log_is_reported_without_its_path_and_questions_are_still_answered(tmp_path, caplog):
    learn(store := new_store(tmp_path / "home"))
    for segment in store.log.folder.rglob("*.jsonl"):
        segment.write_bytes(segment.read_bytes() + b"rubbish\n")
    with Served(store) as server:
        eventually(lambda: "mem repair" in caplog.text)
        reply = server.post("/memory/notes", json={"project": "shop", "text": "Prices are in cents."})
        assert (reply.status_code, tmp_path.name in reply.text) == (500, False)
        assert RULES["shop"] in get(server, "brief", project="shop")["text"]


@pytest.mark.skipif(os.name != "posix", reason="sends a POSIX signal")
def test_the_command_needs_no_set_up_and_stops_quietly(home, mem):
    with server_process(home, os.environ) as (process, url):
        assert "in use" in mem("serve", "--port", url.rpartition(":")[2], ok=1).stderr
        assert mem("pull", "shop", "--url", url, ok=1).stderr.startswith('mem: The server has no project "shop"')
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=60)[1] == b""


def test_no_generated_request_gets_a_server_error_or_an_undescribed_reply(tmp_path, embedder):
    with Served(filled(tmp_path, embedder)) as server:
        schemathesis.serializer.alias(LINES, "text/plain")
        schema = schemathesis.openapi.from_dict(server.get("/openapi.json").json())
        known = {"project": "shop", "id": nodes(server.store, "evidence")[0].id, "name": "docs"}
        known["key"] = server.store.records.projects().find("shop")
        operations = sorted((each.ok() for each in schema.get_all_operations()), key=lambda op: op.method == "delete")
        assert len(operations) > 25
        for operation in operations:
            for mode in schemathesis.GenerationMode:
                fuzz(server, operation, mode, known)


def fuzz(server, operation, mode, known):
    """Every other request names things that exist, or none would get past a 404."""
    calls = iter(range(1000))

    @given(operation.as_strategy(generation_mode=mode))
    @settings(max_examples=6, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
    def call(case):
        for values in (case.path_parameters, case.query, case.body) if next(calls) % 2 else ():
            if isinstance(values, dict):
                values.update({name: known[name] for name in values.keys() & known.keys()})
        case.call_and_validate(server.url, checks=[not_a_server_error, response_schema_conformance], timeout=60)

    if mode is schemathesis.GenerationMode.POSITIVE or operation.query or operation.body or operation.path_parameters:
        call()
