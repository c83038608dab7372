"""The cost of ingest, as ratios to a bare JSON parse of the same files and to Python's own start.

python benchmarks/ingest.py TRANSCRIPTS
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

RUNS = 5


def median_seconds(action: Callable[[], object]) -> float:
    durations = []
    for _ in range(RUNS):
        started = time.perf_counter()
        action()
        durations.append(time.perf_counter() - started)
    return statistics.median(durations)


def parse(folder: Path) -> None:
    for path in folder.rglob("*.jsonl"):
        for line in path.read_bytes().split(b"\n"):
            with suppress(ValueError):
                json.loads(line)


def ingest(home: str, folder: Path, *flags: str) -> tuple[float, float]:
    """Seconds, and the peak memory of the largest process in MB."""
    command = [sys.executable, "-m", "hardwon", "ingest", str(folder), "--project", "benchmark", *flags]
    started = time.perf_counter()
    process = subprocess.Popen(command, env=os.environ | {"MEM_HOME": home}, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("mem ingest failed")
    return time.perf_counter() - started, usage.ru_maxrss / (1 << (20 if sys.platform == "darwin" else 10))


def main(folder: Path) -> None:
    with tempfile.TemporaryDirectory() as root:
        # First, because a child starts with the peak memory of its parent.
        plain = statistics.median(ingest(f"{root}/{run}", folder, "--no-embed")[0] for run in range(RUNS))
        embedded, peak = ingest(f"{root}/embedded", folder)
        unchanged = median_seconds(lambda: ingest(f"{root}/embedded", folder))
    floor = median_seconds(lambda: parse(folder))
    start = median_seconds(lambda: subprocess.run([sys.executable, "-c", "import json, re, sqlite3, hashlib"]))
    print(f"A JSON parse takes {floor:.2f} s, and a Python start {start * 1000:.0f} ms.\n")
    print("| Ingest | Seconds | Ratio |\n|---|---|---|")
    print(f"| Without embedding | {plain:.1f} | {plain / floor:.1f} parses |")
    print(f"| With embedding ({peak:.0f} MB at the peak) | {embedded:.1f} | {embedded / floor:.0f} parses |")
    print(f"| Nothing new | {unchanged:.2f} | {unchanged / start:.1f} Python starts |")


if __name__ == "__main__":
    main(Path(sys.argv[1])) if len(sys.argv) == 2 else sys.exit(__doc__)
