"""Query speed at 10,000, 100,000 and 1,000,000 passages, beside SQLite FTS5 and a plain FAISS scan.

    python benchmarks/search.py MEM_HOME QUESTIONS.jsonl [--sizes 10000,100000] [--keep FOLDER]

MEM_HOME is any store that has been embedded, and is only read. Its passages are multiplied to reach each size: a copy
ends in a piece of another passage, and its vector moves towards that one's and gets noise. Each line of QUESTIONS has
a "question" or a "text". A million passages take 4 GB of disk; --keep saves building them again.
"""

import argparse
import json
import os
import sqlite3
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from pathlib import Path

import faiss
import msgspec
import numpy as np

from hardwon import features
from hardwon.search.query import query
from hardwon.store.filing import open_project
from hardwon.store.store import Store
from hardwon.text.tokens import content_tokens
from hardwon.types.indexed import MEMORY, Filter, Indexed
from hardwon.types.nodes import Node

BATCH, TRANSCRIPT = 50_000, 100
SLOW, SLOW_RUNS = ("FAISS, exact scan", "SQLite FTS5"), 11
MIXED, NOISE = 0.33, 0.4
"""The lengths of the other passage's vector and of the noise: a copy's cosine to its original is about 0.9."""


def seeds(home: Path) -> tuple[list[str], np.ndarray]:
    store = features.open_store(home)
    known = store.indexes.vectors(MEMORY).known([entry.meaning for entry in store.records.scan(kind="passage")])
    if not known:
        raise SystemExit(f"{home} has no embedded passages: run `mem ingest` first.")
    return sorted(known), np.array([known[text] for text in sorted(known)])


def node_id(number: int) -> str:
    return f"{number:024x}"


def copies(
    texts: list[str], vectors: np.ndarray, size: int, project: str
) -> Iterator[tuple[list[Indexed], np.ndarray]]:
    random = np.random.default_rng(0)
    for start in range(0, size, BATCH):
        numbers = np.arange(start, min(start + BATCH, size))
        own, other = numbers % len(texts), random.integers(len(texts), size=len(numbers))
        noise = random.standard_normal((len(numbers), vectors.shape[1]), np.float32)
        mixed = vectors[own] + MIXED * vectors[other] + noise * np.float32(NOISE / vectors.shape[1] ** 0.5)
        faiss.normalize_L2(mixed)
        entries, before = [], ""
        for number, a, b in zip(numbers.tolist(), own.tolist(), other.tolist(), strict=True):
            cut = len(texts[a]) * (60 + number // len(texts) % 31) // 100
            text = f"{texts[a][:cut].rsplit(' ', 1)[0]} {texts[b][: len(texts[a]) - cut].rsplit(' ', 1)[0]}"
            details = {"role": "agent", "turn": node_id(number), "start": 0, "end": len(text)}
            details |= {"previous": node_id(number - 1), "next": node_id(number + 1)}
            node = Node(id=node_id(number), level="T", kind="passage", project=project, text=text, details=details)
            entries.append(Indexed(node, text, before[-200:], text, f"transcript {number // TRANSCRIPT}"))
            before = text
        yield entries, mixed


def build(store: Store, texts: list[str], vectors: np.ndarray, size: int) -> None:
    """Straight into the indexes: the log and the gate play no part in a query."""
    assert store.embedder
    with store.writing():
        project = open_project(store, "benchmark")
    indexes = store.indexes
    indexes.use_model(MEMORY, store.embedder.name)
    (store.home / "fts.db").unlink(missing_ok=True)
    with closing(sqlite3.connect(store.home / "fts.db")) as fts:
        fts.execute("CREATE VIRTUAL TABLE passages USING fts5(text, tokenize=porter, content='')")
        for entries, batch in copies(texts, vectors, size, project):
            rows = [(entry.node.id, project, msgspec.json.encode(entry).decode()) for entry in entries]
            with indexes.records.db.transaction():
                sql = "INSERT INTO nodes VALUES (?, '', ?, 'T', 'passage', 'memory', '', ?)"
                indexes.records.db.execute_many(sql, rows)
            indexes.lexical(MEMORY).update(entries, [])
            indexes.vectors(MEMORY).add(entries, batch)
            with fts:
                fts.executemany("INSERT INTO passages VALUES (?)", [(entry.words,) for entry in entries])
    (store.home / f"built-{indexes.generation}").touch()


def milliseconds(action: Callable[[int], object], count: int) -> tuple[float, float]:
    """The medians of wall time, and of CPU time over all threads, after one warm pass."""
    times = []
    for number in [*range(count)] * 2:
        wall, cpu = time.perf_counter(), time.process_time()
        action(number)
        times.append((time.perf_counter() - wall, time.process_time() - cpu))
    wall, cpu = (1000 * statistics.median(column) for column in zip(*times[count:], strict=True))
    return wall, cpu


def measure(store: Store, questions: Sequence[str], size: int) -> None:
    assert store.embedder
    asked, index = store.embedder.embed(questions), store.indexes.vectors(MEMORY)
    flat = faiss.IndexFlatIP(asked.shape[1])
    flat.add(np.memmap(next(store.home.glob("index/*/vectors-memory/*.vector")), "f4", "r").reshape(size, -1))
    exact = [set(map(node_id, row)) for row in flat.search(asked, 10)[1].tolist()]
    kept = [len(best & set(dict(index.search(v, Filter(), 10)))) for v, best in zip(asked, exact, strict=True)]
    print(f"\n{size:,} passages: {statistics.mean(kept) / 10:.1%} of the exact top 10")
    with closing(sqlite3.connect(store.home / "fts.db")) as fts:
        sql = "SELECT rowid FROM passages WHERE passages MATCH ? ORDER BY rank LIMIT 10"
        words = [" OR ".join(f'"{word}"' for word in content_tokens(text)) for text in questions]
        runs: dict[str, Callable[[int], object]] = {
            "FAISS, exact scan": lambda n: flat.search(asked[n : n + 1], 10),
            "hardwon, hybrid": lambda n: query(store, questions[n], project="benchmark", k=5),
            "hardwon, lexical": lambda n: query(store, questions[n], project="benchmark", k=5, strategy="lexical"),
            "hardwon, vectors alone": lambda n: index.search(asked[n], Filter(), 100),
            "SQLite FTS5": lambda n: fts.execute(sql, [words[n]]).fetchall(),
        }
        scan = None
        for name, run in runs.items():
            wall, cpu = milliseconds(run, min(len(questions), SLOW_RUNS) if name in SLOW else len(questions))
            scan = scan or (wall, cpu)
            print(f"  {name:24}{wall:8.1f} ms ({wall / scan[0]:5.2f} scans){cpu:8.1f} ms CPU ({cpu / scan[1]:5.2f})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("home", type=Path)
    parser.add_argument("questions", type=Path)
    parser.add_argument("--sizes", default="10000,100000,1000000")
    parser.add_argument("--keep", type=Path)
    arguments = parser.parse_args()
    rows = [json.loads(line) for line in arguments.questions.read_text(encoding="utf-8").split("\n") if line]
    questions = [row.get("question") or row["text"] for row in rows[:: max(len(rows) // 50, 1)]]
    texts, vectors = seeds(arguments.home)
    with tempfile.TemporaryDirectory() as scratch:
        for size in map(int, arguments.sizes.split(",")):
            with closing(features.open_store(Path(arguments.keep or scratch, str(size)))) as store:
                if not (store.home / f"built-{store.indexes.generation}").exists():
                    build(store, texts, vectors, size)
                measure(store, questions, size)
    if hasattr(os, "getloadavg"):
        print(f"\n{len(questions)} questions, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
