"""How well failures are signed, and what signing and the hook cost.

    python benchmarks/signatures.py DATA

DATA holds `failures/failures.jsonl` ({family, command, exit_code, output}), `failures/successes.jsonl`, and
`ci-logs/labels.jsonl` ({log, chunk}) beside the gzipped logs, which are named REPOSITORY-BUILD.log.gz.
"""

import gzip
import hashlib
import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from itertools import combinations
from pathlib import Path
from typing import Any

from hardwon.signature import sign
from hardwon.text.plain import one_line, printable

FLOOR = [sys.executable, "-c", "import json, re, sqlite3, hashlib"]
MEM = str(Path(sys.executable).with_name("mem"))
MISSING = 'Traceback (most recent call last):\n  File "/srv/app/a.py", line 9\nImportError: no module named "toml"'


def rows(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def report(name: str, outcomes: Iterable[bool]) -> None:
    outcomes = list(outcomes)
    print(f"{name}: {sum(outcomes)} of {len(outcomes)} ({sum(outcomes) / max(len(outcomes), 1):.1%})")


def failures(data: Path) -> None:
    runs = rows(data / "failures/failures.jsonl")
    signed = [(run["family"], sign(run["output"], run["command"], run["exit_code"]).signature) for run in runs]
    pairs = [(a == b, x is not None and x == y) for (a, x), (b, y) in combinations(signed, 2)]
    report("repeats with one signature", (equal for same, equal in pairs if same))
    report("different failures with one signature", (equal for same, equal in pairs if not same))
    blind = [sign(run["output"], run["command"]).signature for run in runs]
    report("signed the same without an exit code", (x == y for (_, x), y in zip(signed, blind, strict=True)))
    successes = rows(data / "failures/successes.jsonl")
    for name, code in (("with exit code 0", 0), ("without an exit code", None)):
        report(f"successes unsigned {name}", (not sign(s["output"], s["command"], code).signature for s in successes))


def ci_logs(data: Path) -> None:
    """The rules were written without looking at one repository in six, chosen by a hash of its name."""
    seen, unseen = [], []
    for label in rows(data / "ci-logs/labels.jsonl"):
        log = gzip.decompress((data / "ci-logs" / label["log"]).read_bytes()).decode(errors="replace")
        chunk = one_line(printable(label["chunk"].replace("\r", " ")))
        lines = [one_line(line) for line in sign(log, exit_code=1).key_lines[:3]]
        held_out = hashlib.sha256(label["log"].rsplit("-", 1)[0].encode()).digest()[0] % 6 == 0
        (unseen if held_out else seen).append(any(len(line) >= 10 and line[:80] in chunk for line in lines))
    report("cause located, repositories seen", seen)
    report("cause located, repositories unseen", unseen)


def long_outputs() -> None:
    for name, unit in (
        ("log", "INFO request 8812 failed over to the replica, 0 errors\n"),
        ("single line", "error: a/b.c:1 "),
    ):
        for megabytes in (5, 50):
            text = unit * (megabytes * 10**6 // len(unit)) + "\n" + MISSING
            started = time.process_time()
            assert "toml" in sign(text, exit_code=1).normalised
            print(f"{megabytes} MB {name}: {time.process_time() - started:.2f} s")


def cpu_seconds(command: list[str], stdin: str = "") -> float:
    def used() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = used()
    subprocess.run(command, input=stdin, encoding="utf-8", capture_output=True, check=True)
    return used() - before


def hook(folder: Path) -> None:
    sys.path.append(str(Path(__file__).parents[1] / "tests"))
    from support.transcripts import ClaudeCode

    os.environ["MEM_HOME"] = str(folder / "home")
    fixed = ClaudeCode("toml", cwd=str(folder)).user("Always pin the versions of new dependencies.")
    fixed.shell("python a.py", MISSING, 1).shell("pip install toml").shell("python a.py", "ok").agent("It runs.")
    cpu_seconds([MEM, "ingest", str(fixed.write(folder)), "--no-embed"])
    common = {"cwd": str(folder), "tool_name": "Bash", "tool_input": {"command": "python a.py"}}
    events = {
        "success": {"hook_event_name": "PostToolUse", "tool_response": {"stdout": "ok"}},
        "known failure": {"hook_event_name": "PostToolUseFailure", "error": MISSING},
        "new failure": {"hook_event_name": "PostToolUseFailure", "error": "/a/b.c:1:2: error: no key 'x' in 0.2s"},
        "start": {"hook_event_name": "SessionStart", "source": "startup"},
    }
    for name, event in events.items():
        lines = [json.dumps({**common, **event, "session_id": f"{name} {run}"}) for run in range(21)]
        pairs = [(cpu_seconds([MEM, "hook", "claude-code"], line), cpu_seconds(FLOOR)) for line in lines]
        own, floor = map(statistics.median, zip(*pairs, strict=True))
        print(f"hook, {name}: {own * 1000:.0f} ms of CPU, {own / floor:.2f} times Python's start")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    failures(Path(sys.argv[1]))
    ci_logs(Path(sys.argv[1]))
    long_outputs()
    with tempfile.TemporaryDirectory() as scratch:
        hook(Path(scratch))
