"""The server behind a real nginx that ends TLS, as docs/team-server.md advises."""

import getpass
import socket
import ssl
import subprocess
import time
from pathlib import Path

import httpx
import pytest
from support.services import service
from support.team import RULES, Served, bearer, learn, new_store, token


@pytest.fixture
def proxied(tmp_path):
    """The server, the proxy's address, and the file of its certificate."""
    prefix, certificate, key = Path(service("HARDWON_TEST_NGINX")), tmp_path / "tls.crt", tmp_path / "tls.key"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=hardwon -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with Served(new_store(tmp_path / "server")) as server:
        folders = " ".join(f"{name}_temp_path {name};" for name in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        (tmp_path / "nginx.conf").write_text(
            f"""daemon off; master_process off; pid nginx.pid; user {getpass.getuser()} daemon; events {{}}
            http {{ access_log off; {folders} server {{
                listen 127.0.0.1:{port} ssl; ssl_certificate {certificate}; ssl_certificate_key {key};
                location / {{
                    proxy_pass {server.url};
                    proxy_set_header Host $http_host;
                    proxy_set_header X-Forwarded-Proto $scheme;
                }}
            }} }}""",
            encoding="utf-8",
        )
        with subprocess.Popen([prefix / "sbin/nginx", "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]) as nginx:
            try:
                while not (tmp_path / "nginx.pid").exists():  # It is written once the port is open.
                    assert nginx.poll() is None
                    time.sleep(0.02)
                yield server, f"https://127.0.0.1:{port}", certificate
            finally:
                nginx.terminate()


def test_a_push_the_page_and_mcp_work_through_it(proxied, home, mem, monkeypatch):
    server, url, certificate = proxied
    secret = token(server.store, "dev", write="*")
    learn(store := new_store(home))
    store.config.set(["team"], {"url": url, "token_env": "TEAM_TOKEN"})
    monkeypatch.setenv("TEAM_TOKEN", secret)
    assert "CERTIFICATE_VERIFY_FAILED" in mem("push", "shop", ok=1).stderr
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    assert mem.json("push", "shop")["projects"][0]["events"] > 0

    headers = bearer(secret) | {"Origin": url, "Accept": "application/json, text/event-stream"}
    trust = ssl.create_default_context(cafile=certificate)
    with httpx.Client(base_url=url, verify=trust, trust_env=False, headers=headers, timeout=60) as client:
        assert "web/page.js" in client.get("/").text
        assert client.post("/memory/notes", json={"text": "Tills close at six.", "project": "shop"}).status_code == 201
        assert RULES["shop"] in client.get("/memory/brief", params={"project": "shop"}).json()["text"]
        assert client.get("/memory/brief/", params={"project": "shop"}).headers["Location"].startswith(url)
        listing = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
        assert '"search"' in client.post("/mcp", json=listing).text
        assert client.post("/mcp", json=listing, headers={"Origin": "https://other.example"}).status_code == 403
        assert client.get("/memory/stats", headers={"Authorization": ""}).status_code == 401
