"""The brief as a marked block in a file that agents read anyway, such as AGENTS.md."""

from pathlib import Path

from msgspec import Struct

from hardwon.brief.render import brief_text
from hardwon.brief.show import ranking
from hardwon.errors import HardwonError
from hardwon.gate.events import CORRECTION, NOTE
from hardwon.home import write_atomically
from hardwon.store.filing import project_key
from hardwon.store.store import Store, healing
from hardwon.text.plain import MARK_CLOSE, MARK_OPEN
from hardwon.types.events import SHARED

BEGIN, END = f"<!-- {MARK_OPEN}", f"<!-- {MARK_CLOSE} -->"
"""They hold the marks by which hardwon's own output is never learnt again."""
HINT = "Written by `mem brief --export`. Change it with `mem review`: edits here are overwritten. -->"


class Exported(Struct, frozen=True):
    project: str
    file: str
    lines: int
    changed: bool


@healing
def export_brief(store: Store, file: Path, project: str | None = None) -> Exported:
    """The file is often committed, so the person's rules for everywhere stay out of it."""
    key, records = project_key(store, project), store.records
    personal = {event.id for type_ in (NOTE, CORRECTION) for event in records.events(type_, project=SHARED)}
    points = [point for point in ranking(records, key).points if point.id not in personal]
    path = file.expanduser().resolve()  # CLAUDE.md is often a link to AGENTS.md
    if not path.parent.is_dir():
        raise HardwonError(f"Cannot write {file}: the folder {path.parent} does not exist.")
    before = _read(path) if path.exists() else ""
    after = _with_block(before, brief_text(points).replace("hardwon-memory>", "hardwon memory>"), file)
    if not before:
        path.write_bytes(after.encode())
    elif after != before:
        mode = path.stat().st_mode
        write_atomically(path, after.encode())
        path.chmod(mode)
    return Exported(records.projects().name(key), str(file), len(points), after != before)


def _read(path: Path) -> str:
    """With its BOM and line ends, since all around the block is written back as it was."""
    try:
        return path.read_bytes().decode()
    except UnicodeDecodeError:
        raise HardwonError(f"{path} is not in UTF-8, which agents expect. Save it as that, and try again.") from None


def _with_block(text: str, brief: str, file: Path) -> str:
    newline = "\r\n" if "\r\n" in text else "\n"
    block = "\n\n".join(filter(None, (f"{BEGIN} {HINT}", brief, END))).replace("\n", newline)
    start, end = text.find(BEGIN), text.find(END)
    if start == end == -1:
        gap = "" if not text or text.endswith(newline * 2) else newline * (1 + (not text.endswith("\n")))
        return f"{text}{gap}{block}{newline}"
    if not 0 <= start < end or text.count(BEGIN) > 1:
        raise HardwonError(f"{file} must have `{BEGIN} … -->` once, and `{END}` after it. Mend or remove the block.")
    return text[:start] + block + text[end + len(END) :]
