"""Choosing, among all that was done after a failure, the few steps that bear on it."""

import re
from collections.abc import Iterable, Sequence

from msgspec import Struct

from hardwon.learn.cases.purposes import Purpose
from hardwon.learn.cases.runs import Run
from hardwon.redact import redact
from hardwon.text import clip
from hardwon.types.cases import Step
from hardwon.types.turns import Turn

MOST_STEPS = 6
FEW_STEPS = 3
DIFF_LINES = 12
LINE_LENGTH = 200
COMMAND_LENGTH = 600

_NAME = re.compile(r"[A-Za-z_][\w-]{3,}")
_PROSE = re.compile(r"\.(?:md|rst|adoc|txt)$|(?:^|/)(?:CHANGELOG|LICENSE)", re.I)


class Change(Struct, frozen=True):
    """An edit or a command that may have changed something."""

    turn: Turn
    text: str
    path: str = ""
    """Set for an edit."""
    certain: bool = True
    """False for a command whose effects cannot be told."""


class Fix(Struct, frozen=True):
    steps: tuple[Step, ...]
    sources: tuple[str, ...]
    related: bool
    """Some step touches a file or a name that the failure mentions."""
    left_out: int


def change_of(run: Run) -> Change | None:
    if run.passed and (run.does(Purpose.CHANGE) or run.does(Purpose.RUN)):
        return Change(run.turn, run.command, certain=run.does(Purpose.CHANGE))
    if not run.goals and run.passed and all(purpose is Purpose.PREPARE for _, purpose in run.jobs):
        return Change(run.turn, run.command)
    return None


def choose(changes: Sequence[Change], failed: Run) -> Fix:
    """One step for each file or command, in their order. If there are many, those that bear most on the failure."""
    names = names_in(failed.error)
    groups: dict[str, list[Change]] = {}
    for change in changes:
        if not _PROSE.search(change.path) or _file_name(change.path) in failed.excerpt:
            groups.setdefault(change.path or change.text, []).append(change)
    bearing = {key: _bearing(group, failed, names) for key, group in groups.items()}
    keys = [key for key, group in groups.items() if group[0].certain] or list(groups)
    related = any(bearing[key] for key in keys)
    kept = keys
    if len(keys) > FEW_STEPS:
        ranked = sorted(reversed(keys), key=lambda key: -bearing[key])
        best = [key for key in ranked if bearing[key] or not related][:MOST_STEPS]
        kept = [key for key in keys if key in best]
    steps = tuple(_step(groups[key], names, failed.turn.place.folder) for key in kept)
    sources = tuple(change.turn.id for key in kept for change in groups[key])
    return Fix(steps, sources, related, len(keys) - len(kept))


def names_in(text: str) -> set[str]:
    return {name.lower() for name in _NAME.findall(text)} - _COMMON


def command_text(command: str) -> str:
    return cut(command.strip(), COMMAND_LENGTH)


def cut(text: str, limit: int) -> str:
    """Redact before cutting: half a secret would no longer be recognised."""
    return text if len(text) <= limit else clip(redact(text[: limit + 4000]), limit)


def _bearing(group: Sequence[Change], failed: Run, names: set[str]) -> int:
    name = _file_name(group[0].path)
    stem = re.sub(r"^test_|[._](?:test|spec)$", "", name.rpartition(".")[0])
    score = 0
    if name and name in failed.error:
        score += 4
    elif name and (name in failed.excerpt or (len(stem) > 3 and stem in failed.error + failed.command)):
        score += 2
    return score + min(3, len(names & names_in("\n".join(change.text[:4000] for change in group))))


def _step(group: Sequence[Change], names: set[str], folder: str) -> Step:
    path = group[0].path
    if not path:
        return Step("command", command_text(group[0].text))
    if folder and path.startswith(folder) and path[len(folder) : len(folder) + 1] in ("/", "\\"):
        path = path[len(folder) + 1 :]
    return Step("edit", "\n".join([path, *_short_diff(group, names)]))


def _short_diff(group: Sequence[Change], names: set[str]) -> Iterable[str]:
    """The changed lines; of a long diff, those that name something in the error and their neighbours."""
    text = "\n".join(change.text for change in group)
    lines = [line for line in redact(text[:20_000]).split("\n") if line[:1] in "+-" and line[1:].strip()]
    hits = [index for index, line in enumerate(lines) if names & names_in(line)] or [0]
    nearest = sorted(range(len(lines)), key=lambda index: min(abs(index - hit - 0.4) for hit in hits[:20]))
    before = -1
    for index in sorted(nearest[:DIFF_LINES]):
        if index != before + 1:
            yield "…"
        yield clip(f"{lines[index][0]} {lines[index][1:].strip()}", LINE_LENGTH)
        before = index
    if before != len(lines) - 1:
        yield "…"


def _file_name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2]


_COMMON = frozenset(
    "error errors fail failed failure fatal warning test tests expected unexpected received assert assertionerror "
    "with from that this have does cannot could should must been were want found file files line code exit status "
    "true false none null type name value string return import const self undefined defined used users home".split()
)
