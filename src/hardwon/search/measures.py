"""Question sets in BEIR's layout, and the usual measures of a ranking."""

import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import msgspec
from msgspec import Struct, field

from hardwon.errors import HardwonError

JUDGEMENTS = ("qrels.tsv", "qrels/test.tsv", "qrels/dev.tsv")
Gains = Mapping[str, int]
"""The documents that answer a question, and how well."""


class Text(Struct, frozen=True):
    id: str | int = field(name="_id")
    text: str
    title: str | None = None


class QuestionSet(Struct, frozen=True):
    documents: dict[str, Text]
    questions: Sequence[tuple[str, Gains]]
    """Only those that have an answer."""


def read_question_set(folder: Path) -> QuestionSet:
    documents = {str(text.id): text for text in _texts(folder / "corpus.jsonl")}
    asked = list(_texts(folder / "queries.jsonl"))
    path = next((folder / name for name in JUDGEMENTS if (folder / name).is_file()), folder / JUDGEMENTS[0])
    gains = _gains(path)
    questions = [(text.text, gains[str(text.id)]) for text in asked if str(text.id) in gains and text.text.strip()]
    if not any(document in documents for _, answers in questions for document in answers):
        raise HardwonError(f"No line of {path} joins a question of queries.jsonl to a document of corpus.jsonl.")
    return QuestionSet(documents, questions)


def ndcg(ranking: Sequence[str], gains: Gains, k: int = 10) -> float:
    def discounted(values: Sequence[int]) -> float:
        return sum(value / math.log2(rank + 1) for rank, value in enumerate(values[:k], 1))

    return discounted([gains.get(id_, 0) for id_ in ranking]) / discounted(sorted(gains.values(), reverse=True))


def reciprocal_rank(ranking: Sequence[str], gains: Gains) -> float:
    return next((1 / rank for rank, id_ in enumerate(ranking, 1) if id_ in gains), 0.0)


def precision(ranking: Sequence[str], gains: Gains, k: int) -> float:
    return sum(id_ in gains for id_ in ranking[:k]) / k


def _texts(path: Path) -> Iterator[Text]:
    for number, line in _lines(path):
        try:
            yield msgspec.json.decode(line, type=Text)
        except (msgspec.DecodeError, RecursionError) as error:
            raise HardwonError(f'{path} line {number}: expected {{"_id": …, "text": …}}: {error}') from None


def _gains(path: Path) -> dict[str, dict[str, int]]:
    gains: dict[str, dict[str, int]] = {}
    for number, line in _lines(path):
        try:
            question, document, gain = line.rstrip("\r\n").split("\t")
            if int(gain) > 0:
                gains.setdefault(question, {})[document] = int(gain)
        except ValueError:
            if number > 1:  # the first line may be a header
                raise HardwonError(
                    f"{path} line {number}: expected query-id, corpus-id and score between tabs"
                ) from None
    return gains


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    if not path.is_file():
        raise HardwonError(f"{path} is missing. A question set has corpus.jsonl, queries.jsonl and qrels.tsv.")
    with path.open(encoding="utf-8-sig", errors="replace", newline="\n") as file:
        yield from ((number, line) for number, line in enumerate(file, 1) if line.strip())
