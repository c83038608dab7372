"""How often a question about conversations is answered, and how honest the doubt is. With --fit, the weights for both.

    python benchmarks/recall.py MEM_HOME QUESTIONS.jsonl [--fit] [--strategy lexical] [--fusion rrf] [--rerank]

MEM_HOME holds the transcripts, embedded. A line of QUESTIONS has a "project", a "text", the "quotes" that answer it
(none if nothing does) and the name of its "set". The chats in data/chats are learnt into MEM_HOME and asked too.
--fit reports each project under weights from the others, and then writes those from all to search/weights.json.
"""

import argparse
import json
import re
import statistics
import tempfile
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import msgspec
import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from recall_fit import Example, fit_confidence, fit_ranking

from hardwon import features
from hardwon.ingest.run import ingest
from hardwon.models import reranker
from hardwon.models.embedder import Embedder
from hardwon.search import weights
from hardwon.search.pipeline import Request, Search
from hardwon.search.query import FUSION, HITS, STRATEGY
from hardwon.store.store import Store
from hardwon.text.plain import one_line
from hardwon.types.answers import Answer
from hardwon.types.indexed import Filter
from hardwon.types.nodes import DEFAULT_LEVELS

DATA = Path(__file__).parent / "data"
FOLDS = 5


class Question(Struct, frozen=True):
    project: str
    text: str
    quotes: tuple[str, ...]
    set: str

    def is_answered_by(self, text: str) -> bool:
        """It holds a quote, or four fifths of a quote's words within twice its length."""
        found = _words(text)
        for quote in self.quotes:
            wanted, width = set(_words(quote)), 2 * len(_words(quote))
            if one_line(quote) in one_line(text):
                return True
            if len(wanted) > 2 and len(wanted.intersection(found)) >= 0.8 * len(wanted):
                shared = (len(wanted.intersection(found[at : at + width])) for at in range(len(found)))
                if max(shared) >= 0.8 * len(wanted):
                    return True
        return False


@cache
def _words(text: str) -> list[str]:
    return re.findall(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+", text.lower())


class Remembering:
    """An embedder that embeds each question once."""

    def __init__(self, embedder: Embedder) -> None:
        self.name = embedder.name
        self._embed = cache(embedder.embed)

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        return self._embed(tuple(texts))


def chats(store: Store) -> Iterator[Question]:
    """`# DAY` opens a conversation, whose speakers alternate. `? QUESTION | QUOTE` asks about all of a file."""
    for path in sorted((DATA / "chats").glob("*.txt")):
        project, (talks, *questions) = f"chat-{path.stem}", path.read_text(encoding="utf-8").split("\n? ")
        with tempfile.TemporaryDirectory() as folder:
            for day, *turns in map(str.splitlines, talks.split("# ")[1:]):
                records = (
                    {"role": ("user", "assistant")[n % 2], "content": turn, "timestamp": f"{day}T18:{n:02}:00Z"}
                    for n, turn in enumerate(turns)
                )
                Path(folder, f"{day}.jsonl").write_text("".join(json.dumps(each) + "\n" for each in records), "utf-8")
            if not store.records.projects().named(project):
                ingest(store, [folder], project=project)
        for text, *quotes in (question.strip().split(" | ") for question in questions):
            yield Question(project, text, tuple(quotes), "chats")


class Asker:
    def __init__(self, store: Store, request: Request) -> None:
        self._store, self._request, self._projects = store, request, store.records.projects()

    def __call__(self, question: Question, **changes: object) -> tuple[Search, Answer]:
        store = self._store
        only = Filter(frozenset([self._projects.find(question.project)]), frozenset(DEFAULT_LEVELS))
        request = replace(self._request, text=question.text, only=only, **changes)
        search = Search(store.indexes, store.records, self._projects, store.embedder, request)
        return search, search.answer()

    def conversations(self, project: str) -> dict[str, str]:
        """All that was said in each, by its path."""
        said: dict[str, str] = {}
        for node in self._store.records.nodes(project=self._projects.find(project), kind="passage"):
            path = node.source.path if node.source else ""
            said[path] = f"{said.get(path, '')}\n{node.text}"
        return said


def report(ask: Asker, answers: dict[Question, Answer]) -> None:
    conversations = cache(ask.conversations)
    for name in sorted({question.set for question in answers}):
        own = {question: answer for question, answer in answers.items() if question.set == name}
        asked = [(question, answer) for question, answer in own.items() if question.quotes]
        whole = [[question.is_answered_by(hit.text) for hit in answer.hits] for question, answer in asked]
        short = [[question.is_answered_by(hit.details["quote"]) for hit in answer.hits] for question, answer in asked]
        figures = {
            "first": [any(hits[:1]) for hits in whole],
            "in five": list(map(any, whole)),
            "first quote": [any(hits[:1]) for hits in short],
            "in five quotes": list(map(any, short)),
            "right conversation first": [
                any(
                    one_line(quote) in one_line(conversations(question.project).get(hit.source.path, ""))
                    for hit in answer.hits[:1]
                    if hit.source
                    for quote in question.quotes
                )
                for question, answer in asked
            ],
            "sure if answered": [answer.confident for (_, answer), hits in zip(asked, whole, strict=True) if any(hits)],
            "unsure if no answer": [not answer.confident for question, answer in own.items() if not question.quotes],
            "silent": [not answer.hits for answer in own.values()],
        }
        shown = (f"{label} {statistics.mean(each):.1%}" for label, each in figures.items() if each)
        print(f"{name} ({len(asked)} + {len(own) - len(asked)} without an answer): {', '.join(shown)}")


def fit(ask: Asker, questions: Sequence[Question]) -> dict[Question, Answer]:
    projects = sorted({question.project for question in questions})
    folds = [projects[start::FOLDS] for start in range(FOLDS)]
    lines = {question: list(_lines(ask(question)[0], question)) for question in questions if question.quotes}
    rankings = [fit_ranking([each for q, each in lines.items() if q.project not in out]) for out in [*folds, []]]
    ranking_of = {project: ranking for out, ranking in zip(folds, rankings, strict=False) for project in out}
    doubts: dict[str, dict[Question, Example]] = {STRATEGY: {}, "lexical": {}}
    for strategy, examples in doubts.items():
        for question in questions:
            search, answer = ask(
                question, strategy=strategy, weights=weights.Weights(ranking_of[question.project], {}, {})
            )
            answered = any(question.is_answered_by(hit.text) for hit in answer.hits)
            for run in search.passes:
                is_own = bool(run.matches.semantic) == (strategy != "lexical")
                if run.signals and is_own and (answered or not question.quotes):
                    examples[question] = Example(run.signals, answered)
    answers = {}
    for out, ranking in zip([*folds, []], rankings, strict=True):
        sure = (fit_confidence([e for q, e in each.items() if q.project not in out]) for each in doubts.values())
        fitted = weights.Weights(ranking, *sure)
        answers |= {question: ask(question, weights=fitted)[1] for question in questions if question.project in out}
        if not out:
            weights.PATH.write_bytes(msgspec.json.format(msgspec.json.encode(fitted), indent=1) + b"\n")
    return answers


def _lines(search: Search, question: Question) -> Iterator[Example]:
    for text in (text for run in search.passes for text in run.reading.texts):
        holds = question.is_answered_by(text.entry.node.text)
        for line in text.lines:
            yield Example(text.signals | line.signals, holds and question.is_answered_by(line.sentence.text))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("home", type=Path)
    parser.add_argument("questions", type=Path)
    parser.add_argument("--fit", action="store_true")
    parser.add_argument("--strategy", default=STRATEGY)
    parser.add_argument("--fusion", default=FUSION)
    parser.add_argument("--floor", type=float)
    parser.add_argument("--rerank", action="store_true")
    options = parser.parse_args()
    store = features.open_store(options.home)
    questions = [*msgspec.json.Decoder(Question).decode_lines(options.questions.read_bytes()), *chats(store)]
    store.embedder = store.embedder and Remembering(store.embedder)
    request = Request("", Filter(), HITS, options.strategy, options.fusion, weights.fitted(), options.floor)
    ask = Asker(store, replace(request, reranker=reranker.rerank if options.rerank else None))
    answers = fit(ask, questions) if options.fit else {question: ask(question)[1] for question in questions}
    projects = sorted({question.project for question in questions})
    for number, text in enumerate((DATA / "unrelated.txt").read_text(encoding="utf-8").splitlines()):
        question = Question(projects[number % len(projects)], text, (), "unrelated")
        answers[question] = ask(question)[1]
    report(ask, answers)


if __name__ == "__main__":
    main()
