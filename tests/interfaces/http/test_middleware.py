"""Origins, API tokens and limits."""

import http.client
from datetime import date

import pytest
from support.team import Served, bearer, configure, learn, new_store, token

from hardwon.errors import ConfigError
from hardwon.interfaces.http import middleware as door
from hardwon.interfaces.http.settings import LiveSettings, Token
from hardwon.interfaces.http.tokens import create_token


@pytest.fixture
def server(home):
    learn(store := new_store(home))
    with Served(store) as served:
        yield served


def test_without_sign_in_it_listens_on_loopback_only(mem):
    assert "loopback only" in mem("serve", "--host", "0.0.0.0", "--port", 0, ok=1).stderr


def test_without_sign_in_other_names_and_other_sites_are_refused(server):
    port = server.base_url.port
    for headers in [
        {"Host": f"rebound.example:{port}"},
        {"Host": f"localhost.example:{port}"},
        {"Host": f"rebound.example@localhost:{port}"},
        {"Host": "[::1"},
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"Origin": f"http://127.0.0.1:{port + 1}"},
        {"Sec-Fetch-Site": "cross-site"},
    ]:
        assert server.get("/memory/stats", headers=headers).status_code == 403, headers
        assert server.post("/mcp", headers=headers).status_code == 403, headers
    for host in (f"localhost:{port}", f"[::1]:{port}"):
        assert server.get("/memory/stats", headers={"Host": host, "Origin": f"http://{host}"}).is_success
    assert server.get("/", headers={"Sec-Fetch-Site": "cross-site"}).is_success  # a link to the page


def test_a_token_works_at_once_is_kept_as_a_hash_and_stops_when_revoked(server, mem, home):
    secret = mem("token", "create", "ci", "--read", "shop", "--days", 1).stdout.strip()
    assert secret not in (home / "config.yaml").read_text(encoding="utf-8")
    assert mem("token", "list").stdout.startswith("ci: user ci; read shop; expires 2")
    assert server.get("/memory/projects", headers=bearer(secret)).json()["user"] == "ci"
    for headers in ({}, bearer(secret[:-1]), bearer("a.b.c"), {"Authorization": f"Basic {secret}"}):
        refused = server.get("/memory/projects", headers=headers)
        assert (refused.status_code, refused.headers["WWW-Authenticate"]) == (401, "Bearer")

    mem("token", "revoke", "ci")
    assert [server.get("/memory/projects", headers=h).status_code for h in (bearer(secret), {})] == [401, 401]


def test_an_expired_token_is_refused(server):
    secret = create_token(server.store, "old", Token(read=("*",), sha256="", expires=date(2020, 1, 1)))
    assert server.get("/memory/stats", headers=bearer(secret)).json() == {"error": "The token has expired."}


def test_with_sign_in_only_the_page_and_the_probes_are_open(server):
    token(server.store, "ci", read="*")
    described = server.get("/openapi.json").json()["paths"]
    asked = [(method, path) for path, methods in described.items() for method in methods] + [("post", "/mcp")]
    answered = {path for method, path in asked if server.request(method, path).status_code != 401}
    assert answered == {"/healthz", "/readyz", "/auth/start", "/auth/finish"}
    assert "default-src 'none'" in server.get("/").headers["Content-Security-Policy"]
    assert server.get("/web/%2e%2e/%2e%2e/config.py").status_code == 404


def test_mistakes_in_tokens_are_explained(mem):
    mem("token", "create", "ci", "--read", "*")
    assert "already" in mem("token", "create", "ci", "--read", "*", ok=1).stderr
    assert "could do nothing" in mem("token", "create", "idle", ok=1).stderr
    assert 'no group "devs"' in mem("token", "create", "dev", "--group", "devs", ok=1).stderr
    assert 'did you mean "ci"' in mem("token", "revoke", "cii", ok=1).stderr


def test_a_mistake_in_the_config_stops_a_start_and_does_not_open_a_running_server(home, caplog):
    new_store(home, groups={"devs": {"read": ["shop"]}})
    live = LiveSettings(home)
    configure(home, groups={"devs": {"raed": ["shop"]}})
    assert (live.current().groups["devs"].read, live.has_sign_in) == (("shop",), True)
    assert "earlier server settings stay" in caplog.text
    with pytest.raises(ConfigError, match=r'line 6: unknown setting "raed" .*did you mean "read"'):
        LiveSettings(home)


def test_values_beyond_the_limits_get_422_and_are_not_quoted(server):
    for asked in ({"k": 101}, {"k": 0}, {"text": "private " * 600}, {"level": "C"}, {"floor": "nan"}, {"text": " "}):
        reply = server.get("/memory/query", params={"text": "main"} | asked)
        assert (reply.status_code, "private" in reply.json()["error"]) == (422, False), asked
    for body in (b"{", b'{"text": "\\ud800"}', b"[" * 100_000, b"\xff"):
        reply = server.post("/memory/context", content=body, headers={"Content-Type": "application/json"})
        assert (reply.is_client_error, list(reply.json())) == (True, ["error"])
    assert server.get("/memory/query", params={"text": 'main\0 "AND ( *:', "project": "a\0"}).status_code == 404


def test_a_large_body_gets_413_before_it_is_sent_or_as_it_passes_the_limit(server, home):
    configure(home, max_body_bytes=1 << 20)
    connection = http.client.HTTPConnection("127.0.0.1", server.base_url.port, timeout=60)
    connection.request("POST", "/memory/context", headers={"Content-Length": str(1 << 40)})
    assert connection.getresponse().status == 413
    connection.close()
    assert server.post("/mcp", content=(b" " * 65536 for _ in range(17))).status_code == 413


def test_one_users_flood_gets_429_and_costs_another_nothing(server, home, monkeypatch):
    monkeypatch.setattr(door, "BURST_SECONDS", 2500)
    configure(home, requests_per_second=0.001)
    greedy, modest = (bearer(token(server.store, name, read="shop")) for name in ("greedy", "modest"))
    for headers, allowed in ((greedy, 200), (bearer("guess"), 401)):
        replies = [server.get("/memory/projects", headers=headers) for _ in range(5)]
        assert [reply.status_code for reply in replies] == [allowed] * 3 + [429] * 2
        assert int(replies[-1].headers["Retry-After"]) > 0
    assert server.get("/memory/projects", headers=modest).is_success
    assert server.get("/healthz").is_success
