"""Fit and measure which statements a prompt gets.

    python benchmarks/prompts.py HISTORY [--only a,b] [--write]

HISTORY holds a folder for each project, with a `labels.json` whose `tasks` and `questions` each have a `text` and the
`quotes` that it needs. $MEM_HOME has learnt each project under its folder's name. Other projects' tasks should get
nothing. Every figure is from weights and a floor that were fitted without that project.
"""

import argparse
import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from hardwon.features import open_store
from hardwon.hook.prompts import LATER, candidates
from hardwon.hook.relevance import SHIPPED, Candidate, Model, Models, chosen
from hardwon.hook.statements import line
from hardwon.store.store import Store

SIGNALS = {
    "meaning": ("meaning", "meaning around", "words", "words around", "gate"),
    "words": ("words", "words around", "gate"),
}
SILENCE = {"meaning": 0.94, "words": 0.92}
"""On other projects' tasks. It sets the floor."""
COUNTS = {"task": 1.0, "question": 0.3, "foreign": 0.5}
WORD = re.compile(r"[^\W_\u3040-\u9fff]+|[\u3040-\u9fff]")


class Prompt(NamedTuple):
    project: str
    kind: str
    found: list[Candidate]
    needed: set[str]


def says(text: str, quotes: Sequence[str]) -> bool:
    held = set(WORD.findall(text.lower()))
    wanted = (set(WORD.findall(quote.lower())) for quote in quotes)
    return any(len(words) >= 3 and len(words & held) >= 0.8 * len(words) for words in wanted)


def prompts(store: Store, labels: dict[str, dict], *, embed: bool) -> Iterator[Prompt]:
    names = list(labels)
    for number, name in enumerate(names):
        key = store.records.projects().find(name)
        foreign = [task for back in (1, 2, 3) for task in labels[names[(number - back) % len(names)]]["tasks"]]
        for kind, rows in (
            ("task", labels[name]["tasks"]),
            ("question", labels[name]["questions"]),
            ("foreign", foreign),
        ):
            for row in rows:
                found = candidates(store.indexes, key, row["text"], store.embedder if embed else None)
                needed = {each.node.id for each in found if kind != "foreign" and says(line(each.node), row["quotes"])}
                yield Prompt(name, kind, found, needed)


def fit(asked: Sequence[Prompt], name: str) -> Model:
    """Logistic regression by Newton's method."""
    pairs = [(prompt, each) for prompt in asked for each in prompt.found]
    rows = np.array([[*(each.signals[signal] for signal in SIGNALS[name]), 1] for _, each in pairs])
    targets = np.array([each.node.id in prompt.needed for prompt, each in pairs])
    counts, weights = np.array([COUNTS[prompt.kind] for prompt, _ in pairs]), np.zeros(rows.shape[1])
    pull = np.diag(10 * rows.var(axis=0))
    for _ in range(12):
        chances = 1 / (1 + np.exp(-rows @ weights))
        slope = rows.T @ (counts * (chances - targets)) + pull @ weights
        weights -= np.linalg.solve((rows.T * counts * chances * (1 - chances)) @ rows + pull, slope)
    *fitted, bias = weights.round(2).tolist()
    model = Model(dict(zip(SIGNALS[name], fitted, strict=True)), bias, 0.0)
    best = [max(map(model.margin, prompt.found), default=-99) for prompt in asked if prompt.kind == "foreign"]
    return msgspec.structs.replace(model, floor=round(float(np.quantile(best, SILENCE[name])), 2))


def report(asked: Sequence[Prompt], name: str) -> None:
    models = {left: fit([p for p in asked if p.project != left], name) for left in {p.project for p in asked}}
    for stricter in (0.0, LATER):
        told = [(p, {each.node.id for each, _ in chosen(p.found, models[p.project], stricter)}) for p in asked]
        right = np.mean([bool(ids & prompt.needed) for prompt, ids in told if prompt.kind == "task"])
        silent = np.mean([not ids for prompt, ids in told if prompt.kind == "foreign"])
        print(f"{name:8} floor +{stricter}: {right:.0%} of tasks get their statement, {silent:.0%} of others nothing")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("history", type=Path)
    parser.add_argument("--only", default="", help="these projects, with commas between")
    parser.add_argument("--write", action="store_true", help="replace the weights in the package")
    options = parser.parse_args()
    labels = {path.parent.name: json.loads(path.read_bytes()) for path in sorted(options.history.glob("*/labels.json"))}
    labels = {
        name: rows for name, rows in labels.items() if rows["tasks"] and name in (options.only or name).split(",")
    }
    store, fitted = open_store(), {}
    for name in SIGNALS:
        asked = list(prompts(store, labels, embed=name == "meaning"))
        report(asked, name)
        fitted[name] = fit(asked, name)
    weights = msgspec.json.format(msgspec.json.encode(Models(**fitted))) + b"\n"
    if options.write:
        SHIPPED.write_bytes(weights)
    print(weights.decode())


if __name__ == "__main__":
    main()
