"""The writer id. It lives beside the log, and a copy of a home gets a new one."""

import re
from pathlib import Path

from hardwon.home import write_atomically
from hardwon.ids import stable_id
from hardwon.types.events import new_id


def writer_id(home: Path) -> str:
    """Call it under the store's lock."""
    file = home / "writer"
    # A copy has another path or, at the same path on another machine, another inode.
    this_home = stable_id(home.resolve(), home.stat().st_ino)
    try:
        found = re.fullmatch(rf"([0-9a-f]{{24}}) {this_home}\s*", file.read_text(encoding="ascii"))
    except (FileNotFoundError, ValueError):
        found = None
    if found:
        return found[1]
    writer = new_id()
    write_atomically(file, f"{writer} {this_home}\n".encode())
    return writer
