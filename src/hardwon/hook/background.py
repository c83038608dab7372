"""Queueing a transcript after the agent stops, for a detached worker to ingest."""

import os
import subprocess
import sys

from hardwon.home import write_atomically
from hardwon.hook import state
from hardwon.ids import stable_id

FINISHED = "ingested"


def request(home: str, transcripts: list[str]) -> None:
    """Queue these files and folders, and start a worker without waiting for it."""
    if not transcripts:
        return
    for path in transcripts:
        write_atomically(os.path.join(state.folder(home, "queue"), stable_id(path)), os.fsencode(path), durable=False)
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.IDLE_PRIORITY_CLASS
    else:
        flags = 0
    # -P and the store as working folder: no module of the agent's project can be imported in place of ours.
    command, quiet = [sys.executable, "-P", "-m", "hardwon.interfaces.worker", home], subprocess.DEVNULL
    subprocess.Popen(
        command, cwd=home, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True, creationflags=flags
    )


def waiting(home: str) -> list[str]:
    """The queue's entries."""
    queue = os.path.join(home, "hooks", "queue")
    names = os.listdir(queue) if os.path.isdir(queue) else []
    return [os.path.join(queue, name) for name in sorted(names) if name.isalnum()]
