"""Ingesting a transcript after the agent stops: detached, at low priority, one process at a time, ending by itself."""

import os
import subprocess
import sys
import time

from hardwon.home import write_atomically
from hardwon.hook import state
from hardwon.ids import stable_id
from hardwon.types.reporting import Reporter

SETTLE_SECONDS = 1.0
"""The transcript can lag the event."""
FINISHED = "ingested"


def request(home: str, transcript: str) -> None:
    """Queue the transcript, and start a worker without waiting for it."""
    entry = os.path.join(state.folder(home, "queue"), stable_id(transcript))
    write_atomically(entry, os.fsencode(transcript), durable=False)
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.IDLE_PRIORITY_CLASS
    else:
        flags = 0
    # -P and the store as working folder: no module of the agent's project can be imported in place of ours.
    command, quiet = [sys.executable, "-P", "-m", __name__, home], subprocess.DEVNULL
    subprocess.Popen(
        command, cwd=home, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True, creationflags=flags
    )


def waiting(home: str) -> list[str]:
    """The queue's entries."""
    queue = os.path.join(home, "hooks", "queue")
    names = os.listdir(queue) if os.path.isdir(queue) else []
    return [os.path.join(queue, name) for name in sorted(names) if name.isalnum()]


def work(home: str) -> None:
    """Empty the queue, unless another worker is at it. That one looks again after letting go, so nothing is left."""
    from filelock import FileLock, Timeout

    while waiting(home):
        try:
            with FileLock(os.path.join(state.folder(home), "worker.lock"), blocking=False):
                time.sleep(SETTLE_SECONDS)
                _ingest(home, [path for entry in waiting(home) for path in _take(entry)])
        except Timeout:
            return


def _take(entry: str) -> list[str]:
    """The transcript and the folder of its subagents. The entry goes first, so that a failure cannot loop."""
    with open(entry, "rb") as file:
        transcript = os.fsdecode(file.read())
    os.unlink(entry)
    subagents = os.path.join(os.path.splitext(transcript)[0], "subagents")
    return [path for path in (transcript, subagents) if os.path.exists(path)] if os.path.isabs(transcript) else []


def _ingest(home: str, paths: list[str]) -> None:
    from hardwon.ingest.run import ingest
    from hardwon.store.store import Store

    if not paths:  # without paths, all of the agents' folders would be read
        return
    store = Store(home, _Recorder(home))
    try:
        ingest(store, paths)
    finally:
        store.close()
    state.forget_old_conversations(home)
    state.touch(home, FINISHED)


class _Recorder(Reporter):
    def __init__(self, home: str) -> None:
        self._home = home

    def warn(self, message: str) -> None:
        state.record_error(self._home, "ingest", message)


if __name__ == "__main__":
    try:
        if sys.platform != "win32":
            os.nice(19)
        work(sys.argv[1])
    except Exception as error:
        state.record_error(sys.argv[1], "ingest", f"{type(error).__name__}: {error}")
