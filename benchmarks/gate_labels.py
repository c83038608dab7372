"""Fill in a `mem label --sheet` from a data folder's `labels/facts.jsonl` and `labels/noise.jsonl`.

    mem label --sheet -n 100000 | python benchmarks/gate_labels.py DATA > labels.jsonl

A chunk with a fact's quote gets that evidence. A chunk with chatter and no fact is labelled as holding none.
"""

import json
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

Record = dict[str, Any]

STANDING = {
    "decision": "decisions",
    "convention": "conventions",
    "root-cause": "root-causes",
    "fact": "root-causes",  # These state a surprising behaviour.
    "procedure": "procedures",
}


def fill(sheet: Iterable[Record], data: Path) -> Iterator[Record]:
    facts, noise = _by_place(data, "facts"), _by_place(data, "noise")
    for row in sheet:
        place = Path(row["path"]), row["line"]
        evidence = [
            {"standing": STANDING[fact["kind"]], "quote": quote}
            for fact in facts[place]
            for quote in fact["quotes"]
            if quote in row["text"]
        ]
        if evidence or any(chatter["quote"] in row["text"] for chatter in noise[place]):
            yield {"chunk": row["chunk"], "evidence": evidence}


def _by_place(data: Path, name: str) -> dict[tuple[Path, int], list[Record]]:
    records = defaultdict(list)
    for record in map(json.loads, (data / "labels" / f"{name}.jsonl").read_bytes().splitlines()):
        records[(data / "transcripts" / record["file"]).resolve(), record["line"]].append(record)
    return records


if __name__ == "__main__":
    for label in fill(map(json.loads, sys.stdin.buffer), Path(sys.argv[1])):
        print(json.dumps(label))
