"""Stores on each backend, and ways to look at, and to cut off, their servers."""

import json
import os
import socket
import sqlite3
import threading
from contextlib import closing, suppress
from urllib.parse import urlsplit

import httpx
import numpy as np
import psycopg
import pytest
from support.services import service

from hardwon.config import Config
from hardwon.home import current_generation
from hardwon.ids import stable_id
from hardwon.store import hook_table
from hardwon.store.backends import configured_storage
from hardwon.types.indexed import Indexed
from hardwon.types.nodes import Node


class Storage:
    """`kind` is "embedded", "postgres" (with the embedded lexical index) or "opensearch" (with PostgreSQL)."""

    def __init__(self, kind, folder):
        self.kind, self.name, self.folder = kind, f"test_{os.urandom(5).hex()}", folder
        self.settings = {}
        if kind != "embedded":
            self.postgres = service("HARDWON_TEST_POSTGRES")
            self.settings = {"name": self.name, "postgres": {"url_env": "HARDWON_TEST_POSTGRES"}}
        if kind == "opensearch":
            self.opensearch = service("HARDWON_TEST_OPENSEARCH")
            self.settings["opensearch"] = {"url": self.opensearch}

    def configure(self, home, **changes):
        home.mkdir(mode=0o700, exist_ok=True)
        (home / "config.yaml").write_text(f"storage: {json.dumps(self.settings | changes)}\n", encoding="utf-8")
        return home

    def backend(self, **changes):
        home = self.configure(self.folder, **changes)
        return configured_storage(home, Config(home))[1]

    def sql(self, statement, *parameters):
        with psycopg.connect(self.postgres, autocommit=True) as connection:
            cursor = connection.execute(statement, parameters or None)
            return cursor.fetchall() if cursor.description else []

    def http(self, method, path, body=None):
        reply = httpx.request(method, self.opensearch + path, json=body, timeout=120, trust_env=False)
        return reply.raise_for_status().json()

    def schemas(self):
        found = self.sql("SELECT nspname FROM pg_namespace WHERE nspname ^@ %s", self.name) if self.settings else []
        return sorted(name for (name,) in found)

    def search_indexes(self):
        return sorted(self.http("GET", f"/{self.name}*/_alias")) if self.kind == "opensearch" else []

    def holding(self, word):
        """The tables and search indexes of any generation in which the word, which must be its own stem, stands."""
        listing = "SELECT schemaname || '.' || tablename FROM pg_tables WHERE schemaname ^@ %s"
        tables = [table for (table,) in self.sql(listing, self.name)] if self.settings else []
        tests = [f"SELECT '{table}' FROM {table} t WHERE t::text ILIKE '%{word}%'" for table in tables]
        # Term statistics count documents that are deleted but still on disk, too.
        asked = {"doc": {"words": word}, "term_statistics": True}
        vectors = {index: self.http("POST", f"/{index}/_termvectors", asked) for index in self.search_indexes()}
        return [table for (table,) in (self.sql(" UNION ".join(tests)) if tests else [])] + [
            index for index, reply in vectors.items() if reply["term_vectors"]["words"]["terms"][word].get("doc_freq")
        ]

    def clear(self):
        for schema in self.schemas():
            self.sql(f"DROP SCHEMA {schema} CASCADE")
        for index in self.search_indexes():
            self.http("DELETE", f"/{index}")


def storage_fixture(*kinds, scope="function"):
    @pytest.fixture(params=kinds, scope=scope)
    def storage(request, tmp_path_factory):
        storage = Storage(request.param, tmp_path_factory.mktemp("storage"))
        yield storage
        storage.clear()

    return storage


def hooks_brief(home):
    """What a hook would tell a new session, from the home's own files."""
    with closing(sqlite3.connect(os.path.join(current_generation(str(home)), hook_table.FILE))) as table:
        return "".join(text for (text,) in table.execute("SELECT text FROM briefs"))


def entry(name, words="", context="", **facets):
    node = Node(**{"id": stable_id(name), "level": "L0", "kind": "note", "project": "shop", "text": words} | facets)
    return Indexed(node, words, context, meaning=f"{name} {words}")


def ids(*names):
    return [stable_id(name) for name in names]


def found(scored):
    return [id_ for id_, _ in scored]


def unit(rows):
    rows = np.array(rows, np.float32)
    return rows / np.linalg.norm(rows, axis=-1, keepdims=True)


class Relay:
    """Passes TCP on to a server that other tests use too. While it is cut, it drops every connection."""

    def __init__(self, url):
        parts = urlsplit(url)
        self._target, self._sockets, self._is_cut = (parts.hostname, parts.port), [], False
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = url.replace(f":{parts.port}", f":{self._listener.getsockname()[1]}")
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self):
        self._is_cut = True
        while self._sockets:
            _hang_up(self._sockets.pop())

    def mend(self):
        self._is_cut = False

    def close(self):
        self.cut()
        _hang_up(self._listener)

    def _accept(self):
        with suppress(OSError):
            while near := self._listener.accept()[0]:
                if self._is_cut:
                    _hang_up(near)
                    continue
                self._sockets += [near, far := socket.create_connection(self._target)]
                for ends in ((near, far), (far, near)):
                    ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=_pass_on, args=ends, daemon=True).start()


def _pass_on(source, sink):
    with suppress(OSError):
        while data := source.recv(65536):
            sink.sendall(data)
    _hang_up(sink)


def _hang_up(end):
    with suppress(OSError), end:
        end.shutdown(socket.SHUT_RDWR)
