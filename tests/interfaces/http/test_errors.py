import errno

from support.team import Served, learn, new_store

from hardwon.interfaces.http.errors import FAULT
from hardwon.search import query


def test_neither_the_api_nor_mcp_shows_the_servers_paths(tmp_path, monkeypatch):
    def broken(store, *arguments, **options):
        raise OSError(errno.EIO, "Input/output error", str(store.home / "index"))

    learn(store := new_store(tmp_path / "server"))
    monkeypatch.setattr(query, "query", broken)
    call = {
        "jsonrpc": "2.0",
        "id": 1,
        "method": "tools/call",
        "params": {"name": "search", "arguments": {"text": "main"}},
    }
    with Served(store) as server:
        replies = (
            server.post("/mcp", json=call, headers={"Accept": "application/json, text/event-stream"}),
            server.get("/memory/query?text=main"),
        )
    for reply in replies:
        assert FAULT in reply.text
        assert str(tmp_path) not in reply.text
