"""Finding transcript files. It imports the standard library only: every ingest runs it, also one with nothing to do."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from hardwon.agents.registry import READ
from hardwon.agents.transcripts.packed import conversations_in

# Files that agents keep among their transcripts: Codex's prompt lists and a Claude Code workflow's progress.
_OTHER_FILES = {"history.jsonl", "session_index.jsonl", "journal.jsonl"}


def agent_folders() -> list[Path]:
    """The folders and files in which the agents installed for this user keep their transcripts."""
    folders = (folder for agent in READ for folder in agent.files.transcripts())
    return [Path(folder) for folder in dict.fromkeys(folders) if os.path.exists(folder)]


def find_transcripts(paths: Iterable[Path]) -> Iterator[Path]:
    """Every file that may be a transcript under `paths`, once, as sorted absolute paths.

    A path that is no folder is always among them, so that opening it can say what is wrong with it.
    """
    found: set[str] = set()
    walked: set[str] = set()
    for path in sorted(map(os.path.abspath, paths)):
        found.update(_walk(path, walked) if os.path.isdir(path) else _named(path))
    return map(Path, sorted(found))


def _named(path: str) -> list[str]:
    return [path] if (packed := conversations_in(path)) is None else packed


def _walk(root: str, walked: set[str]) -> Iterator[str]:
    unreadable: list[OSError] = []
    for folder, subfolders, names in os.walk(root, onerror=unreadable.append, followlinks=True):
        real = os.path.realpath(folder)
        if real in walked:
            subfolders.clear()
            continue
        walked.add(real)
        subfolders[:] = sorted(name for name in subfolders if name != "memory")
        present = set(names)
        for name in names:
            path = os.path.join(folder, name)
            yield from [path] if _wanted(name, present) else conversations_in(path) or ()
    yield from (error.filename for error in unreadable)


def _wanted(name: str, siblings: set[str]) -> bool:
    plain = name.removesuffix(".zst")
    if plain in _OTHER_FILES or name.startswith("._"):  # macOS leaves `._NAME` beside files on foreign disks
        return False
    return plain.lower().endswith(".jsonl") and (plain == name or plain not in siblings)
