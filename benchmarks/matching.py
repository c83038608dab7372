"""Fit the confidence of `mem match`, and measure both matchers on data that they were not fitted on.

    python benchmarks/matching.py DATA [--write] [--mistakes]

DATA holds `playbooks/NAME/{catalog/, intents.jsonl}` and `skills/{corpus.jsonl, queries.jsonl, qrels.tsv}`; either may
be missing. The catalogs in `benchmarks/data/playbooks/` are always used as well.

Each row uses weights fitted on the other catalogs. "wrong" is a share of all intents. The others are shares of those
with an answer: named rightly, in the top three, flatly denied, given another playbook when its own is taken out
("absent"), and named rightly when half of the catalog's other intents were asked and run before.
"""

import argparse
import json
import os
import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

import numpy as np

from hardwon.catalog.match import confidence
from hardwon.catalog.match.index import Index
from hardwon.catalog.match.mapper import TaskMapper
from hardwon.catalog.match.signals import AGAINST, FOR, Candidate, Judge
from hardwon.catalog.match.skills import SIGNALS as SKILL_SIGNALS
from hardwon.catalog.match.skills import SkillMatcher, comparable
from hardwon.catalog.playbook_types import MappingResult, PlaybookMetadata
from hardwon.catalog.read.skill_files import parse_skill
from hardwon.models.minilm import MiniLM

OWN_CATALOGS = Path(__file__).parent / "data" / "playbooks"
SIGNALS = [*FOR, *AGAINST]
DIRECTIONS = dict.fromkeys(FOR, 1) | dict.fromkeys(AGAINST, -1) | {confidence.NO_PLAYBOOK: 0}
SHRINKAGE, PRIOR = 0.6, 1.0
"""Weights are drawn towards `PRIOR` in their own direction, so that a signal which few catalogs show still counts."""
ABSENT_WEIGHT = 0.25
"""Of an intent asked again with its playbook taken out. Such intents are free, and teach what a missing one is like."""


class Remembering:
    """Embeds each text once, however many catalogs and fits ask for it."""

    def __init__(self) -> None:
        self._model, self._vectors = MiniLM(), {}
        self.name = self._model.name

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        new = [text for text in dict.fromkeys(texts) if text not in self._vectors]
        self._vectors.update(zip(new, self._model.embed(new), strict=True))
        return np.array([self._vectors[text] for text in texts])


EMBEDDER = Remembering()


@dataclass
class Catalog:
    name: str
    playbooks: Sequence[PlaybookMetadata]
    intents: dict[str, frozenset[str]]
    """Each with the paths of its right answers."""

    def without_answers(self) -> Iterator["Catalog"]:
        for answer in dict.fromkeys(filter(None, self.intents.values())):
            rest = [playbook for playbook in self.playbooks if playbook.path not in answer]
            yield Catalog(
                self.name, rest, {text: frozenset() for text, right in self.intents.items() if right == answer}
            )


@dataclass
class Example:
    signals: np.ndarray
    right: np.ndarray
    weight: float


def read_jsonl(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines() if line.strip()]


def read_catalog(name: str, folder: Path, intents: dict[str, list[str]]) -> Catalog:
    answers = {text: frozenset(os.path.abspath(folder / key) for key in keys) for text, keys in intents.items()}
    return Catalog(name, TaskMapper.from_folder(folder).playbooks, answers)


def catalogs(data: Path, scratch: Path) -> Iterator[Catalog]:
    for labels in sorted(data.glob("playbooks/*/intents.jsonl")):
        intents = {row["intent"]: row["expect"] for row in read_jsonl(labels)}
        yield read_catalog(labels.parent.name, labels.parent / "catalog", intents)
    for packed in sorted(OWN_CATALOGS.glob("*.txt")):
        parts = re.split(r"(?m)^==> (.*) <==\n", packed.read_text(encoding="utf-8"))
        for key, text in zip(parts[1::2], parts[2::2], strict=True):
            file = scratch / packed.stem / key
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text, encoding="utf-8")
        rows = re.findall(r"(?m)^(.*) \|(.*)$", packed.with_suffix(".intents").read_text(encoding="utf-8"))
        yield read_catalog(packed.stem, scratch / packed.stem, {text: keys.split() for text, keys in rows})


def examples(catalog: Catalog, weight: float = 1.0) -> Iterator[Example]:
    """A row for each candidate, and a last one for "none of them"."""
    index = Index(catalog.playbooks)
    judge = Judge(index, EMBEDDER)
    for text, answers in catalog.intents.items():
        candidates: list[Candidate] = judge.candidates(index.read(text))
        rows = [[*(candidate.signals[name] for name in SIGNALS), 0] for candidate in candidates]
        right = [catalog.playbooks[candidate.place].path in answers for candidate in candidates]
        yield Example(np.array([*rows, [0] * len(SIGNALS) + [1]]), np.array([*right, not any(right)]), weight)


def fit(found: Sequence[Example], directions: Mapping[str, int]) -> dict[str, float]:
    """A conditional logit, in which no signal may count in another direction than its own (0: either)."""
    signals = np.concatenate([example.signals for example in found])
    right = np.concatenate([example.right for example in found])
    owner = np.repeat(np.arange(len(found)), [len(example.right) for example in found])
    importance = np.array([example.weight for example in found])[owner]
    direction = np.array(list(directions.values()))
    weights, penalty = np.zeros(len(direction)), SHRINKAGE * abs(direction) + 1e-3
    starts = np.flatnonzero(np.diff(owner, prepend=-1))

    def shares(values: np.ndarray) -> np.ndarray:
        return values / np.bincount(owner, values)[owner]

    for _ in range(40):  # Newton's method, damped, over the weights that are not held at 0
        chance = shares(np.exp(signals @ weights))
        # Of several right answers, each should rank high, and at least one of them first.
        wanted = (shares(right) + shares(chance * right)) / 2
        gradient = (importance * (chance - wanted)) @ signals + penalty * (weights - PRIOR * direction)
        centred = signals - np.add.reduceat(chance[:, None] * signals, starts)[owner]
        curvature = (centred.T * (importance * chance)) @ centred + np.diag(penalty)
        free = (weights != 0) | (gradient * direction <= 0)
        weights[free] -= np.linalg.solve(curvature[np.ix_(free, free)], gradient[free]) / 3
        weights[weights * direction < 0] = 0
    return dict(zip(directions, weights.round(2).tolist(), strict=True))


def ship(matcher: str, weights: Mapping[str, float]) -> None:
    file = Path(confidence.__file__).with_name("weights.json")
    shipped = json.loads(file.read_text(encoding="utf-8")) | {matcher: weights}
    file.write_text(json.dumps(shipped, indent=2) + "\n", encoding="utf-8")


def answers(catalog: Catalog, weights: dict[str, float]) -> list[tuple[str, frozenset[str], MappingResult]]:
    mapper = TaskMapper(catalog.playbooks, embedder=EMBEDDER, weights=weights)
    return [(text, right, mapper.match(text)) for text, right in catalog.intents.items()]


def after_use(catalog: Catalog, weights: dict[str, float]) -> Iterator[bool]:
    """Whether each intent is named rightly, when every other one was asked before and its playbook run."""
    asked = [(text, right) for text, right in catalog.intents.items() if right]
    for half in (0, 1):
        served = [(text, min(right)) for text, right in asked[half::2]]
        mapper = TaskMapper(catalog.playbooks, embedder=EMBEDDER, weights=weights, served=served)
        yield from (mapper.match(text).path in right for text, right in asked[1 - half :: 2])


def top_three(result: MappingResult) -> list[str]:
    return [*filter(None, [result.path]), *(other.path for other in result.alternatives)][:3]


def report_playbooks(all_catalogs: Sequence[Catalog], *, write: bool, mistakes: bool) -> None:
    found = {
        catalog.name: [
            *examples(catalog),
            *(example for smaller in catalog.without_answers() for example in examples(smaller, ABSENT_WEIGHT)),
        ]
        for catalog in all_catalogs
    }
    print("left out      playbooks intents  wrong  right  top 3 denied absent  after use")
    outcomes = []
    for catalog in all_catalogs:
        weights = fit([example for name, own in found.items() if name != catalog.name for example in own], DIRECTIONS)
        results = answers(catalog, weights)
        outcomes += results
        absent = [result for smaller in catalog.without_answers() for _, _, result in answers(smaller, weights)]
        figures = [
            mean(bool(result.path) and result.path not in right for _, right, result in results),
            mean(result.path in right for _, right, result in results if right),
            mean(not right.isdisjoint(top_three(result)) for _, right, result in results if right),
            mean(result.verdict == "nothing" for _, right, result in results if right),
            mean(bool(result.path) for result in absent),
            mean(after_use(catalog, weights)),
        ]
        print(f"{catalog.name:14}{len(catalog.playbooks):9}{len(results):8}", *(f"{figure:6.1%}" for figure in figures))
        for text, right, result in results if mistakes else ():
            if result.path not in (right or {None}):
                kind = "WRONG" if result.path else "silent" if right & set(top_three(result)) else "LOST"
                print(f"    {kind:6} {result.confidence:.2f} {text} -> {Path(*Path(top_three(result)[0]).parts[-3:])}")
    report_calibration([(result, right) for _, right, result in outcomes])
    if write:
        ship("playbooks", fit([example for own in found.values() for example in own], DIRECTIONS))


def report_calibration(outcomes: Sequence[tuple[MappingResult, frozenset[str]]]) -> None:
    print("\nconfidence   intents  best candidate is right")
    bands: dict[str, list[bool]] = {"exact": []}
    for result, right in sorted(outcomes, key=lambda outcome: -outcome[0].confidence):
        floor = next(floor for floor in (0.95, 0.85, 0.65, 0.3, 0) if result.confidence >= floor)
        band = "exact" if result.method == "exact" else f"from {floor}"
        bands.setdefault(band, []).append(top_three(result)[0] in right)
    for band, hits in bands.items():
        print(f"{band:12}{len(hits):8}  {mean(hits):.1%}")


def report_skills(folder: Path, *, write: bool) -> None:
    """Fit on every other task, in the order of their ids, and measure on the rest; then the other way round."""
    skills = [
        parse_skill(f"---\ndescription: {json.dumps(row['text'])}\n---\n", f"{row['_id']}/SKILL.md", row["_id"])
        for row in read_jsonl(folder / "corpus.jsonl")
    ]
    needed: dict[str, set[str]] = {}
    for line in (folder / "qrels.tsv").read_text(encoding="utf-8").splitlines()[1:]:
        needed.setdefault(line.split("\t")[0], set()).add(line.split("\t")[1])
    rows = sorted(read_jsonl(folder / "queries.jsonl"), key=lambda row: row["_id"])
    tasks = [(row["text"], needed[row["_id"]]) for row in rows]
    plain, directions = SkillMatcher(skills, EMBEDDER), dict.fromkeys(SKILL_SIGNALS, 1)
    found = [
        Example(comparable(plain.signals(text)), np.array([skill.name in need for skill in skills]), 1)
        for text, need in tasks
    ]
    if write:
        ship("skills", fit(found, directions))
    print("\nleft out  graph                      first  top 5  strict: answers, right")
    for half, start in (("even", 0), ("odd", 1)):
        own, weights = tasks[start::2], fit(found[1 - start :: 2], directions)
        # The skills that the other half's tasks need stand in for those that earlier transcripts used.
        graphs = {"none": None, "references": [], "references and use": [need for _, need in tasks[1 - start :: 2]]}
        for label, uses in graphs.items():
            matcher = SkillMatcher(skills, EMBEDDER, graph=uses is not None, used_together=uses or (), weights=weights)
            got = [([hit.name for hit in matcher.match(text).skills], need) for text, need in own]
            clear = [(matcher.match(text, k=1, strict=True).skills, need) for text, need in own]
            figures = [
                mean(bool(need & set(names[:1])) for names, need in got),
                mean(len(need & set(names[:5])) / len(need) for names, need in got),
                mean(bool(hits) for hits, _ in clear),
                mean([hits[0].name in need for hits, need in clear if hits] or [0]),
            ]
            print(f"{half:10}{label:25}", *(f"{figure:6.1%}" for figure in figures))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--write", action="store_true", help="fit on all the data and replace the shipped weights")
    parser.add_argument("--mistakes", action="store_true", help="list the intents that were missed or mismatched")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        report_playbooks(list(catalogs(options.data, Path(scratch))), write=options.write, mistakes=options.mistakes)
    if (options.data / "skills").is_dir():
        report_skills(options.data / "skills", write=options.write)


if __name__ == "__main__":
    main()
