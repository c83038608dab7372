"""Replay each project's transcripts in time order: would an earlier fix have been served, and did it then work?

    python benchmarks/replay.py DATA

DATA/transcripts holds a folder for each project. If DATA/labels/fixes.jsonl exists, the fixes that are served after
ingesting everything are also compared with it. Its rows are {file, line, command, verdict, fix_any}.
"""

import argparse
import json
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import msgspec

from hardwon import features
from hardwon.agents.transcripts.reader import NotATranscript, open_transcript
from hardwon.catalog.context import context
from hardwon.failures.fold import TYPES
from hardwon.failures.mining.miner import CaseMiner
from hardwon.failures.track_record import essence, known_failures
from hardwon.ingest.run import ingest
from hardwon.text.plain import one_line
from hardwon.types.events import Event

REPLAY = ("failures", "met before", "fix served", "then fixed", "by that fix")
LABELS = ("real fixes", "served", "right")


def mined(folder: Path) -> list[Event[Any]]:
    """A project's findings in time order. Those that a forked transcript repeats count once."""
    events: dict[str, Event[Any]] = {}
    for path in sorted(folder.rglob("*.jsonl")):
        with suppress(NotATranscript):
            miner = CaseMiner()
            for found in (found for turn in open_transcript(path).turns() for found in miner.feed(turn)):
                data = msgspec.convert(found.data, TYPES[found.type])
                events.setdefault(
                    found.id, Event(found.type, found.id, data, str(path), found.sources, found.time, 0, "", "")
                )
    return sorted(events.values(), key=lambda event: (event.time, event.id))


def replay(events: Sequence[Event[Any]]) -> Counter[str]:
    """Ask at each conversation's first meeting with a failure, knowing only the other conversations' past."""
    counts, asked = Counter[str](), set()
    for event in events:
        if event.type != "failure" or (key := (event.about, event.data.symptom.signature)) in asked:
            continue
        asked.add(key)
        past = [earlier for earlier in events if earlier.time < event.time and earlier.about != event.about]
        known = next((failure for failure in known_failures(past) if failure.signature == key[1]), None)
        counts.update({"failures": 1, "met before": known is not None})
        if known and known.cases and not known.cases[0].doubt:
            served = known.cases[0].steps
            later = [e.data.steps for e in events if e.type == "case" and (e.about, e.data.symptom.signature) == key]
            same = any(essence(served) <= essence(steps) for steps in later[:1])
            counts.update({"fix served": 1, "then fixed": bool(later), "by that fix": same})
    return counts


def compared(transcripts: Path, project: Path, labels: Iterable[dict[str, Any]]) -> Counter[str]:
    counts = Counter[str]()
    with tempfile.TemporaryDirectory() as home, closing(features.open_store(home)) as store:
        ingest(store, [project], project=project.name, embed=False)
        for label in labels:
            turns = open_transcript(transcripts / label["file"]).turns()
            output = next((turn.text for turn in turns if turn.line == label["line"] and turn.call), "")
            answer = context(store, output, command=label["command"], project=project.name)
            steps = one_line("\n".join(step.text for step in answer.cases[0].steps)) if answer.tier == 1 else ""
            right = any(one_line(quote) in steps for quote in label["fix_any"])
            counts.update({"real fixes": label["verdict"] == "fixed", "served": answer.tier == 1, "right": right})
    return counts


def table(columns: Sequence[str], rows: dict[str, Counter[str]]) -> Iterator[str]:
    yield f"| project | {' | '.join(columns)} |"
    yield "|---" * (len(columns) + 1) + "|"
    for name, counts in (*rows.items(), ("all", sum(rows.values(), Counter[str]()))):
        yield f"| {name} | {' | '.join(str(int(counts[column])) for column in columns)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    transcripts, labelled = data / "transcripts", data / "labels" / "fixes.jsonl"
    if not transcripts.is_dir():
        parser.error(f"{transcripts} is no folder")
    projects = sorted(path for path in transcripts.iterdir() if path.is_dir())
    print(*table(REPLAY, {project.name: replay(mined(project)) for project in projects}), sep="\n")
    if labelled.exists():
        labels = [json.loads(line) for line in labelled.read_text(encoding="utf-8").split("\n") if line.strip()]
        rows = {
            project.name: compared(
                transcripts, project, (row for row in labels if Path(row["file"]).parts[0] == project.name)
            )
            for project in projects
        }
        print("", *table(LABELS, rows), sep="\n")


if __name__ == "__main__":
    main()
