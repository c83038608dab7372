"""Places that hold documents, each behind the same three verbs, and a way to read what a connector finds."""

import json
import os
import shutil
import socket
import subprocess
import threading
import uuid
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import msgspec
from support.services import service

from hardwon.sources.connector import Folders
from hardwon.sources.registry import connector_class
from hardwon.types.documents import Deferred, Document, Skipped

PAPERLESS_TOKEN = "paper" + "0123456789abcdef"


def scan(block, scratch):
    """The documents by key, and the skipped items by file name."""
    connector = connector_class(block["type"])
    settings = msgspec.convert({k: v for k, v in block.items() if k != "type"}, connector.Settings)
    found = connector(settings, Folders(scratch / "home", scratch / "cache")).scan()
    items = [item.read() if isinstance(item, Deferred) else item for item in found]
    skipped = {Path(item.path).name: item for item in items if isinstance(item, Skipped)}
    return {item.key: item for item in items if isinstance(item, Document)}, skipped


def closed_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@contextmanager
def serving(answer, tls=None):
    """A loopback server. `answer(path, query, headers)` gives the status, the body and perhaps more headers."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            url = urlsplit(self.path)
            status, body, *more = answer(url.path, dict(parse_qsl(url.query)), self.headers)
            content = body if isinstance(body, bytes) else json.dumps(body).encode()
            self.send_response(status)
            for name, value in {"Content-Length": str(len(content)), **dict(*more)}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


class Folder:
    def __init__(self, root, source_type="folder"):
        self.root = root
        self.block = {"type": source_type, "path": str(root)}
        root.mkdir(parents=True)

    def put(self, name, content):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_bytes(content if isinstance(content, bytes) else content.encode("utf-8"))

    def delete(self, name):
        (self.root / name).unlink()

    def cut_off(self):
        shutil.move(self.root, self.root.with_name("unmounted"))


class Repository(Folder):
    def __init__(self, root, remote=False):
        super().__init__(root, "git")
        if remote:
            self.block = {"type": "git", "url": root.as_uri()}
        self.git("init", "--quiet", "--initial-branch=main")

    def git(self, *arguments):
        identity = ("-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false")
        done = subprocess.run(["git", *identity, *arguments], cwd=self.root, check=True, capture_output=True)
        return done.stdout.decode().strip()

    def commit(self):
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message=Change")

    def put(self, name, content):
        super().put(name, content)
        self.commit()

    def delete(self, name):
        super().delete(name)
        self.commit()


def isolate_aws(monkeypatch, scratch):
    """Keeps boto3 from the developer's own credentials and from the cloud's metadata service."""
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    for name in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "BOTO_CONFIG"):
        monkeypatch.setenv(name, str(scratch / "no-such-file"))


class Bucket:
    """A new bucket on the SeaweedFS that `.ci/services start seaweedfs` runs."""

    def __init__(self, monkeypatch, scratch):
        endpoint = service("HARDWON_TEST_S3")
        import boto3

        isolate_aws(monkeypatch, scratch)
        self.name, self._monkeypatch = uuid.uuid4().hex, monkeypatch
        keys = {"access_key_env": "HARDWON_TEST_S3_ACCESS_KEY", "secret_key_env": "HARDWON_TEST_S3_SECRET_KEY"}
        self.block = {"type": "s3", "bucket": self.name, "endpoint": endpoint, **keys}
        self.client = boto3.Session(*(os.environ[name] for name in keys.values())).client("s3", endpoint_url=endpoint)
        self.client.create_bucket(Bucket=self.name)

    def put(self, name, content):
        self.client.put_object(Bucket=self.name, Key=name, Body=content)

    def delete(self, name):
        self.client.delete_object(Bucket=self.name, Key=name)

    def cut_off(self):
        self._monkeypatch.setenv("HARDWON_TEST_S3_SECRET_KEY", "revoked")


class Paperless:
    """A stand-in for paperless-ngx, with its offset paging, its API versions and a `next` that leads nowhere."""

    def __init__(self, monkeypatch):
        monkeypatch.setenv("PAPERLESS_TOKEN", PAPERLESS_TOKEN)
        self.papers, self.versions, self.down, self.last_id = {}, (9, 10), False, 0
        self.before_page = lambda query: None
        self.named = {"tags": {1: "Tax", 2: "House"}, "correspondents": {7: "Acme"}, "document_types": {3: "Invoice"}}

    @contextmanager
    def running(self):
        with serving(self.answer) as self.url:
            self.block = {"type": "paperless", "url": self.url, "token_env": "PAPERLESS_TOKEN"}
            yield self

    def put(self, name, content, **fields):
        if name not in self.papers:
            self.last_id += 1
            self.papers[name] = {"id": self.last_id, "title": name, "tags": [], "modified": "2026-01-01T00:00:00Z"}
        self.papers[name] |= {"content": content, "correspondent": None, "document_type": None, **fields}

    def delete(self, name):
        del self.papers[name]

    def cut_off(self):
        self.down = True

    def answer(self, path, query, headers):
        if self.down:
            return 502, b"Bad Gateway"
        if headers["Authorization"] != f"Token {PAPERLESS_TOKEN}":
            return 401, {"detail": "Invalid token."}
        version = int(headers["Accept"].partition("version=")[2] or max(self.versions))
        if version not in self.versions:
            return 406, {"detail": "Invalid version."}
        kind, _, number = path.removeprefix("/api/").strip("/").partition("/")
        if kind != "documents":
            if kind not in self.named:
                return 403, {"detail": "No permission."}
            return self.page([{"id": id_, "name": name} for id_, name in self.named[kind].items()], query)
        self.before_page(query)
        created = "2026-03-02" if version >= 9 else "2026-03-02T00:00:00+01:00"
        rows = [paper | {"created": created} for paper in self.papers.values()]
        if number:
            return next(((200, row) for row in rows if row["id"] == int(number)), (404, {"detail": "Not found."}))
        if "tags__id__in" in query:
            rows = [row for row in rows if set(map(int, query["tags__id__in"].split(","))) & set(row["tags"])]
        return self.page(rows if query.get("ordering") == "id" else rows[::-1], query)

    def page(self, rows, query):
        number, size = int(query.get("page", 1)), int(query.get("page_size", 25))
        shown = rows[(number - 1) * size : number * size]
        if number > 1 and not shown:
            return 404, {"detail": "Invalid page."}
        if "fields" in query:
            shown = [{name: row[name] for name in query["fields"].split(",")} for row in shown]
        following = f"{self.url}/behind-the-proxy/?page={number + 1}" if number * size < len(rows) else None
        return 200, {"count": len(rows), "next": following, "previous": None, "results": shown}


def pdf_with(*pages):
    """A small PDF with one line of text on each page."""
    from io import BytesIO

    from pypdf import PdfWriter
    from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

    def dictionary(**entries):
        return DictionaryObject({NameObject(f"/{name}"): value for name, value in entries.items()})

    font = dictionary(Type=NameObject("/Font"), Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    writer, output = PdfWriter(), BytesIO()
    for text in pages:
        page, stream = writer.add_blank_page(600, 200), DecodedStreamObject()
        stream.set_data(f"BT /F1 12 Tf 20 100 Td ({text}) Tj ET".encode("ascii"))
        page[NameObject("/Resources")] = dictionary(Font=dictionary(F1=font))
        page.replace_contents(stream)
    writer.write(output)
    return output.getvalue()


def configure(home, **blocks):
    home.mkdir(exist_ok=True)
    (home / "config.yaml").write_text(json.dumps({"sources": blocks}, indent=2), encoding="utf-8")


def pages(store):
    """The body of each live section."""
    return sorted(node.text.partition("\n\n")[2] for node in store.records.nodes(level="R"))


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
