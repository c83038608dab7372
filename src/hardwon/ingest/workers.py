"""Reading transcripts on several cores.

A worker is a plain subprocess on two pipes. So it inherits no lock, needs no guard in the caller's main module, and
ends by itself when its parent is killed.
"""

import gc
import os
import pickle
import queue
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import IO

from hardwon.errors import HardwonError
from hardwon.ingest.lessons import Job, Lesson, lessons

WORTH_WORKERS = 4 << 20
"""Bytes to read, below which starting workers costs more than it saves."""
MOST_WORKERS, READ_AHEAD = 4, 48


def all_lessons(jobs: Sequence[Job], sizes: Sequence[int]) -> Iterator[tuple[int, Lesson]]:
    """Each lesson with its job's place in `jobs`, in that order."""
    count = min(os.cpu_count() or 1, MOST_WORKERS, len(jobs))
    if count < 2 or sum(sizes) < WORTH_WORKERS or not sys.executable:
        yield from ((n, lesson) for n, job in enumerate(jobs) for lesson in lessons(job))
        return
    loads, owners = [0] * count, []
    for size in sizes:
        owners.append(loads.index(min(loads)))
        loads[owners[-1]] += size
    with ExitStack() as stack:
        shares = ([job for job, owner in zip(jobs, owners, strict=True) if owner == n] for n in range(count))
        workers = [stack.enter_context(_worker(share)) for share in shares]
        for n, job in enumerate(jobs):
            while True:
                if not (packed := workers[owners[n]].get()):
                    raise HardwonError(f"The process that was reading {job.path} died. Run the command again.")
                lesson: Lesson = pickle.loads(packed)
                yield n, lesson
                if lesson.ending or lesson.failure:
                    break


@contextmanager
def _worker(jobs: Sequence[Job]) -> Iterator["queue.Queue[bytes]"]:
    results: queue.Queue[bytes] = queue.Queue(READ_AHEAD)
    command = [sys.executable, "-P", "-m", __name__]  # -P: never import from the folder that the user is in
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment) as process:
        relay = threading.Thread(target=_relay, args=(jobs, process.stdin, process.stdout, results), daemon=True)
        relay.start()
        try:
            yield results
        finally:
            process.kill()
            while relay.is_alive():
                with suppress(queue.Empty):
                    results.get_nowait()
                relay.join(0.001)


def _relay(jobs: Sequence[Job], requests: IO[bytes], replies: IO[bytes], results: "queue.Queue[bytes]") -> None:
    with suppress(OSError):
        with requests:
            pickle.dump(jobs, requests)
        # Only bytes are moved here: decoding them would take the interpreter from the thread that commits.
        while (size := int.from_bytes(replies.read(8))) and len(packed := replies.read(size)) == size:
            results.put(packed)
    results.put(b"")


if __name__ == "__main__":
    gc.set_threshold(100_000)  # as in `mem` itself
    if sys.platform != "win32":
        os.nice(5)  # everything waits for the parent, which alone commits and indexes
    try:
        for job in pickle.load(sys.stdin.buffer):
            for lesson in lessons(job):
                packed = pickle.dumps(lesson)
                sys.stdout.buffer.write(len(packed).to_bytes(8) + packed)
                sys.stdout.buffer.flush()
    except (KeyboardInterrupt, BrokenPipeError, EOFError, pickle.UnpicklingError):
        os._exit(1)  # the parent is gone, or has its own Ctrl-C to report
