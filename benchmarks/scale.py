"""The backend for servers, measured. CONFIG is a config.yaml with a `storage` section; nothing of its store is touched.

    python benchmarks/scale.py CONFIG eval QUESTIONS [--vectors MEM_HOME]    `mem eval`, embedded and on the servers
    python benchmarks/scale.py CONFIG analyzers QUESTIONS...                 our tokens against OpenSearch's own
    python benchmarks/scale.py CONFIG hnsw MEM_HOME...                       recall and speed, on these stores' vectors
    python benchmarks/scale.py CONFIG crash TRANSCRIPTS SERVICES             kills each server during an ingest

QUESTIONS is a folder that `mem eval` takes. --vectors lends the vectors of a store that has embedded the same pages.
SERVICES is the folder in which `.ci/services` runs the two servers of CONFIG: nothing else should be using them.
"""

import argparse
import itertools
import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from hardwon import features
from hardwon.errors import Unavailable
from hardwon.models.embedder import Embedder
from hardwon.search.evaluate import evaluate, scratch_store
from hardwon.search.measures import ndcg, read_question_set
from hardwon.store.opensearch.cluster import Cluster
from hardwon.store.postgres.vectors import PgVectorIndex, Tuning
from hardwon.store.storage import StorageSettings
from hardwon.store.store import Store
from hardwon.text.tokens import content_tokens, stems, tokens
from hardwon.types.indexed import CORPORA, MEMORY, REFERENCE, Filter, Indexed
from hardwon.types.nodes import Node
from hardwon.upkeep.verify import verify

SCRIPTS = Path(__file__).parents[1] / ".ci/services.d"
QUESTIONS, DEPTH = 100, 100
"""How many vectors are held out as questions, and how many hits a search takes from an index."""
_DELIMITER = {
    "type": "word_delimiter_graph",
    "preserve_original": True,
    "catenate_all": True,
    "split_on_numerics": False,
}
ANALYSIS = {
    "filter": {"parts": _DELIMITER, "stem": {"type": "stemmer", "language": "porter2"}},
    "analyzer": {"delimited": {"tokenizer": "whitespace", "filter": ["parts", "lowercase", "stem", "flatten_graph"]}},
}
ANALYZERS = {"hardwon": "whitespace", "standard": "standard", "english": "english", "word_delimiter_graph": "delimited"}


class Lent:
    """An embedder that first looks among another store's vectors."""

    def __init__(self, model: Embedder, lender: Store) -> None:
        self.name, self._model, self._index = model.name, model, lender.indexes.vectors(REFERENCE)

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        known = self._index.known(texts) if self._index.model == self.name else {}
        missing = [text for text in texts if text not in known]
        known |= dict(zip(missing, self._model.embed(missing), strict=True))
        return np.array([known[text] for text in texts], np.float32)


@contextmanager
def store_with(config: Path | None) -> Iterator[Store]:
    with tempfile.TemporaryDirectory() as home:
        if config:
            shutil.copy(config, Path(home, "config.yaml"))
        with closing(features.open_store(home)) as store:
            yield store


def compare_eval(config: Path, folder: Path, vectors: Path | None) -> None:
    for name, chosen in (("embedded", None), ("servers", config)):
        with store_with(chosen) as store:
            if vectors and store.embedder:
                store.embedder = Lent(store.embedder, features.open_store(vectors))
            rows = evaluate(store, folder).strategies
            print(f"{name:10}", *(f"{row.strategy} {row.ndcg_at_10:.4f}" for row in rows), sep="   ", flush=True)


def respelled(pages: dict[str, str]) -> list[tuple[str, dict[str, int]]]:
    """`DescribeLogGroups` asked for as `describe_log_groups`: the pages that hold the name are the answers."""
    holders = defaultdict(dict)
    for key, text in pages.items():
        for name in re.findall(r"\b[A-Za-z][a-z]+(?:[A-Z][a-z]+){2,}\b", text):
            holders[re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()][key] = 1
    return random.Random(0).sample(sorted(holders.items()), 200) if len(holders) >= 200 else []


def compare_analyzers(config: Path, folders: Sequence[Path]) -> None:
    """One field of whole pages, and questions as a plain OR of whatever the analyzer makes of them."""
    with store_with(config) as store:
        settings = store.config.section("storage", StorageSettings)
    assert settings.opensearch
    cluster, index = Cluster(settings.opensearch), f"{settings.name}-analyzers-{os.urandom(4).hex()}"
    mappings = {"properties": {name: {"type": "text", "analyzer": used} for name, used in ANALYZERS.items()}}

    def score(field: str, text: str, gains: dict[str, Any]) -> float:
        asked = " ".join(stems(content_tokens(text))) if field == "hardwon" else text
        match = {field: {"query": asked, "auto_generate_synonyms_phrase_query": False}}
        hits = cluster.read(f"/{index}/_search", {"query": {"match": match}, "_source": False})["hits"]["hits"]
        return ndcg([hit["_id"] for hit in hits], gains)

    for folder in folders:
        questions = read_question_set(folder)
        pages = {key: f"{page.title}\n{page.text}" for key, page in questions.documents.items()}
        cluster.write(
            "PUT", f"/{index}-0", {"settings": {"analysis": ANALYSIS}, "mappings": mappings, "aliases": {index: {}}}
        )
        try:
            actions = (
                ({"index": {"_id": key}}, dict.fromkeys(ANALYZERS, text) | {"hardwon": " ".join(stems(tokens(text)))})
                for key, text in pages.items()
            )
            while batch := list(itertools.islice(actions, 200)):
                cluster.bulk(index, batch)
            cluster.write("POST", f"/{index}/_refresh")
            for name, asked in ((folder.name, questions.questions), ("  names respelled", respelled(pages))):
                if asked:
                    means = (f"{field} {statistics.fmean(score(field, *q) for q in asked):.3f}" for field in ANALYZERS)
                    print(f"{name:20}", *means, sep="   ", flush=True)
        finally:
            cluster.delete_indexes(f"{index}-")


def stored_vectors(homes: Sequence[Path]) -> np.ndarray:
    known = {}
    for store, corpus in itertools.product(map(Store, homes), CORPORA):
        known |= store.indexes.vectors(corpus).known([entry.meaning for entry in store.records.scan(corpus=corpus)])
    return np.random.default_rng(0).permutation(np.array([known[text] for text in sorted(known)]))


def tune_hnsw(config: Path, homes: Sequence[Path]) -> None:
    """A filter passes rows at random or, as a project does, those on one topic, which is seldom the question's."""
    questions, vectors = np.split(stored_vectors(homes), [QUESTIONS])
    rows, topic = np.arange(len(vectors)), np.argsort(np.argsort(-vectors @ vectors[0]))
    groups = {"project": rows % 100, "kind": topic * 100 // len(rows)}
    entries = [
        Indexed(Node(id=f"{n:024x}", level="T", text="", **{f: str(of[n]) for f, of in groups.items()}))
        for n in range(len(rows))
    ]
    filters = {
        "all": ("project", 100),
        "1% random": ("project", 1),
        "1% topic": ("kind", 1),
        "30% topic": ("kind", 30),
    }

    def measure(index: PgVectorIndex, facet: str, share: int, limit: int) -> str:
        only, passing = Filter(**{facet: frozenset(map(str, range(share)))}), rows[groups[facet] < share]
        search, recalls, times = index.search if index.tuning.exact_rows else index.walk_graph, [], []
        for question in questions:
            started = time.perf_counter()
            hits = search(question, only if share < 100 else Filter(), limit)[:10]
            times.append(time.perf_counter() - started)
            tenth = np.sort(vectors[passing] @ question)[-10]
            recalls.append(sum(vectors[int(id_, 16)] @ question >= tenth - 1e-5 for id_, _ in hits) / 10)
        return f"{statistics.fmean(recalls):7.1%}{statistics.median(times) * 1000:6.1f} ms"

    print(f"{len(rows):,} vectors: the share of the exact top 10, and the median time")
    print(f"{'':36}" + "".join(f"{name:>16}" for name in filters))
    with store_with(config) as lender, scratch_store(lender) as store:
        index = store.backend.vectors(generation := store.backend.create(), MEMORY)
        assert isinstance(index, PgVectorIndex)
        index.reset("any")
        index.add(entries, vectors)

        def report(name: str, tuning: Tuning, limit: int = 10) -> None:
            index.tuning = tuning
            print(f"{name:36}" + "".join(measure(index, *each, limit) for each in filters.values()), flush=True)

        report("exact", Tuning(exact_rows=len(rows)))
        for m, ef_construction in dict.fromkeys([(16, 64), (16, 128), (Tuning().m, Tuning().ef_construction)]):
            store.backend.database(generation).execute(f"DROP INDEX IF EXISTS vectors_{MEMORY}_graph")
            tuning, started = Tuning(0, m, ef_construction), time.perf_counter()
            index.tuning = tuning
            index.build_graph()
            print(f"m {m}, ef_construction {ef_construction}: built in {time.perf_counter() - started:.0f} s")
            for ef_search in (40, 200):
                report(f"  graph only, ef_search {ef_search}", tuning._replace(ef_search=ef_search))
            if tuning._replace(exact_rows=Tuning().exact_rows) == Tuning():
                report(f"  as shipped, {DEPTH} hits", Tuning(), DEPTH)


def is_indexing(store: Store) -> bool:
    with suppress(Unavailable):  # the index is being made
        return bool(store.indexes.lexical(MEMORY).search({"test": 1.0}, Filter(), 1) and store.indexes.lag("lexical"))
    return False


def crash(config: Path, transcripts: Path, services: Path) -> None:
    """Each server dies while passages are on their way to OpenSearch. An ingest that fails is run again."""

    def ingest(store: Store) -> subprocess.Popen[bytes]:
        command = [sys.executable, "-m", "hardwon", "ingest", str(transcripts), "--no-embed"]
        return subprocess.Popen(command, env=os.environ | {"MEM_HOME": str(store.home)}, stdout=subprocess.DEVNULL)

    with store_with(None) as store:
        ingest(store).wait()
        expected = verify(store).digest
    for server in ("opensearch", "postgres"):
        with store_with(config) as lender, scratch_store(lender) as store:
            indexes, running = store.indexes, ingest(store)
            while running.poll() is None and not is_indexing(store):
                time.sleep(0.05)
            was_running = running.poll() is None
            subprocess.run(["bash", SCRIPTS / server, "crash", services / server], check=True)
            status = running.wait()
            subprocess.run(["bash", SCRIPTS / server, "resume", services / server], check=True)
            lag = indexes.lag("lexical")
            if status:
                ingest(store).wait()
            verdict = verify(store)
            print(
                f"{server} killed {'during' if was_running else 'AFTER'} the ingest, which exited {status} "
                f"with {lag:,} changes due; then verify: {verdict.problems or 'clean'}, pending {verdict.pending}, "
                f"{'the same' if verdict.digest == expected else 'OTHER'} nodes as an undisturbed embedded store",
                flush=True,
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("config", type=Path)
    parser.add_argument("what", choices=["eval", "analyzers", "hnsw", "crash"])
    parser.add_argument("paths", type=Path, nargs="+")
    parser.add_argument("--vectors", type=Path)
    options = parser.parse_args()
    config, paths = options.config, options.paths
    {
        "eval": lambda: compare_eval(config, paths[0], options.vectors),
        "analyzers": lambda: compare_analyzers(config, paths),
        "hnsw": lambda: tune_hnsw(config, paths),
        "crash": lambda: crash(config, *paths),
    }[options.what]()


if __name__ == "__main__":
    main()
