"""How often a question about real transcripts is answered, and an unrelated one is not.

    python benchmarks/recall.py MEM_HOME FACTS.jsonl [--fit] [--strategy lexical] [--fusion rrf] [--rerank]

MEM_HOME holds the transcripts, embedded. A line of FACTS has a "question", the "quotes" that answer it, and a "file"
whose first folder is the project. --fit tries a grid of the ranking's weights, and scores each project with those that
are best on the other projects.
"""

import argparse
import itertools
import json
import statistics
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from hardwon import features
from hardwon.models.embedder import Embedder
from hardwon.search import ranking
from hardwon.search.query import query
from hardwon.store.store import Store
from hardwon.text.plain import one_line

UNRELATED = Path(__file__).parent / "data" / "unrelated.txt"
GRID = {"EVIDENCE": (1.0, 1.3, 1.6), "OPENING": (1.0, 1.15), "WHOLE": (0.0, 0.35), "NEIGHBOUR": (0.0, 0.15)}
MISSED = 1000
Fact = dict[str, Any]


class Remembering:
    """An embedder that embeds each question once."""

    def __init__(self, embedder: Embedder) -> None:
        self.name = embedder.name
        self._embed = cache(embedder.embed)

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        return self._embed(tuple(texts))


def project_of(fact: Fact) -> str:
    return fact["file"].split("/")[0]


def rank(store: Store, fact: Fact, **options: Any) -> int:
    hits = query(store, fact["question"], project=project_of(fact), k=5, **options).hits
    answers = (any(one_line(quote) in one_line(hit.text) for quote in fact["quotes"]) for hit in hits)
    return next((number for number, found in enumerate(answers, 1) if found), MISSED)


def summary(ranks: Sequence[int]) -> str:
    first, top = (statistics.mean(found <= limit for found in ranks) for limit in (1, 5))
    return f"first {first:.1%}, top 5 {top:.1%} of {len(ranks)}"


def report(store: Store, facts: Sequence[Fact], **options: Any) -> None:
    ranks = [rank(store, fact, **options) for fact in facts]
    unrelated = UNRELATED.read_text(encoding="utf-8").splitlines()
    silences = []
    for project in sorted(set(map(project_of, facts))):
        silent = [not query(store, text, project=project, k=5, **options).hits for text in unrelated]
        own = [found for fact, found in zip(facts, ranks, strict=True) if project_of(fact) == project]
        print(f"{project:20} {summary(own)}; silent {statistics.mean(silent):.1%}")
        silences += silent
    print(f"{'all':20} {summary(ranks)}; silent {statistics.mean(silences):.1%} of {len(silences)}")


def fit(store: Store, facts: Sequence[Fact]) -> None:
    ranks = {}
    for values in itertools.product(*GRID.values()):
        vars(ranking).update(zip(GRID, values, strict=True))
        ranks[values] = np.array([rank(store, fact) for fact in facts])
    projects, left_out = np.array([project_of(fact) for fact in facts]), []
    for project in sorted(set(projects.tolist())):
        _, best = max(((1 / found[projects != project]).mean(), values) for values, found in ranks.items())
        own = ranks[best][projects == project].tolist()
        print(f"{project:20} {summary(own)} with {dict(zip(GRID, best, strict=True))}")
        left_out += own
    print(f"{'each left out':20} {summary(left_out)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("home", type=Path)
    parser.add_argument("facts", type=Path)
    parser.add_argument("--fit", action="store_true")
    parser.add_argument("--strategy", default="auto")
    parser.add_argument("--fusion", default="scores")
    parser.add_argument("--floor", type=float)
    parser.add_argument("--rerank", action="store_true")
    options = vars(parser.parse_args())
    store = features.open_store(options.pop("home"))
    store.embedder = store.embedder and Remembering(store.embedder)
    facts = [json.loads(line) for line in options.pop("facts").read_text(encoding="utf-8").split("\n") if line]
    if options.pop("fit"):
        fit(store, facts)
    else:
        report(store, facts, **options)


if __name__ == "__main__":
    main()
