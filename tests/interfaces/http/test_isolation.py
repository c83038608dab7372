"""To someone who may not read a project, the server must be exactly what it was before that project came."""

import re

import pytest
from support.hooks import missing
from support.team import RULES, Served, bearer, learn, new_store, nodes, token

from hardwon.sources.manage import add_source
from hardwon.team.exchange import push

MCP = {"Accept": "application/json, text/event-stream"}


def requests_about(laptop):
    """For each operation and MCP tool, requests that would show `payroll` if anything did."""
    rule, case = (nodes(laptop, kind, "payroll")[0].id for kind in ("evidence", "case"))
    key, failure = laptop.records.projects().find("payroll"), {"text": missing("zanzibar"), "exit_code": 1}
    stream, words = f"/memory/streams/{laptop.writer}/{key}/memory", {"text": "zanzibar salaries commit"}
    scopes = [{}, *({"project": name} for name in ("payroll", "payrol", key))]

    def scoped(path, **more):
        return [("GET", f"/memory/{path}", {"params": more | scope}) for scope in scopes]

    operations = {
        "query": scoped("query", **words, level="all", floor=0),
        "context": [*scoped("context", **failure), *scoped("context", **words)],
        "context_of_output": [("POST", "/memory/context", {"json": failure | scope}) for scope in scopes],
        **{path: scoped(path) for path in ("cases", "brief", "vault", "stats", "streams", "projects", "sources")},
        "recent": scoped("recent") + scoped("recent", file="run.py"),
        **{path: scoped(path) for path in ("handover", "review", "told", "intake")},
        "skills": scoped("skills", task="mask the zanzibar salaries"),
        "match": scoped("match", text="pay zanzibar"),
        "source": scoped("sources/zanzibar"),
        "sync": [("POST", "/memory/sources/zanzibar/sync", {})],
        "metrics": [("GET", "/metrics", {})],
        "node": [("GET", f"/memory/nodes/{id_}?around=3", {}) for id_ in (rule, rule[:4], case)],
        "remember": [("POST", "/memory/notes", {"json": words | scope}) for scope in scopes],
        "feedback": [("POST", "/memory/feedback", {"json": {"id": case, "worked": False}})],
        "correct": [("POST", f"/memory/nodes/{rule}/correction", {"json": words})],
        "pin": [("PUT", f"/memory/nodes/{rule}/pin", {"json": {"pinned": True}})],
        "drop": [("PUT", f"/memory/nodes/{rule}/drop", {"json": {"dropped": True}})],
        "forget": [("DELETE", f"/memory/nodes/{rule}", {})],
        "share": [("POST", "/memory/projects", {"json": {"name": "payroll", "keys": [key]}})],
        "pull": [("GET", stream, {})],
        "push": [("POST", stream, {})],
    }
    tools = {
        "search": [words | scope | {"docs": docs} for scope in scopes for docs in (False, True)],
        "context": [failure | scope for scope in scopes],
        "show": [{"id": rule}],
        "recent": [scope | {"handover": handover} for scope in scopes for handover in (False, True)],
        "remember": [words | scope for scope in scopes],
        "feedback": [{"case": case, "worked": False}],
        "match": [{"text": "pay zanzibar"}],
        "skills": [{"text": "mask the zanzibar salaries"}],
    }
    return operations, tools


def rpc(method, **parameters):
    return "POST", "/mcp", {"json": {"jsonrpc": "2.0", "id": 1, "method": method, "params": parameters}}


def send(server, secret, request):
    """Scores are left out: an index weighs words by their frequency in all projects."""
    method, path, options = request
    reply = server.request(method, path, headers=bearer(secret) | MCP, **options)
    return request, reply.status_code, re.sub(r'"score":[-\d.e]+', "", reply.text)


def add_catalog(store, folder):
    (folder / "zanzibar").mkdir(parents=True)
    skill = "---\nname: zanzibar\ndescription: Mask the zanzibar salaries.\n---\nMask them.\n"
    (folder / "zanzibar/SKILL.md").write_text(skill, encoding="utf-8")
    playbook = "- name: Pay zanzibar\n  hosts: all\n  tasks:\n    - command: pay\n"
    (folder / "pay-zanzibar.yml").write_text(playbook, encoding="utf-8")
    add_source(store, "zanzibar", {"type": "catalog", "path": str(folder), "project": "payroll"})


@pytest.fixture
def laptop(tmp_path):
    learn(store := new_store(tmp_path / "alice")), learn(store, "payroll")
    return store


def test_no_route_tool_count_or_error_shows_a_project_to_anothers_user(laptop, tmp_path):
    operations, tools = requests_about(laptop)
    requests = [request for each in operations.values() for request in each]
    requests += [rpc("tools/call", name=name, arguments=given) for name, calls in tools.items() for given in calls]
    with Served(new_store(tmp_path / "server")) as server:
        alice, bob = token(server.store, "alice", admin="*"), token(server.store, "bob", admin="shop")
        paths = server.get("/openapi.json").json()["paths"]
        guarded = {each["operationId"] for path in paths.values() for each in path.values() if "security" in each}
        assert set(operations) == guarded
        assert set(tools) == set(re.findall(r'"name":"(\w+)"', send(server, bob, rpc("tools/list"))[2]))

        server.exchange(push, laptop, alice, "shop", archive=True)
        before = [send(server, bob, request) for request in requests]
        assert RULES["shop"] in before[0][2]
        server.exchange(push, laptop, alice, "payroll", archive=True)
        add_catalog(server.store, tmp_path / "catalog")

        # The same requests do find it for someone who may read it.
        for request in (
            operations["query"][0],
            operations["pull"][0],
            rpc("tools/call", name="show", arguments=tools["show"][0]),
        ):
            assert RULES["payroll"] in send(server, alice, request)[2]
        assert "pay-zanzibar.yml" in send(server, alice, operations["match"][0])[2]

        for request, earlier in zip(requests, before, strict=True):
            assert send(server, bob, request) == earlier


def test_a_reader_changes_nothing(laptop):
    operations, tools = requests_about(laptop)
    with Served(laptop) as server:
        reader, heads = token(laptop, "reader", read="*"), [laptop.log.head(stream) for stream in laptop.log.streams()]
        for name in ("feedback", "correct", "pin", "drop", "forget", "share", "push", "sync"):
            assert send(server, reader, operations[name][0])[1] == 403, name
        assert send(server, reader, operations["remember"][1])[1] == 403
        for name, arguments in (("remember", tools["remember"][1]), ("feedback", tools["feedback"][0])):
            assert "may not write" in send(server, reader, rpc("tools/call", name=name, arguments=arguments))[2]
        assert [laptop.log.head(stream) for stream in laptop.log.streams()] == heads
