"""Finding the project's folder of a transcript that has only a hash or a flattened spelling of it."""

import re
from collections.abc import Callable
from pathlib import Path

from hardwon.agents.transcripts.lines import open_at

_HEAD_BYTES = 2**18
_PATH = re.compile(r'(?:(?<=")|(?<= ))(?:/|[A-Za-z]:\\\\)(?:[^"\\\n]|\\\\){1,400}')


def mentioned_folder(transcript: Path, is_it: Callable[[str], bool]) -> str:
    """The first folder that passes the test, among the paths near the start and the folders above them."""
    with open_at(transcript, 0) as stream:
        head = stream.read(_HEAD_BYTES).decode(errors="replace")
    for written in dict.fromkeys(_PATH.findall(head)):
        path = written.replace("\\\\", "\\")
        for end in re.finditer(r"[/\\ ]|$", path):
            if end.start() and is_it(path[: end.start()]):
                return path[: end.start()]
    return ""
