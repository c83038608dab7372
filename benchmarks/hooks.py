"""Replay a project's conversations in time order: how often do the hooks speak, at what cost, and what do they say?

    python benchmarks/hooks.py FOLDER... [--texts FILE]

Each FOLDER holds one project's transcripts, and goes into a new store. A conversation's prompts, reads, edits and
commands are put to the hook, and only then is it learnt. The working tree is an empty file for each that was touched.
"""

import argparse
import json
import statistics
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from unittest.mock import patch

from hardwon.agents.moments import Moment
from hardwon.agents.registry import AGENTS
from hardwon.agents.transcripts.reader import NotATranscript, open_transcript
from hardwon.archive.file_names import FileNames, is_in_project
from hardwon.features import open_store
from hardwon.hook.answers import answer
from hardwon.ingest.run import ingest
from hardwon.store.events import ProjectData
from hardwon.store.filing import open_project, record
from hardwon.text.plain import count_tokens
from hardwon.types.turns import Transcript, Turn


def talks_in(folder: Path) -> list[tuple[Transcript, list[Turn]]]:
    talks = []
    for path in folder.rglob("*.jsonl"):
        with suppress(NotATranscript):
            reader = open_transcript(path)
            talks += [(reader.transcript, turns)] if (turns := list(reader.turns())) else []
    return sorted(talks, key=lambda talk: talk[1][0].time)


def moments(transcript: Transcript, turns: list[Turn], names: FileNames, tree: Path) -> Iterator[tuple[Moment, str]]:
    """Each with the request that was being worked on."""
    where = {"folder": str(tree), "session": transcript.conversation, "subagent": transcript.key * transcript.subagent}
    request = ""
    yield Moment("start", **where), request
    for turn in turns:
        if turn.role == "user":
            yield Moment("prompt", prompt=(request := turn.text), **where), request
        elif (call := turn.call) and call.kind == "command" and call.outcome != "refused":
            code = call.exit_code or {"ok": 0, "failed": 1}.get(call.outcome)
            yield Moment("command", command=call.text, output=turn.text, exit_code=code, **where), request
        elif call and call.path and is_in_project(name := names.of(call.path, turn.place.folder)):
            yield Moment("file", paths=(str(tree / name),), edited=call.kind == "edit", **where), request


def replay(folder: Path, scratch: Path) -> Iterator[dict]:
    talks, tree, seen = talks_in(folder), scratch / "tree", set()
    names = FileNames(turn.place.folder for _, turns in talks for turn in turns if turn.place.folder)
    (tree / ".git").mkdir(parents=True)
    for path in (Path(path) for talk in talks for moment, _ in moments(*talk, names, tree) for path in moment.paths):
        with suppress(OSError):
            if path.resolve().is_relative_to(tree):
                path.parent.mkdir(parents=True, exist_ok=True)
                path.touch()
    with closing(store := open_store(scratch / "home")), patch("hardwon.hook.prompts.configured_embedder") as embedder:
        embedder.return_value = store.embedder  # loaded once
        record(store, [(open_project(store, "replayed"), ProjectData(folder=str(tree)))])
        for transcript, turns in talks:
            new = [turn for turn in turns if turn.id not in seen]  # a fork repeats its parent
            seen.update(turn.id for turn in turns)
            for moment, request in moments(transcript, new, names, tree):
                text = answer(str(store.home), AGENTS[transcript.agent], moment)
                about = {"talk": transcript.key, "moment": moment.kind, "request": request[:500], "paths": moment.paths}
                yield about | {"text": text, "tokens": count_tokens(text)}
            ingest(store, [transcript.path], project="replayed")


def report(name: str, rows: list[dict]) -> None:
    asked, spoke = Counter(row["moment"] for row in rows), Counter(row["moment"] for row in rows if row["text"])
    tokens: Counter[str] = Counter()
    for row in rows:
        tokens[row["talk"]] += row["tokens"]
    shares = ", ".join(f"{moment} {spoke[moment]}/{count}" for moment, count in sorted(asked.items()))
    median, most = statistics.median(tokens.values()), max(tokens.values())
    print(f"{name}: {shares}; tokens a conversation: median {median:.0f}, most {most}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--texts", type=Path, help="write what was told to this file, as JSON lines")
    options, told = parser.parse_args(), []
    for folder in options.folders:
        with tempfile.TemporaryDirectory() as scratch:
            report(str(folder), rows := list(replay(folder, Path(scratch).resolve())))
        told += [json.dumps(row | {"project": str(folder)}) + "\n" for row in rows if row["text"]]
    if options.texts:
        options.texts.write_text("".join(told), encoding="utf-8")


if __name__ == "__main__":
    main()
