"""A temporary home with a small git project, in which programs run with none of this process's variables."""

import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from filelock import FileLock
from support.real.model import Mock

from hardwon.hook import background

MEM = str(Path(sys.executable).with_name("mem"))
PATIENCE_SECONDS = 180
PROJECT = {
    "report.py": "import settings_local\n\nprint('report for', settings_local.REGION)\n",
    "settings_local.example": "REGION = 'eu'\n",
    "total.py": "prices = {'tea': 3}\nprint(prices['coffee'])\n",
    ".gitignore": "settings_local.py\n__pycache__\n",
}
COMMIT = "git init -qb main && git add . && git -c user.name=dev -c user.email=dev@example.com commit -qm start"


class Sandbox:
    def __init__(self, root: Path, agent: str) -> None:
        assert [name for _, name in socket.if_nameindex()] == ["lo"], "start these tests with .ci/agents"
        packages = Path(os.environ["HARDWON_AGENTS"])
        self.root, self.home, self.project, self.mock = root, root / "home", root / "shop", Mock()
        self.store = self.home / "data/hardwon"
        for folder in (self.home, root / "tmp"):
            folder.mkdir()
        programs = packages / agent / "node_modules/.bin", packages / "node/bin", Path(MEM).parent
        self.env = {
            "HOME": str(self.home),
            "XDG_DATA_HOME": str(self.store.parent),  # which some agents keep from their MCP servers
            "TMPDIR": str(root / "tmp"),
            "PATH": ":".join([*map(str, programs), "/usr/bin", "/bin"]),
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
            "TERM": "dumb",
            "DO_NOT_TRACK": "1",
        }
        for path, text in PROJECT.items():
            self.write(self.project / path, text)
        self.run("sh", "-c", COMMIT)

    def write(self, path: Path, content: str | dict) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content, indent=2), encoding="utf-8")

    def run(self, *command: str) -> str:
        """Through files, since a detached child would hold a pipe open. What is printed shows when a test fails."""
        with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
            streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": errors}
            process = subprocess.Popen(command, cwd=self.project, env=self.env, start_new_session=True, **streams)
            with suppress(subprocess.TimeoutExpired):
                process.wait(PATIENCE_SECONDS)
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
            output.seek(0)
            errors.seek(0)
            printed, complaints = (file.read().decode(errors="replace") for file in (output, errors))
        print("$", *command, f"\n{printed[-2000:]}{complaints[-2000:]}")
        assert process.wait() == 0, command
        return printed

    def mem(self, *arguments: str) -> str:
        return self.run(MEM, *arguments)

    def await_ingest(self) -> None:
        """The worker holds its lock from before it takes an entry until it has ingested it."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while background.waiting(str(self.store)):
            assert time.monotonic() < deadline, "the queue was not emptied"
            time.sleep(0.1)
        if (lock := self.store / "hooks/worker.lock").parent.is_dir():
            with FileLock(lock, timeout=PATIENCE_SECONDS):
                pass
