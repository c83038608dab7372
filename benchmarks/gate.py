"""Fit the gate's and the brief's weights, and measure each project with that project left out of the fit.

    python benchmarks/gate.py HISTORY FACTS [--write] [--without NAME,...] [--show]

HISTORY has a folder for each project, with `transcripts/`, `sentences.jsonl` and `labels.json`. FACTS holds
`transcripts/<project>/`, `labels/facts.jsonl` and `labels/noise.jsonl`. `--write` ships a fit on all projects.
"""

import argparse
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from gate_data import Project, Sentence, comes_from, read_projects

from hardwon.brief import fold, score
from hardwon.brief.commands import HABITS, habits_of
from hardwon.brief.evidence import Conversation, rank
from hardwon.brief.habits import command_point, working_commands
from hardwon.brief.render import brief_text
from hardwon.brief.synthesis import Synthesis, synthesise
from hardwon.gate import weights as shipped
from hardwon.gate.extractive import ExtractiveGate
from hardwon.gate.recording import evidence_drafts
from hardwon.gate.weights import Weights, save_weights
from hardwon.text.plain import one_line
from hardwon.training.fit import Sample, regress
from hardwon.types.events import Event
from hardwon.types.gating import BUILT_IN

COMMON = 0.8
"""A word gets a weight if this share of the projects uses it."""
PROSE = 0.202
"""The gate's bar is set where its sentences are this share of the prose. Quotes then grow by their context."""
COSTS = {"tiny": 0.5, "short": 0.35, "long": -0.25, "very long": -0.6, "guess": -0.8, "moment": -0.2, "asks": -0.3}
COSTS |= {"recounts": -1.1, "ideographs": 0.45}
"""Added to the gate's weights: a long sentence takes more of that share, and a kept guess or status misleads.

Other scripts get what the common words add to an English sentence worth keeping.
"""
UNREAD, ASKED_FOR = 0.5, 4.0
"""How much a sentence counts that was not labelled, or that answers a labelled question."""
KEPT = ("brief", "durable")


def vocabulary(projects: Sequence[Project]) -> Weights:
    used = Counter(word for project in projects for word in {w for s in project.sentences for w in s.reading.words})
    common = (word for word, count in used.items() if count >= COMMON * len(projects) and not word[-1].isdigit())
    return Weights(0.0, {}, dict.fromkeys(common, 0.0))


def fit_gate(projects: Sequence[Project]) -> Weights:
    def sample(project: Project, sentence: Sentence) -> Sample:
        sure = ASKED_FOR if sentence.asked_for else 1.0 if sentence.grade else UNREAD if project.labels else UNREAD / 10
        reading = sentence.reading
        return Sample(reading.features, reading.words, sentence.grade in KEPT or sentence.asked_for, sure)

    fitted = regress([sample(p, s) for p in projects for s in p.sentences], vocabulary(projects))
    features = fitted.features | {name: round(fitted.features.get(name, 0) + more, 2) for name, more in COSTS.items()}
    gate, graded = ExtractiveGate(Weights(100, features, fitted.words)), [p for p in projects if p.labels]
    margins = sorted((gate.margin(s.reading), s.size) for p in graded for s in p.sentences)
    room, bar = PROSE * sum(project.prose for project in graded), math.inf
    while room > 0:
        bar, size = margins.pop()
        room -= size
    return Weights(round(100 - bar, 2), features, fitted.words)


def fit_brief(projects: Sequence[Project], gate: Weights) -> Weights:
    """Among what the gate nearly or really keeps: the mean of two fits, for "worth keeping" and for "in a brief"."""
    rows = [
        (score.read_statement(s.reading.sentence.text, s.role), s.grade)
        for project in projects
        for s in project.sentences * bool(project.labels)
        if gate.margin(s.reading.features, s.reading.words) > -0.3
    ]
    prior = vocabulary(projects)
    keep, brief = (
        regress(
            [Sample(r.features, r.words, grade in wanted, 1.0 if grade else UNREAD) for r, grade in rows],
            prior,
            word_pull=200,
        )
        for wanted in (KEPT, KEPT[:1])
    )

    def mean(one: dict[str, float], other: dict[str, float]) -> dict[str, float]:
        means = {name: round((one.get(name, 0) + other.get(name, 0)) / 2, 2) for name in one | other}
        return {name: weight for name, weight in means.items() if weight}

    return Weights(
        round((keep.bias + brief.bias) / 2, 2), mean(keep.features, brief.features), mean(keep.words, brief.words)
    )


def gated(project: Project, gate: ExtractiveGate) -> Iterator[Conversation]:
    for transcript, events, chunks in project.conversations:
        quotes = ((chunk, gate.decide(chunk, BUILT_IN, {}).quotes) for chunk in chunks)
        drafts = [draft for chunk, found in quotes for draft in evidence_drafts(transcript, chunk, found, "", 0)]
        yield Conversation(
            [*events, *(Event(d.type, d.id, d.data, d.about, d.sources, d.time, 0, "", "") for d in drafts)]
        )


def briefed(conversations: Sequence[Conversation], weights: Weights) -> tuple[Synthesis, dict[str, str]]:
    """With the text of each statement."""
    statements = sorted((s for each in conversations for _, s in each.statements(weights)), key=rank, reverse=True)
    habits = [
        Event(HABITS.name, habit.id, habit, each.transcript.key, (), "", 0, "", "")
        for each in conversations
        if each.transcript
        for habit in habits_of("", each.transcript, each.turns)
    ]
    commands = [command_point(entry.node) for entry in working_commands("", habits, ())]
    return synthesise(statements[: fold.WEIGHED], BUILT_IN, commands), {s.id: s.text for s in statements}


def measure_gate(project: Project, conversations: Sequence[Conversation]) -> Counter[str]:
    evidence = [event.data for each in conversations for event in each.evidence]
    kept = "\n".join(f"{data.context}\n{data.text}".strip() for data in evidence)
    text = one_line(kept)
    counts = Counter({"prose": project.prose, "kept": len(kept), "accepted": len({data.chunk for data in evidence})})
    counts["chunks"] = sum(len(chunks) for *_, chunks in project.conversations)
    for name, groups in project.wanted.items():
        counts.update(
            {name: len(groups), f"{name} kept": sum(any(quote in text for quote in group) for group in groups)}
        )
    return counts


def measure_brief(project: Project, synthesis: Synthesis, texts: dict[str, str]) -> Counter[str]:
    labels, points = project.labels, synthesis.ranking.points
    lines = [point.text for point in points if point.kind != "command"]
    counts = Counter(map(project.grade, lines), lines=len(lines), commands=len(labels["commands"]))
    shortlist = [statement.text for statement in synthesis.ranking.shortlist]
    for name, said in (("covered", lines), ("shortlisted", shortlist)):
        counts[name] = sum(any(comes_from(line, row["quotes"]) for line in said) for row in labels["points"])
    counts["given"] = sum(any(way in point.text for way in ways for point in points) for ways in labels["commands"])
    hidden, old = [texts[id_] for id_ in synthesis.superseded], [[row["old"]] for row in labels["replaced"]]
    counts["replaced"] = len(old)
    counts["replaced, hidden"] = sum(any(comes_from(text, quotes) for text in hidden) for quotes in old)
    counts["replaced, told"] = sum(any(comes_from(line, quotes) for line in lines) for quotes in old)
    counts.update({"hidden": len(hidden), "hidden, still true": sum(project.grade(text) in KEPT for text in hidden)})
    return counts


def report(name: str, c: Counter[str]) -> None:
    shares = {
        "update rate": ("accepted", "chunks"),
        "prose": ("kept", "prose"),
        **{each: (f"{each} kept", each) for each in ("answers", "points", "facts", "noise")},
        "worth keeping": ("worthy", "lines"),
        "belong": ("brief", "lines"),
        "misleading": ("misleading", "lines"),
        "covered": ("covered", "points"),
        "shortlisted": ("shortlisted", "points"),
        "commands": ("given", "commands"),
        "replaced, hidden": ("replaced, hidden", "replaced"),
        "replaced, told": ("replaced, told", "replaced"),
        "hidden, still true": ("hidden, still true", "hidden"),
    }
    c = c + Counter(worthy=c["brief"] + c["durable"])
    found = (f"{label} {c[part] / c[of]:.3f} ({c[part]}/{c[of]})" for label, (part, of) in shares.items() if c[of])
    print(f"{name}: {'; '.join(found)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("history", type=Path)
    parser.add_argument("facts", type=Path)
    parser.add_argument("--without", default="", help="projects to leave unread")
    parser.add_argument("--write", action="store_true", help="replace the package's weights, and measure nothing")
    parser.add_argument("--show", action="store_true", help="print each brief")
    arguments = parser.parse_args()
    projects = read_projects(arguments.history, arguments.facts, arguments.without.split(","))
    if arguments.write:
        save_weights(gate := fit_gate(projects), shipped.SHIPPED)
        save_weights(fit_brief(projects, gate), score.SHIPPED)
        return
    totals = {"history": Counter(), "facts": Counter()}
    for project in projects:
        others = [other for other in projects if other is not project]
        conversations = list(gated(project, ExtractiveGate(gate := fit_gate(others))))
        counts = measure_gate(project, conversations)
        if project.labels:
            synthesis, texts = briefed(conversations, fit_brief(others, gate))
            counts += measure_brief(project, synthesis, texts)
            print(brief_text(synthesis.ranking.points) * arguments.show)
        report(project.name, counts)
        totals["history" if project.labels else "facts"] += counts
    for name, counts in totals.items():
        report(f"\nAll of {name}", counts)


if __name__ == "__main__":
    main()
