"""A scripted server stands in for what the real one cannot do here: logins, old versions, overload."""

import base64
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from hardwon.errors import ConfigError, Unavailable
from hardwon.store.opensearch import cluster
from hardwon.store.opensearch.cluster import Cluster
from hardwon.store.storage import OpenSearchSettings

PASSWORD = "hunter" + "2two"
FIT = (200, {"version": {"distribution": "opensearch", "number": "3.5.0"}})
ACTIONS = [({"delete": {"_id": name}},) for name in "abc"]


class Scripted(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append((self.headers["Authorization"], body))
        status, reply = self.server.replies.pop(0)
        self.send_response(status)
        self.end_headers()
        self.wfile.write((reply if isinstance(reply, str) else json.dumps(reply)).encode())

    do_POST = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(cluster, "RETRY_PAUSES", (0, 0))
    with HTTPServer(("127.0.0.1", 0), Scripted) as server:
        server.requests = []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def client(server, *replies, **settings):
    server.replies = list(replies)
    return Cluster(OpenSearchSettings(f"http://127.0.0.1:{server.server_port}", **settings))


def items(**statuses):
    error = {"error": {"type": "some_exception", "reason": "private text"}}
    results = [
        {"_id": name, "status": status} | (error if status > 404 or status == 400 else {})
        for name, status in statuses.items()
    ]
    return 200, {"items": [{"delete": result} for result in results]}


@pytest.mark.parametrize(
    ("reply", "advice"),
    [
        ((401, f"Unauthorized {PASSWORD}"), "refused the login. Check the user"),
        ((403, {"error": {"type": "security_exception", "reason": PASSWORD}}), "Give this user all rights"),
        ((200, {"version": {"distribution": "opensearch", "number": "1.3.20"}}), "version 1.3.20. Upgrade it"),
        ((200, {"version": {"number": "8.15.0"}}), "is not OpenSearch"),
        ((200, "<html>"), "not in OpenSearch's format"),
        ((502, "<html>"), "HTTP 502"),
    ],
)
def test_a_server_that_cannot_serve_says_what_to_do(server, monkeypatch, reply, advice):
    monkeypatch.setenv("SEARCH_PASSWORD", PASSWORD)
    with pytest.raises(Unavailable) as refusal:
        client(server, reply, user="app", password_env="SEARCH_PASSWORD").read("/x")
    assert advice in str(refusal.value) and PASSWORD not in str(refusal.value)
    assert server.requests[0][0] == f"Basic {base64.b64encode(f'app:{PASSWORD}'.encode()).decode()}"


def test_a_token_that_was_replaced_is_used_at_once(server, tmp_path):
    search = client(server, FIT, (200, {}), (200, {}), token_file=f"{tmp_path}/token")
    for token in ("first", "second"):
        (tmp_path / "token").write_text(f"{token}\n", encoding="utf-8")
        search.read("/x")
        assert server.requests[-1][0] == f"Bearer {token}"


def test_only_the_items_that_met_an_overload_are_sent_again(server):
    client(server, FIT, items(a=404, b=429, c=503), items(b=200, c=429), items(c=200)).bulk("x", ACTIONS)
    assert [body.count(b"\n") for _, body in server.requests[1:]] == [3, 2, 1]
    assert server.requests[-1][1] == b'{"delete":{"_id":"c"}}\n'


@pytest.mark.parametrize("replies", [[items(a=200, b=400, c=200)], [items(a=200, b=429, c=200), *[items(b=429)] * 2]])
def test_an_item_that_does_not_pass_fails_the_change_and_is_named(server, replies):
    with pytest.raises(Unavailable, match="such as that of node b: some_exception") as refusal:
        client(server, FIT, *replies).bulk("x", ACTIONS)
    assert "private text" not in str(refusal.value) and server.replies == []


def test_a_silent_server_is_waited_for_once(monkeypatch):
    monkeypatch.setattr(cluster, "GREETING", 0.05)
    with HTTPServer(("127.0.0.1", 0), Scripted) as silent:
        search = client(silent)
        for _ in range(3):
            with pytest.raises(Unavailable, match="does not answer in time"):
                search.read("/x")
        silent.socket.setblocking(False)
        silent.socket.accept()[0].close()
        with pytest.raises(BlockingIOError):
            silent.socket.accept()


def test_an_unreadable_authority_is_named(tmp_path):
    with pytest.raises(ConfigError, match="ca_file"):
        Cluster(OpenSearchSettings("https://127.0.0.1", ca_file=f"{tmp_path}/absent.pem"))
