"""Fit the weights that judge a proposed fix, and measure each project with weights that have not seen it.

    python benchmarks/fixes.py HISTORY [--aside A,B] [--write]

HISTORY holds a folder for each project, with `transcripts/` and a `labels.json` whose `failures` are rows of
{file, line, verdict: fixed|unfixed|noise, fix_any, reusable, family}. Projects set aside are not read.
"""

import argparse
import json
import re
import statistics
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from replay import Talks, mined, read_talks

from hardwon.failures.fit import fits
from hardwon.failures.mining import chances
from hardwon.failures.mining.chances import Signals, Weights
from hardwon.failures.mining.miner import CaseMiner
from hardwon.failures.mining.retries import Retry
from hardwon.failures.mining.runs import Run
from hardwon.failures.mining.steps import FEW_STEPS
from hardwon.failures.track_record import known_failures
from hardwon.failures.types import Step

Label = dict[str, Any]
PENALTY = 1.0
# The way in which each signal may count. One that the data turns round is left out, since so few labels can mislead.
SIGNS = {
    "real": (
        "other work, akin|other work, alike|other work, next|drops what is blamed|adds what is advised|acts"
        "|names the file|misuse|only edits",
        "other work|other work, other purpose|culprit guessed|edits, code not at fault|edits elsewhere|loose steps"
        "|corrects without misuse|stops in that job|unrelated|changes|no sure change|distance|new request"
        "|outside|recording|unchecked",
    ),
    "reusable": ("corrects|misuse|recording", "about code|inline script|conflict|only edits"),
}


class Project(NamedTuple):
    talks: Talks
    labels: list[Label]


class Proposal(NamedTuple):
    signals: Signals
    real: bool
    reusable: bool


class _Recorder(CaseMiner):
    """Accepts nothing, so that the rules propose all that they can."""

    def __init__(self) -> None:
        super().__init__()
        self.proposed: list[tuple[Retry, Signals]] = []

    def weigh(self, retry: Retry, signals: Signals) -> float:
        self.proposed.append((retry, signals))
        return 0.0


def cures(steps: Iterable[Step], label: Label, labels: Sequence[Label]) -> bool:
    """Do the steps hold every word of a labelled fix of this failure, or of another of its family?"""
    family = [other for other in labels if other is label or (label["family"] and other["family"] == label["family"])]
    held = _words("\n".join(step.text for step in steps))
    return any(wanted and wanted <= held for other in family for wanted in map(_words, other["fix_any"]))


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text.lower()))


def proposals(project: Project) -> list[Proposal]:
    """Many steps hold a label's words by mere accumulation. So a right proposal is short, and a failure's first."""
    labelled, found, cured = {(row["file"], row["line"]): row for row in project.labels}, [], set()
    for file in sorted({row["file"] for row in project.labels} & project.talks.keys()):
        miner = _Recorder()
        for turn in project.talks[file]:
            miner.feed(turn)
        for retry, signals in miner.proposed:
            if label := labelled.get((file, retry.failed.turn.line)):
                steps = retry.fix.steps
                real = len(steps) <= FEW_STEPS and any(cures([step], label, project.labels) for step in steps)
                if not (real and (retry.failed.turn.id, retry.checked) in cured):
                    found.append(Proposal(signals, real, bool(label["reusable"])))
                cured.update([(retry.failed.turn.id, retry.checked)] if real else [])
    return found


def fit(found: Sequence[Proposal]) -> Weights:
    real = [one for one in found if one.real]
    return {
        "real": _regression([one.signals for one in found], [one.real for one in found], *SIGNS["real"]),
        "reusable": _regression([one.signals for one in real], [one.reusable for one in real], *SIGNS["reusable"]),
    }


def _regression(rows: Sequence[Signals], truth: Sequence[bool], raising: str, lowering: str) -> dict[str, float]:
    signs = dict.fromkeys(raising.split("|"), 1) | dict.fromkeys(lowering.split("|"), -1)
    while True:
        weights = _logistic(rows, truth, ["always", *signs])
        worst = min(signs, key=lambda name: signs[name] * weights[name])
        if signs[worst] * weights[worst] >= 0:
            return weights
        del signs[worst]


def _logistic(rows: Sequence[Signals], truth: Sequence[bool], names: Sequence[str]) -> dict[str, float]:
    """By Newton's method."""
    x, y = np.array([[row[name] for name in names] for row in rows], float), np.array(truth, float)
    penalty, weights = np.diag([PENALTY * (name != "always") + 1e-3 for name in names]), np.zeros(len(names))
    for _ in range(15):
        p = 1 / (1 + np.exp(-x @ weights))
        weights -= np.linalg.solve((x.T * (p * (1 - p))) @ x + penalty, x.T @ (p - y) + penalty @ weights)
    return {name: round(float(weight), 2) for name, weight in zip(names, weights, strict=True)}


def served(project: Project, weights: Weights) -> list[tuple[Label, tuple[Step, ...], bool]]:
    """For each labelled failure: the steps that tier 1 gives once all is learnt, and whether they are right."""
    known = {failure.signature: failure for failure in known_failures("", mined(project.talks, weights))}
    answers = []
    for label in project.labels:
        turns = (turn for turn in project.talks.get(label["file"], ()) if turn.line == label["line"])
        runs = (Run(turn, turn.call) for turn in turns if turn.call)
        fixes = [
            fix
            for run in runs
            for fix in (known[run.signature].cases if run.signature in known else ())
            if not fix.doubt and fits(fix.needs, run.command, run.turn.text)
        ]
        steps = fixes[0].steps if fixes else ()
        answers.append((label, steps, cures(steps, label, project.labels)))
    return answers


def report(answers: Iterable[tuple[Label, tuple[Step, ...], bool]]) -> str:
    tallies: dict[str, list[bool]] = defaultdict(list)
    sizes = []
    for label, steps, right in answers:
        if label["verdict"] == "noise":
            tallies["silent on what was no failure"].append(not steps)
            continue
        if label["verdict"] == "fixed":
            tallies["reusable fixes found" if label["reusable"] else "one-off fixes found"].append(right)
        if steps:
            tallies["served fixes right"].append(right)
            sizes.append(len("\n".join(step.text for step in steps)))
    lines = [
        f"{name}: {sum(all_)} of {len(all_)} ({sum(all_) / len(all_):.0%})" for name, all_ in sorted(tallies.items())
    ]
    return "\n".join([*lines, f"median characters of steps: {statistics.median(sizes or [0])}"])


def left_out(found: Mapping[str, list[Proposal]], name: str) -> Weights:
    return fit([one for other, theirs in found.items() if other != name for one in theirs])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("history", type=Path)
    parser.add_argument("--aside", default="", help="projects to leave alone, with commas between them")
    parser.add_argument("--write", action="store_true", help="store the weights fitted on all the others")
    options = parser.parse_args()
    projects = {
        path.parent.name: Project(read_talks(path.parent / "transcripts"), json.loads(path.read_bytes())["failures"])
        for path in sorted(options.history.glob("*/labels.json"))
        if path.parent.name not in options.aside.split(",")
    }
    if len(projects) < 2:
        parser.error(f"{options.history} needs at least two projects with a labels.json")
    found = {name: proposals(project) for name, project in projects.items()}
    print(report(answer for name, project in projects.items() for answer in served(project, left_out(found, name))))
    if options.write:
        text = json.dumps(left_out(found, ""), indent=1)
        Path(chances.__file__).with_name("weights.json").write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
