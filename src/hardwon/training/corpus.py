"""Labelled chunks as training turns: one row a step, with the previous memory frozen in its prompt."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path

import msgspec
from msgspec import Struct

from hardwon.gate.llm.prompts import step_prompt
from hardwon.gate.llm.replies import Reply, render_reply, with_quotes, within
from hardwon.gate.llm.windows import Span, Window, pack, piece_of
from hardwon.home import write_atomically
from hardwon.ids import stable_id
from hardwon.models.chat import Llm, Message
from hardwon.text.plain import count_tokens, one_line
from hardwon.training.labelled import Labelled
from hardwon.training.rewards import Truth
from hardwon.types.gating import StandingQuery

DATA_SOURCE = "hardwon/gate"
NOES_PER_YES = 1.5
"""Nearly every step of a real log is a no. A model trained on that share learns to say nothing else."""


class Row(Struct, frozen=True):
    """A line of TRL's conversational prompt-completion format. `truth` is for the rewards, if any apply."""

    prompt: list[Message]
    completion: list[Message]
    truth: str
    evidence: bool


def rows_of(labelled: Sequence[Labelled], queries: Sequence[StandingQuery], llm: Llm) -> list[Row]:
    """Every standing query reads each transcript's labelled chunks, and so does each particular question."""
    transcripts: dict[str, list[Labelled]] = defaultdict(list)
    for each in labelled:
        transcripts[each.transcript].append(each)
    rows: list[Row] = []
    for chunks in transcripts.values():
        windows = list(pack((piece_of(each.chunk) for each in chunks), llm.step_tokens))
        marks = [(mark, Span(each.chunk.id, mark.start, mark.end)) for each in chunks for mark in each.marks]
        for query in queries:
            spans = [span for mark, span in marks if mark.standing == query.id]
            rows += _trajectory(query.question, windows, spans, llm.memory_tokens, exits=False)
        for question in sorted({mark.question for mark, _ in marks} - {""}):
            spans = [span for mark, span in marks if mark.question == question]
            rows += _trajectory(question, windows, spans, llm.memory_tokens, exits=True)
    return rows


def balanced(rows: Sequence[Row]) -> list[Row]:
    """All the steps with evidence and a sample of the rest, in an order that depends on nothing but the rows."""
    shuffled = sorted(rows, key=lambda row: stable_id(row.prompt))
    yes = [row for row in shuffled if row.evidence]
    no = [row for row in shuffled if not row.evidence][: int(len(yes) * NOES_PER_YES)]
    return sorted(yes + no, key=lambda row: stable_id("order", row.prompt))


def write_rows(rows: Sequence[Row], folder: Path, name: str) -> list[Path]:
    """`NAME.jsonl` for TRL, and `NAME.parquet` for verl where pyarrow is installed."""
    jsonl, parquet = write_jsonl(rows, folder, name), folder / f"{name}.parquet"
    if find_spec("pyarrow") is None:
        parquet.unlink(missing_ok=True)  # An older export's split would leak into this one.
        return [jsonl]
    write_atomically(parquet, _parquet(rows, name))
    return [jsonl, parquet]


def write_jsonl(rows: Sequence[Row], folder: Path, name: str) -> Path:
    write_atomically(file := folder / f"{name}.jsonl", msgspec.json.Encoder().encode_lines(rows))
    return file


def _parquet(rows: Sequence[Row], name: str) -> bytes:
    import pyarrow  # pyright: ignore[reportMissingImports]
    import pyarrow.parquet  # pyright: ignore[reportMissingImports]

    records = [
        {
            "data_source": DATA_SOURCE,
            "prompt": row.prompt,
            "ability": "memory",
            "reward_model": {"style": "rule", "ground_truth": row.truth},
            "extra_info": {"split": name, "index": index},
        }
        for index, row in enumerate(rows)
    ]
    content = pyarrow.BufferOutputStream()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), content)
    return content.getvalue().to_pybytes()


def _trajectory(
    question: str, windows: Sequence[Window], spans: Sequence[Span], memory_tokens: int, *, exits: bool
) -> Iterator[Row]:
    """The steps of a faultless reader, whose memory is the latest quotes that fit."""
    found = [_evidence_in(window, spans) for window in windows]
    last = max((step for step, evidence in enumerate(found) if evidence), default=-1) if exits else len(windows)
    memory = ""
    for step, (window, evidence) in enumerate(zip(windows[: last + 1], found, strict=False)):
        prompt = step_prompt(question, window, memory, memory_tokens)
        quotes = _fitting(list(evidence.values()), memory_tokens)
        memory = with_quotes(memory, quotes, memory_tokens)
        target = render_reply(Reply(bool(quotes), quotes, memory, end=step == last))
        truth = Truth(tuple(window), tuple(evidence), tuple(memory.splitlines()), step == last, memory_tokens)
        completion: list[Message] = [{"role": "assistant", "content": target}]
        yield Row(prompt, completion, msgspec.json.encode(truth).decode(), bool(quotes))


def _evidence_in(window: Window, spans: Sequence[Span]) -> dict[Span, str]:
    """The spans that lie in the window, with their words. One that was cut counts where most of it is."""
    evidence = {}
    for piece in window:
        for span in sorted(span for span in spans if span.id == piece.id):
            start, end = max(span.start, piece.start), min(span.end, piece.start + len(piece.text))
            if (end - start) * 2 >= min(span.end - span.start, len(piece.text)):
                evidence[Span(span.id, start, end)] = one_line(piece.text[start - piece.start : end - piece.start])
    return evidence


def _fitting(quotes: list[str], tokens: int) -> tuple[str, ...]:
    """The first quotes, as many as the memory can hold, so that a target stays within the reply's limit."""
    while len(quotes) > 1 and count_tokens("\n- ".join(["", *quotes])) > tokens:
        quotes.pop()
    return tuple(within(quote, tokens) for quote in quotes)
