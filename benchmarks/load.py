"""Many clients on `mem serve` while transcripts are being ingested: errors, throughput and latency.

    python benchmarks/load.py TRANSCRIPTS [--config config.yaml] [--clients 16] [--seconds 60]

Every other transcript is ingested and embedded first. The rest are ingested by `mem ingest`, one after another, while
the clients run, and the server embeds them. Each client has its own token and sends its next request as soon as it
has an answer. With --config the store uses that file, whose databases must be empty. It exits 1 on any error.
"""

import argparse
import http.client
import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlencode

from hardwon import features
from hardwon.interfaces.http.settings import Token
from hardwon.interfaces.http.tokens import create_token

MEM = [sys.executable, "-m", "hardwon"]
MIX = {"query": 55, "context": 20, "node": 10, "brief": 10, "feedback": 3, "note": 2}


class Outcome(NamedTuple):
    kind: str
    seconds: float
    error: str


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("transcripts", type=Path)
    parser.add_argument("--config", type=Path)
    parser.add_argument("--clients", type=int, default=16)
    parser.add_argument("--seconds", type=float, default=60)
    options = parser.parse_args()
    files = sorted(options.transcripts.rglob("*.jsonl"))
    with tempfile.TemporaryDirectory() as home:
        os.environ["MEM_HOME"] = home
        if options.config:
            shutil.copy(options.config, Path(home, "config.yaml"))
        mem("ingest", *files[::2])
        nodes = [json.loads(line) for line in mem("export").splitlines()]
        with closing(features.open_store(home)) as store:
            tokens = [create_token(store, f"client{n}", Token(write=("*",), sha256="")) for n in range(options.clients)]
        with serving(Path(home, "server.log")) as port, ThreadPoolExecutor(options.clients + 1) as pool:
            run_client(port, tokens[0], nodes, -1, time.monotonic() + 3)  # the model and the indexes load
            load, started = os.getloadavg()[0] if hasattr(os, "getloadavg") else 0, time.monotonic()
            ingests = pool.submit(ingest_until, files[1::2], until := started + options.seconds)
            clients = [pool.submit(run_client, port, token, nodes, n, until) for n, token in enumerate(tokens)]
            outcomes = [outcome for client in clients for outcome in client.result()]
            elapsed, (ingested, ended) = time.monotonic() - started, ingests.result()
        print(f"{len(nodes):,} nodes at the start; {os.cpu_count()} cores; load average before the run {load:.1f}")
        print(f"{ingested} transcripts ingested meanwhile, for {min(ended, until) - started:.0f} s of the run")
        report(outcomes, elapsed, options.clients)
        print(f"mem verify: {'ok' if json.loads(mem('verify', '--json'))['ok'] else 'FAILED'}")
    return any(outcome.error for outcome in outcomes)


def mem(*arguments: object) -> str:
    done = subprocess.run([*MEM, *map(str, arguments)], capture_output=True, encoding="utf-8")
    if done.returncode:
        sys.exit(f"mem {arguments[0]} failed: {done.stderr}{done.stdout}")
    return done.stdout


@contextmanager
def serving(log: Path) -> Iterator[int]:
    with log.open("wb") as file, subprocess.Popen([*MEM, "serve", "--port", "0"], stderr=file) as server:
        try:
            while not (found := re.search(r"http://\S+:(\d+)", log.read_text(encoding="utf-8"))):
                if server.poll() is not None:
                    sys.exit("mem serve failed")
                time.sleep(0.2)
            yield int(found[1])
        finally:
            server.terminate()
            server.wait()
            print(log.read_text(encoding="utf-8"), file=sys.stderr)


def ingest_until(files: list[Path], until: float) -> tuple[int, float]:
    """How many were ingested, and when the last ended."""
    count = 0
    while count < len(files) and time.monotonic() < until:
        mem("ingest", files[count], "--no-embed")
        count += 1
    return count, time.monotonic()


def requests(nodes: list[dict[str, Any]], seed: int) -> Iterator[tuple[str, str, str, object]]:
    """Questions are a few words of something stored, and failures are stored errors, half of them cut short."""
    choose = random.Random(seed)
    said, cases = ([node for node in nodes if node["kind"] == kind] for kind in ("evidence", "case"))
    while True:
        node, case, (kind,) = choose.choice(said), choose.choice(cases), choose.choices(*zip(*MIX.items(), strict=True))
        words, project = node["text"].split(), {"project": node["project"]}
        question = " ".join(choose.sample(words, min(6, len(words))))[:500]
        error = case["text"].partition("\n")[2].partition("Fixed by:")[0]
        failure = {"text": error[: choose.choice([None, len(error) // 2])], "exit_code": 1, "project": case["project"]}
        yield {
            "query": (kind, "GET", f"/memory/query?{urlencode({'text': question} | project)}", None),
            "context": (kind, "POST", "/memory/context", failure),
            "node": (kind, "GET", f"/memory/nodes/{node['id']}?around=2", None),
            "brief": (kind, "GET", f"/memory/brief?{urlencode(project)}", None),
            "feedback": (kind, "POST", "/memory/feedback", {"id": case["id"], "worked": True}),
            "note": (kind, "POST", "/memory/notes", {"text": f"Remember {question}."} | project),
        }[kind]


def run_client(port: int, token: str, nodes: list[dict[str, Any]], seed: int, until: float) -> list[Outcome]:
    headers, outcomes = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}, []
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=120)) as connection:
        for kind, method, path, body in requests(nodes, seed):
            if (started := time.monotonic()) > until:
                break
            try:
                connection.request(method, path, json.dumps(body).encode() if body else None, headers)
                reply = connection.getresponse()
                content = reply.read()
                error = f"{kind}: {reply.status} {content[:200]!r}" if reply.status >= 300 else ""
            except (OSError, http.client.HTTPException) as fault:
                connection.close()
                error = f"{kind}: {fault!r}"
            outcomes.append(Outcome(kind, time.monotonic() - started, error))
    return outcomes


def report(outcomes: list[Outcome], elapsed: float, clients: int) -> None:
    errors = Counter(outcome.error for outcome in outcomes if outcome.error)
    print(f"{clients} clients, {elapsed:.0f} s: {len(outcomes) / elapsed:.1f} requests/s, {errors.total()} errors")
    times = defaultdict(list)
    for outcome in sorted(outcomes, key=lambda outcome: outcome.seconds):
        times[outcome.kind].append(outcome.seconds * 1000)
        times["all"].append(outcome.seconds * 1000)
    print(f"{'':10}{'requests':>9}{'p50 ms':>9}{'p95 ms':>9}")
    for kind in filter(times.get, [*MIX, "all"]):
        taken = times[kind]
        print(f"{kind:10}{len(taken):9,}{taken[len(taken) // 2]:9,.0f}{taken[int(len(taken) * 0.95)]:9,.0f}")
    writes, reads = (
        sorted(outcome.seconds for outcome in outcomes if (outcome.kind in ("feedback", "note")) == is_write)
        for is_write in (True, False)
    )
    print(f"a write's p95 is {writes[int(len(writes) * 0.95)] / reads[int(len(reads) * 0.95)]:.1f} times a read's")
    for error, count in errors.most_common(10):
        print(f"{count} x {error}")


if __name__ == "__main__":
    sys.exit(main())
