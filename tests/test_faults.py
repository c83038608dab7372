"""Bad days: a command dies or the disk fills at each point where it makes something durable."""

import errno
import itertools
import os
import shutil
import subprocess
import sys

import pytest
from support.history import DECISION, files, on_disk, said, working_day

from hardwon.store.sqlite import SQLite

SECRET = "We decided to always call the acquisition zanzibarquux because the real name is confidential."
KILLED_AT = """
import os, sys
from hardwon.interfaces.cli import application, run
from hardwon.store.sqlite import SQLite
import hardwon.ingest.ingestion, hardwon.store.pipeline, hardwon.store.lexical
application([sys.argv[1]])

def counted(function):
    def dying(*arguments):
        global left
        if (left := left - 1) < 0:
            os.kill(os.getpid(), 9)
        return function(*arguments)
    return dying

os.fsync, os.replace, SQLite.transaction = counted(os.fsync), counted(os.replace), counted(SQLite.transaction)
for line in sys.stdin:  # a fork for each kill, so that Python starts only once
    left = int(line)
    if not (child := os.fork()):
        sys.stdin = open(os.devnull)
        os.dup2(2, 1)
        os._exit(run(sys.argv[1:]))
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
"""


@pytest.fixture(params=["ingest", "sync", "forget", "rebuild", "merge"])
def command(request, mem, home, tmp_path, monkeypatch):
    """A store with some history, and a command that has work to do on it."""
    home.mkdir()
    (home / "config.yaml").write_text("embedder: {type: none}\n")
    (docs := tmp_path / "docs").mkdir()
    (docs / "old.md").write_text("# Old\n\nAn old page.\n")
    mem("ref", "add", "docs", docs)
    mem("ingest", said("private", SECRET).write(tmp_path / "first"), "--project", "shop")
    (docs / "old.md").rename(docs / "new.md")
    day = working_day().write(tmp_path / "second")
    with monkeypatch.context() as patch:
        patch.setenv("MEM_HOME", str(tmp_path / "other"))
        mem("ingest", day, "--project", "shop", "--no-embed")
    return {
        "ingest": ["ingest", str(day), "--project", "shop"],
        "sync": ["source", "sync"],
        "forget": ["forget", "--match", "zanzibarquux", "--yes"],
        "rebuild": ["rebuild"],
        "merge": ["merge", str(tmp_path / "other")],
    }[request.param]


def survives(mem, home, command, interrupted):
    """`interrupted(n)` runs the command with a fault at its n-th step, and says whether it got that far."""
    start = shutil.copytree(home, home.with_name("start"))
    mem(*command)
    wanted = mem.json("verify")["digest"], files(home / "vault")
    for point in itertools.count():
        shutil.rmtree(home)
        shutil.copytree(start, home)
        if not interrupted(point):
            break
        assert mem.json("verify")["ok"], point
        assert command[0] == "forget" or "zanzibarquux" in mem("export").stdout, point
        mem(*command)
        assert (mem.json("verify")["digest"], files(home / "vault")) == wanted, point
        assert command[0] != "forget" or on_disk(home, "zanzibarquux") == [], point
    assert point > 5


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_kill_at_any_point_loses_nothing(mem, home, command):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-c", KILLED_AT, *command], text=True, **pipes) as killer:

        def interrupted(point):
            print(point, file=killer.stdin, flush=True)
            status = int(killer.stdout.readline())
            assert status in (0, -9)
            return bool(status)

        survives(mem, home, command, interrupted)


def test_a_disk_that_fills_at_any_point_loses_nothing(mem, home, command, monkeypatch):
    def interrupted(point):
        steps = itertools.count()

        def counted(function):
            def failing(*arguments):
                if next(steps) >= point:
                    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
                return function(*arguments)

            return failing

        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", counted(os.fsync))
            patch.setattr(os, "replace", counted(os.replace))
            patch.setattr(SQLite, "transaction", counted(SQLite.transaction))
            done = mem(*command, ok=None)
        assert not done.returncode or "No space left" in done.stderr + done.stdout
        return bool(done.returncode)

    survives(mem, home, command, interrupted)


def test_simultaneous_ingests_all_succeed(mem, tmp_path):
    working_day().write(tmp_path)
    ingest = [sys.executable, "-m", "hardwon", "ingest", str(tmp_path), "--no-embed"]
    assert [process.wait() for process in [subprocess.Popen(ingest) for _ in range(3)]] == [0, 0, 0]
    assert [node["text"] for node in mem.lines("export", "--level", "L0")].count(DECISION) == 1
    assert mem.json("verify")["ok"]


@pytest.mark.skipif(os.name == "nt", reason="needs file modes")
def test_a_read_only_home_answers_and_refuses_to_write(mem, home, tmp_path):
    as_user = []
    if os.geteuid() == 0:  # root ignores file modes, unless it gives that power up
        if not shutil.which("setpriv"):
            pytest.skip("running as root, without setpriv")
        as_user = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
    mem("ingest", working_day().write(tmp_path), "--no-embed")
    subprocess.run(["chmod", "-R", "a-w", home], check=True)
    try:
        read, written = (
            subprocess.run([*as_user, sys.executable, "-m", "hardwon", *command], capture_output=True, text=True)
            for command in (["query", "Redis"], ["remember", "A note.", "--project", "shop"])
        )
    finally:
        subprocess.run(["chmod", "-R", "u+w", home], check=True)
    assert "drop Redis" in read.stdout, read.stderr
    assert (written.returncode, "Permission denied" in written.stderr, "Traceback" in written.stderr) == (
        1,
        True,
        False,
    )
