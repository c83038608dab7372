"""The process that a hook starts to ingest what is queued: at low priority, one at a time, ending by itself."""

import os
import sys
import time
from contextlib import closing, suppress

from hardwon.agents.paths import exists
from hardwon.hook import ledger, state
from hardwon.hook.background import FINISHED, waiting
from hardwon.types.reporting import Reporter

SETTLE_SECONDS = 1.0
"""The transcript can lag the event."""


def work(home: str) -> None:
    """Empty the queue, unless another worker is at it. That one looks again after letting go, so nothing is left."""
    from filelock import FileLock, Timeout

    projects: set[str] = set()
    with suppress(Timeout):
        while waiting(home):
            with FileLock(os.path.join(state.folder(home), "worker.lock"), blocking=False):
                time.sleep(SETTLE_SECONDS)
                projects.update(_ingest(home, [path for entry in waiting(home) for path in _take(entry)]))
    if projects:  # without the lock, since a model can take minutes
        _curate(home, projects)


def _take(entry: str) -> list[str]:
    """The entry goes first, so that a failure cannot loop."""
    with open(entry, "rb") as file:
        transcript = os.fsdecode(file.read())
    os.unlink(entry)
    return [transcript] if os.path.isabs(transcript) and exists(transcript) else []


def _ingest(home: str, paths: list[str]) -> list[str]:
    """Returns the names of the projects that learnt something."""
    from hardwon.features import open_store
    from hardwon.ingest.run import ingest

    if not paths:  # without paths, all of the agents' folders would be read
        return []
    with closing(open_store(home, _Recorder(home))) as store:
        report = ingest(store, paths)
    ledger.forget_old(home)
    state.touch(home, FINISHED)
    return report.projects


def _curate(home: str, names: set[str]) -> None:
    from hardwon.features import open_store

    with closing(open_store(home, _Recorder(home))) as store:
        if store.config.has("llm"):
            from hardwon.brief.curate.unattended import curate_if_due

            curate_if_due(store, filter(None, map(store.records.projects().named, sorted(names))))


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
