"""Fit the default gate and measure it on each project with that project left out.

    python benchmarks/gate.py DATA [--write]

DATA holds `transcripts/<project>/**/*.jsonl`, `labels/facts.jsonl` (rows with `file` and `quotes`) and
`labels/noise.jsonl` (rows with `file` and `quote`). `--write` makes a fit on all projects the shipped weights.
"""

import argparse
import json
import re
import sys
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from hardwon.agents.transcripts.reader import NotATranscript, open_transcript
from hardwon.archive.chunker import Chunker
from hardwon.gate.extractive import ExtractiveGate
from hardwon.gate.weights import SHIPPED, Weights, load_weights, save_weights
from hardwon.text.plain import one_line
from hardwon.training.fit import Example, Span, fit_weights, with_update_rate
from hardwon.types.gating import BUILT_IN, Chunk

UPDATE_RATE = 0.25
"""The share of chunks that the bar is set to let through, on the projects that it is fitted on."""


class Project(NamedTuple):
    name: str
    chunks: list[Chunk]
    facts: list[list[str]]
    """For each fact, the quotes of which any one states it."""
    noise: list[str]


def read_chunks(folder: Path) -> list[Chunk]:
    """The chunks of all transcripts in a folder. A fork's copies count once."""
    chunks: dict[str, Chunk] = {}
    for path in sorted(folder.rglob("*.jsonl")):
        try:
            reader = open_transcript(path)
        except NotATranscript as error:
            print(f"Skipped {path.name}: {error}", file=sys.stderr)
            continue
        chunker = Chunker(reader.transcript.subagent)
        for chunk in [chunk for turn in reader.turns() for chunk in chunker.feed(turn)] + chunker.flush():
            chunks.setdefault(chunk.id, chunk)
    return list(chunks.values())


def read_projects(data: Path) -> list[Project]:
    def labels(name: str, project: str) -> list[dict]:
        lines = (data / "labels" / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
        return [row for row in map(json.loads, lines) if row["file"].split("/")[0] == project]

    return [
        Project(
            folder.name,
            read_chunks(folder),
            [row["quotes"] for row in labels("facts", folder.name)],
            [row["quote"] for row in labels("noise", folder.name)],
        )
        for folder in sorted((data / "transcripts").iterdir())
        if folder.is_dir()
    ]


def examples(project: Project) -> list[Example]:
    """Each chunk with its labelled spans. A message that is repeated word for word counts once."""

    def spans(chunk: Chunk, quotes: Iterable[str]) -> tuple[Span, ...]:
        text = one_line(chunk.text)
        patterns = (r"\s+".join(map(re.escape, quote.split())) for quote in quotes if one_line(quote) in text)
        return tuple(found.span() for pattern in patterns for found in re.finditer(pattern, chunk.turn.text))

    quotes = [quote for fact in project.facts for quote in fact]
    distinct = {chunk.text: chunk for chunk in project.chunks}.values()
    return [Example(chunk, spans(chunk, quotes), spans(chunk, project.noise)) for chunk in distinct]


def fit(projects: Sequence[Project], rate: float) -> Weights:
    weights = fit_weights(example for project in projects for example in examples(project))
    return with_update_rate(weights, [chunk for project in projects for chunk in project.chunks], rate)


def measure(project: Project, weights: Weights) -> Counter[str]:
    gate, started = ExtractiveGate(weights), time.process_time()
    decisions = [gate.decide(chunk, BUILT_IN, {}) for chunk in project.chunks]
    spent = time.process_time() - started
    evidence = [
        f"{quote.context}\n{chunk.turn.text[quote.start : quote.end]}".lstrip()
        for chunk, decision in zip(project.chunks, decisions, strict=True)
        for quote in decision.quotes
    ]
    kept = one_line(" ".join(evidence))
    return Counter(
        chunks=len(decisions),
        accepted=sum(bool(decision.quotes) for decision in decisions),
        prose=sum(len(chunk.text) for chunk in project.chunks),
        prose_kept=sum(len(text) + 1 for text in evidence),
        facts=len(project.facts),
        facts_kept=sum(any(one_line(quote) in kept for quote in fact) for fact in project.facts),
        noise=len(project.noise),
        noise_kept=sum(one_line(quote) in kept for quote in project.noise),
        milliseconds=round(spent * 1000),
    )


def row(name: str, counts: Counter[str]) -> str:
    return (
        f"| {name} | {counts['chunks']} | {counts['accepted'] / counts['chunks']:.3f} "
        f"| {counts['prose_kept'] / counts['prose']:.1%} | {counts['facts_kept']} of {counts['facts']} "
        f"| {counts['noise_kept']} of {counts['noise']} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--rate", type=float, default=UPDATE_RATE, help="the update rate to set the bar for")
    parser.add_argument("--write", action="store_true", help="replace the package's weights")
    arguments = parser.parse_args()
    projects = read_projects(arguments.data)
    if arguments.write:
        save_weights(fit(projects, arguments.rate), SHIPPED)

    print("| Project | Chunks | Update rate | Prose kept | Facts kept | Chatter kept |\n|---|---|---|---|---|---|")
    if len(projects) > 1:
        left_out = {p.name: measure(p, fit([o for o in projects if o is not p], arguments.rate)) for p in projects}
        for name, counts in left_out.items():
            print(row(f"{name}, left out", counts))
        print(row("all, each left out", sum(left_out.values(), Counter())))
    shipped = sum((measure(project, load_weights()) for project in projects), Counter())
    print(row("all, shipped weights", shipped))
    print(f"\n{shipped['prose'] / 1e6:.2f} million characters gated in {shipped['milliseconds']} ms of CPU")


if __name__ == "__main__":
    main()
