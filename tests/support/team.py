"""A real server on a loopback port, a real OIDC provider, and a little history to share."""

import re
import subprocess
import threading
from contextlib import closing, contextmanager

import httpx
import oidc_provider_mock
from support.hooks import MEM, missing
from support.transcripts import Codex
from werkzeug.serving import make_server

from hardwon import features
from hardwon.config import Config
from hardwon.ingest.run import ingest
from hardwon.interfaces.http.serving import Server
from hardwon.interfaces.http.settings import Token
from hardwon.interfaces.http.tokens import create_token
from hardwon.team.remote import Remote

CLIENT = "hardwon"
PLAIN_HTTP = {"trust_env": False, "verify": False}  # no proxy, and no time spent loading certificates
RULES = {
    "shop": "Never commit directly to main, always open a pull request.",
    "payroll": "Never export the zanzibar salaries, always mask them before a commit.",
}
MODULES = {"shop": "toml", "payroll": "zanzibar"}


def new_store(home, **server):
    """Without an embedder, which few of these tests are about."""
    configure(home, **server)
    return features.open_store(home)


def configure(home, **server):
    Config(home).set(["embedder"], {"type": "none"})
    Config(home).set(["server"], server)


def learn(store, project="shop", name="", remote=None, module="", rule=""):
    """Ingest a conversation in which the user states a rule and a missing module is installed."""
    module, remote = module or MODULES[project], f"git@example.org:acme/{project}.git" if remote is None else remote
    talk = Codex(f"{store.home.name}-{project}-{name}", cwd=f"/home/{store.home.name}/{project}", remote=remote)
    talk.user(rule or RULES[project]).agent("Understood.")
    talk.shell("python run.py", missing(module), 1).shell(f"pip install {module}").shell("python run.py", "ok")
    path = talk.agent("It runs now.").write(store.home.with_name(f"{store.home.name}-transcripts"))
    ingest(store, [path], embed=False)
    return path


def nodes(store, kind, project=None):
    records = store.records
    return list(records.nodes(kind=kind, project=records.projects().find(project) if project else None))


def on_disk(store):
    """Every byte of its log, indexes and vault."""
    return b"".join(file.read_bytes() for file in store.home.rglob("*") if file.is_file())


def token(store, name, **rights):
    return create_token(store, name, Token(sha256="", **{key: tuple(value.split()) for key, value in rights.items()}))


def bearer(secret):
    return {"Authorization": f"Bearer {secret}"}


class Served(httpx.Client):
    """A server in a thread, and a client of it."""

    def __init__(self, store):
        self.store, self._server = store, Server(store, "127.0.0.1", 0)
        self.url = self._server.url
        super().__init__(base_url=self.url, timeout=120, **PLAIN_HTTP)
        self._thread = threading.Thread(target=self._server.run)
        self._thread.start()

    def __exit__(self, *error):
        super().__exit__(*error)
        self._server.stop()
        self._thread.join()
        self.store.close()

    def exchange(self, move, store, secret, *projects, **options):
        with closing(Remote(self.url, secret)) as remote:
            (moved,) = move(store, remote, projects or ["shop"], **options)
        return moved


@contextmanager
def server_process(home, environment):
    """`mem serve` itself. Yields the process and its URL."""
    command = [MEM, "serve", "--port", "0"]
    with subprocess.Popen(command, env=environment | {"MEM_HOME": str(home)}, stderr=subprocess.PIPE) as process:
        try:
            said = process.stderr.readline().decode()
            url = re.search(r"http://\S+", said)
            assert url, said + process.stderr.read().decode()
            yield process, url[0]
        finally:
            process.kill()


class Issuer:
    """oidc-provider-mock. Giving it another `app` changes its signing key and keeps its address."""

    def __init__(self):
        self.app, self.key_requests = oidc_provider_mock.app(), 0
        self._server = make_server("127.0.0.1", 0, self._answer, threaded=True)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self._client = httpx.Client(base_url=self.url, timeout=60, **PLAIN_HTTP)
        threading.Thread(target=self._server.serve_forever, args=[0.05]).start()

    def close(self):
        self._client.close()
        self._server.shutdown()

    def add_user(self, name, *groups):
        self._client.put(f"/users/{name}", json={"preferred_username": name, "groups": groups}).raise_for_status()

    def sign_in(self, name, *groups, client=CLIENT, scope="openid profile", host=None):
        """An ID token, by the authorization code flow. The provider takes its issuer from `host`."""
        self.add_user(name, *groups)
        back = {"redirect_uri": self.url}
        asked = back | {"client_id": client, "response_type": "code", "scope": scope}
        returned = self._client.post("/oauth2/authorize", params=asked, data={"sub": name}).headers["location"]
        form = back | {"grant_type": "authorization_code", "code": httpx.URL(returned).params["code"]}
        headers = {"Host": host} if host else {}
        return self._client.post("/oauth2/token", data=form, auth=(client, "any"), headers=headers).json()["id_token"]

    def _answer(self, environ, start_response):
        self.key_requests += "jwks" in environ["PATH_INFO"]
        return self.app(environ, start_response)
