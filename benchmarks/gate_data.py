"""Labelled history, as `gate.py` fits and measures on it."""

import json
import re
from collections.abc import Container, Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from hardwon.agents.transcripts.reader import NotATranscript, open_transcript
from hardwon.archive.chunker import Chunker
from hardwon.archive.events import TURN, TurnData
from hardwon.gate.features import Reading, read_chunk
from hardwon.gate.recording import speaker
from hardwon.ingest.lessons import archived
from hardwon.store.events import TRANSCRIPT
from hardwon.text.plain import one_line
from hardwon.types.events import Event
from hardwon.types.gating import Chunk
from hardwon.types.turns import Transcript

WORD = re.compile(r"[^\W_\u3040-\u9fff]+|[\u3040-\u9fff]")
Recorded = tuple[Transcript, list[Event[Any]], list[Chunk]]


class Sentence(NamedTuple):
    """It counts once, however often it was said."""

    reading: Reading
    role: str
    size: int
    """The characters of all its occurrences."""
    grade: str
    """Empty if it was not read for labelling."""
    asked_for: bool


class Project(NamedTuple):
    name: str
    conversations: list[Recorded]
    sentences: list[Sentence]
    prose: int
    """The characters that the person and the agent said."""
    wanted: dict[str, list[list[str]]]
    """Each answer, key point, fact or piece of noise, with the quotes of which any one states it."""
    labels: dict[str, Any]
    """Empty for a project that has only facts and noise."""

    def grade(self, line: str) -> str:
        match, grade = max((comes_from(line, row["quotes"]), row["grade"]) for row in self.labels["statements"])
        return grade if match else "none"


def read_projects(history: Path, facts: Path, without: Container[str]) -> list[Project]:
    projects = []
    for folder in sorted(history.iterdir()):
        if folder.name not in without and (folder / "sentences.jsonl").exists():
            labels = json.loads((folder / "labels.json").read_bytes())
            grades = {one_line(row["text"]): row["grade"] for row in _rows(folder / "sentences.jsonl")}
            groups = {"answers": labels["questions"], "points": labels["points"]}
            wanted = {
                name: [[one_line(q[:80]) for q in row["quotes"]] for row in rows] for name, rows in groups.items()
            }
            projects += [_project(folder.name, folder / "transcripts", grades, wanted, labels)] * bool(grades)
    for folder in sorted(path for path in (facts / "transcripts").iterdir() if path.is_dir()):
        said, noise = (
            [row for row in _rows(facts / "labels" / name) if row["file"].startswith(f"{folder.name}/")]
            for name in ("facts.jsonl", "noise.jsonl")
        )
        wanted = {
            "facts": [list(map(one_line, r["quotes"])) for r in said],
            "noise": [[one_line(r["quote"])] for r in noise],
        }
        projects.append(_project(folder.name, folder, {}, wanted, {}))
    return projects


def comes_from(line: str, quotes: list[str]) -> float:
    """How well a line matches a labelled statement: 0 unless one holds four fifths of the other's words."""
    mine, theirs = _words(line), _words(" ".join(quotes))
    holds = any(len(words) >= 3 and len(words & mine) >= 0.8 * len(words) for words in map(_words, quotes))
    return len(mine & theirs) / len(mine | theirs) if holds or len(mine & theirs) >= max(0.8 * len(mine), 3) else 0.0


@cache
def _words(text: str) -> frozenset[str]:
    return frozenset(WORD.findall(text.lower()))


def _rows(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def _project(
    name: str, folder: Path, grades: dict[str, str], wanted: dict[str, Any], labels: dict[str, Any]
) -> Project:
    conversations = list(_conversations(folder))
    chunks = [chunk for *_, chunks in conversations for chunk in chunks]
    good = [quote for kind, groups in wanted.items() if kind != "noise" for group in groups for quote in group]
    asked_for, noise = re.compile("|".join(map(re.escape, good))), [group[0] for group in wanted.get("noise", ())]
    sentences: dict[str, Sentence] = {}
    for chunk in chunks:
        for reading in (reading for reading in read_chunk(chunk) if reading.features):
            text = one_line(reading.sentence.text)
            grade = "none" if any(quote in text for quote in noise) else grades.get(text, "")
            known = sentences.get(text) or Sentence(reading, speaker(chunk), 0, grade, bool(asked_for.search(text)))
            sentences[text] = known._replace(size=known.size + len(text))
    prose = sum(len(chunk.text) for chunk in chunks)
    return Project(name, conversations, list(sentences.values()), prose, wanted, labels)


def _conversations(folder: Path) -> Iterator[Recorded]:
    """A fork's copies count once."""
    seen: set[str] = set()
    for path in sorted(folder.rglob("*.jsonl")):
        try:
            reader = open_transcript(path)
        except NotATranscript:
            continue
        transcript, chunker = reader.transcript, Chunker(reader.transcript.subagent)
        turns = [archived(turn) for turn in reader.turns() if turn.id not in seen and turn.role != "recalled"]
        seen.update(turn.id for turn in turns)
        events = [Event(TRANSCRIPT.name, "", transcript, transcript.key, (), "", 0, "", "")]
        for order, turn in enumerate(turns):
            data = TurnData(turn.role, turn.text, transcript.agent, turn.line, order, turn.call, turn.scripted)
            events.append(Event(TURN.name, turn.id, data, transcript.key, (), turn.time, 0, "", ""))
        yield transcript, events, [chunk for turn in turns for chunk in chunker.feed(turn)] + chunker.flush()
