"""Measuring the search on a question set, in a store that is thrown away."""

import statistics
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from msgspec import Struct

from hardwon.errors import Unavailable
from hardwon.ids import stable_id
from hardwon.models.reranker import require_reranker
from hardwon.search.measures import QuestionSet, Text, ndcg, precision, read_question_set, reciprocal_rank
from hardwon.search.query import query
from hardwon.store.backends import scratch_storage
from hardwon.store.embed import embed
from hardwon.store.records import pages
from hardwon.store.store import Store
from hardwon.types.documents import DOCUMENT, DocumentData
from hardwon.types.events import SHARED, Draft

SECTIONS = 50
"""How many hits are taken for each question. A document ranks where its best section does."""
RUNS: dict[str, dict[str, Any]] = {
    "lexical": {"strategy": "lexical"},
    "semantic": {"strategy": "semantic"},
    "hybrid, rrf": {"strategy": "hybrid", "fusion": "rrf"},
    "auto": {},
}


class Measures(Struct, frozen=True):
    strategy: str
    ndcg_at_10: float
    mrr: float
    precision_at_k: float


class Evaluation(Struct, frozen=True):
    documents: int
    questions: int
    k: int
    strategies: list[Measures]


def evaluate(store: Store, folder: Path, *, k: int = 5, rerank: bool = False) -> Evaluation:
    """`store` only lends its settings and its embedder: nothing in it is read or changed."""
    if rerank:
        require_reranker()
    questions = read_question_set(folder)
    runs = dict(RUNS) if store.embedder else {"lexical": RUNS["lexical"]}
    runs |= {"auto, rerank": {"rerank": True}} if rerank else {}
    with scratch_store(store) as scratch:
        _load(scratch, questions)
        rows = [measure(scratch, questions, name, k, **options) for name, options in runs.items()]
    return Evaluation(len(questions.documents), len(questions.questions), k, rows)


@contextmanager
def scratch_store(store: Store) -> Iterator[Store]:
    """An empty store of the same make, which is gone afterwards."""
    folder = tempfile.TemporaryDirectory(prefix="hardwon-eval-", ignore_cleanup_errors=True)
    with folder as home, scratch_storage(store.config, Path(home)):
        scratch = Store(store.features, home, store.reporter)
        scratch.embedder = store.embedder
        try:
            yield scratch
        finally:
            scratch.close()


def measure(store: Store, questions: QuestionSet, name: str, k: int, **options: Any) -> Measures:
    scores = []
    with store.reporter.task(f"Searching: {name}", len(questions.questions)) as advance:
        for text, gains in questions.questions:
            answer = query(store, text, levels=("R",), k=max(SECTIONS, k), floor=0, **options)
            if answer.notices:  # a fallback would be measured under the wrong name
                raise Unavailable(f'"{name}" could not be measured. {answer.notices[0]}')
            ranking = list(dict.fromkeys(hit.details["document"] for hit in answer.hits))
            scores.append((ndcg(ranking, gains), reciprocal_rank(ranking, gains), precision(ranking, gains, k)))
            advance(1)
    return Measures(name, *(round(statistics.fmean(column), 4) for column in zip(*scores, strict=True)))


def _load(store: Store, questions: QuestionSet) -> None:
    with store.writing(), store.reporter.task("Indexing", len(questions.documents)) as advance:
        for page in pages(questions.documents.values()):
            store.append(SHARED, [_draft(text) for text in page])
            advance(len(page))
    embed(store)


def _draft(text: Text) -> Draft:
    key, titled = str(text.id), text.text.startswith("# ") or not text.title
    page = text.text if titled else f"# {text.title}\n\n{text.text}"
    data = DocumentData(key=key, path=key, text=page, details={"document": key}, source="eval")
    return DOCUMENT.draft(stable_id("eval", key), data, about=stable_id("eval", key))
