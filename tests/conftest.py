import functools
import json
import os
import subprocess
import sys
from io import StringIO
from pathlib import Path

import pytest
from hypothesis import settings

from hardwon import features
from hardwon.interfaces.cli import run
from hardwon.interfaces.cli.walls import MARKS
from hardwon.models import minilm

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
minilm._open = functools.cache(minilm._open)  # each command would load the same files again

os.environ.setdefault("XDG_CACHE_HOME", str(Path.home() / ".cache"))  # models stay where they are when HOME moves
AGENT_FOLDERS = ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "PI_CODING_AGENT_DIR", "PI_CODING_AGENT_SESSION_DIR")
AGENT_FOLDERS += ("GEMINI_CLI_HOME", "COPILOT_HOME", "OPENCODE_DB")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """`$MEM_HOME`, not yet made, inside a temporary `$HOME`."""
    user = tmp_path_factory.mktemp("user")
    for name in (*AGENT_FOLDERS, *MARKS, "CLAUDE_PROJECT_DIR", "XDG_DATA_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(user))
    monkeypatch.setenv("USERPROFILE", str(user))
    monkeypatch.setenv("MEM_HOME", str(user / "mem home"))
    return user / "mem home"


@pytest.fixture(scope="session")
def embedder():
    """The real model, loaded once."""
    return minilm.MiniLM()


@pytest.fixture
def open_store(embedder):
    """Opens the store at a path."""
    opened = []

    def open_(path):
        store = features.open_store(path)
        if not store.config.has("embedder"):
            store.embedder = embedder
        opened.append(store)
        return store

    yield open_
    for store in opened:
        store.close()


@pytest.fixture
def store(home, open_store):
    return open_store(home)


class Mem:
    """The command line, run in this process. `ok` is the exit status that is expected, or `None` for any."""

    def __init__(self, capsys, monkeypatch):
        self._capsys, self._monkeypatch = capsys, monkeypatch

    def __call__(self, *arguments, stdin="", ok=0):
        self._capsys.readouterr()
        self._monkeypatch.setattr(sys, "stdin", StringIO(stdin))
        status = run([str(argument) for argument in arguments])
        done = subprocess.CompletedProcess(arguments, status, *self._capsys.readouterr())
        assert ok in (None, status), done
        return done

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--json", **options).stdout)

    def lines(self, *arguments, **options):
        return [json.loads(line) for line in self(*arguments, **options).stdout.split("\n") if line]


@pytest.fixture
def mem(capsys, monkeypatch):
    return Mem(capsys, monkeypatch)
