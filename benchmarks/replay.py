"""Replay each project's transcripts in time order: would an earlier fix have been told, and did it then work?

    python benchmarks/replay.py FOLDER

FOLDER holds a folder for each project, with its transcripts anywhere below.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from hardwon.agents.transcripts.reader import NotATranscript, open_transcript
from hardwon.failures.events import EVENTS
from hardwon.failures.fit import fits
from hardwon.failures.mining.chances import Weights
from hardwon.failures.mining.miner import CaseMiner
from hardwon.failures.sightings import sightings
from hardwon.failures.track_record import known_failures
from hardwon.failures.types import Sighting
from hardwon.types.events import Event
from hardwon.types.turns import Turn

Talks = dict[str, list[Turn]]
"""By the transcript's path within its project."""
COLUMNS = ("failures", "met before", "fixed before", "fix told", "then fixed", "by that fix")
SHAPES = {kind.name: kind.shape for kind in EVENTS}


def read_talks(folder: Path) -> Talks:
    talks = {}
    for path in sorted(folder.rglob("*.jsonl")):
        with suppress(NotATranscript):
            talks[path.relative_to(folder).as_posix()] = list(open_transcript(path).turns())
    return talks


def mined(talks: Talks, weights: Weights | None = None) -> list[Sighting]:
    """A project's failures in time order. Those that a forked transcript repeats count once."""
    seen, logged = [], set()
    for path, turns in talks.items():
        miner = CaseMiner(weights)
        found = [found for turn in turns for found in miner.feed(turn) if found.id not in logged]
        logged.update(one.id for one in found)
        seen += sightings(
            [
                Event(
                    one.type,
                    one.id,
                    msgspec.convert(one.data, SHAPES[one.type]),
                    path,
                    one.sources,
                    one.time,
                    0,
                    "",
                    "",
                )
                for one in found
            ]
        )
    return sorted(seen, key=lambda one: (one.time, one.turn))


def replay(talks: Talks) -> Counter[str]:
    """Ask at each conversation's first meeting with a failure, knowing only the other conversations' past."""
    outputs = {turn.id: turn.text for turns in talks.values() for turn in turns}
    histories: dict[str, list[Sighting]] = defaultdict(list)
    for seen in mined(talks):
        histories[seen.signature].append(seen)
    counts = Counter[str]()
    for history in histories.values():
        for first in {seen.transcript: seen for seen in reversed(history)}.values():
            past = [seen for seen in history if seen.time < first.time and seen.transcript != first.transcript]
            fixes = [fix for known in known_failures("", past) for fix in known.cases]
            told = [
                fix
                for fix in fixes
                if not (fix.doubt or fix.harm) and fits(fix.needs, first.command, outputs[first.turn])
            ]
            counts.update(
                {"failures": 1, "met before": bool(past), "fixed before": bool(fixes), "fix told": bool(told)}
            )
            own = next((seen for seen in history if seen.transcript == first.transcript and seen.cures), None)
            if told and own:
                (after,) = known_failures("", [*past, own])
                same = any(fix.id == told[0].id and fix.worked > told[0].worked for fix in after.cases)
                counts.update({"then fixed": 1, "by that fix": same})
    return counts


def table(columns: Sequence[str], rows: dict[str, Counter[str]]) -> Iterator[str]:
    yield f"| project | {' | '.join(columns)} |"
    yield "|---" * (len(columns) + 1) + "|"
    for name, counts in (*rows.items(), ("all", sum(rows.values(), Counter[str]()))):
        yield f"| {name} | {' | '.join(str(int(counts[column])) for column in columns)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    if not folder.is_dir():
        parser.error(f"{folder} is no folder")
    projects = sorted(path for path in folder.iterdir() if path.is_dir())
    print(*table(COLUMNS, {project.name: replay(read_talks(project)) for project in projects}), sep="\n")


if __name__ == "__main__":
    main()
