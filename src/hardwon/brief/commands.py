"""The commands that passed in one conversation, each reduced to what would be typed again.

The rules name verbs and the shape of arguments, not tools, so they hold for a task runner that was never seen.
"""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from msgspec import Struct

from hardwon.archive.events import TurnData
from hardwon.failures.mining.purposes import Purpose, purpose_of
from hardwon.ids import stable_id
from hardwon.signature import sign
from hardwon.store.records import Table
from hardwon.text.shell import Job, jobs_of
from hardwon.types.events import Event
from hardwon.types.turns import Call, Transcript

TASKS = {
    "test": r"\w*test\w*|e2e|jest|mocha|tox|nox|\w+unit|rspec",
    "format": r"\w*fmt|gofumpt|format\w*|prettier|black",
    "typecheck": r"typecheck|types|tsc|mypy|\w*pyright",
    "lint": r"\w*lint\w*|vet|clippy|ruff|rubocop|flake8",
    "build": r"build|compile|assemble|make$",
    "check": r"\w*check|verify|validate|ci|pre-?commit",
    "run": r"dev|start|serve",
}
"""The parts of a name that say what a command is for."""
OTHER = "other"
TASK = re.compile("|".join(rf"(?P<{task}>(?<![a-z\d])(?:{names})(?![a-z\d]))" for task, names in TASKS.items()))
NOT_THE_PROJECTS = frozenset({"git", "gh", "glab", "curl", "wget", "ssh", "scp", "sed", "awk", "jq", "yq", "mem"})
LOOKING = re.compile(r"(?:git|gh|cat|sed|grep|rg|ls|find|head|tail|nl|wc|echo|curl) (?!.*(?:&&|;|\n))", re.DOTALL)
"""Spares most commands the parser."""
TIMERS = ("timeout", "gtimeout", "time", "nice", "nohup", "exec", "command")
ASKING = frozenset({"--help", "-h", "--version", "-V", "--list", "--collect-only", "--co", "--dry-run", "--no-run"})
FILTERS = frozenset(
    {"-k", "-t", "-g", "-run", "--grep", "--filter", "--test", "--tests", "--testNamePattern", "-Dtest"}
)
CHATTER = re.compile(r"-[vqsx]+|--(?:verbose|quiet|silent|tb|no-header|nocapture|(?:no-)?color|reporter)\b.*|-only.*")
WHOLE = frozenset({".", "./..."})
SETS_UP = re.compile(r"(?i)conf|proj|space|manifest|^-[fcp]$")
"""The file after such a flag belongs to the project, not to one run."""
ONE_FILE = re.compile(r"(?!\./\.\.\.$)[^-].*(?:/.|::|\w\.\w{1,5}$)")
"""A top folder, such as `tests/`, is not one."""
WORD = re.compile(r"[a-z][\w:-]*")
VERB = re.compile(r"(?:test|build|lint|check|typecheck|fmt|format|clippy|verify|dev)(?:[:-][\w:-]+)?")
"""Names a task even behind options: `pnpm --filter web test`."""
PASSES_ON = frozenset({"run", "run-script", "exec", "x", "task", "xtask", "compose", "tool"})
"""After these, the next word is still part of the command's name."""
WORKTREE = re.compile(r"^\.?(?:[\w-]+/)?worktrees/[^/]+/?")
PATH = "<path>"
"""Stands for the file that one run was given."""
MOST_TURNS = 5


class Habit(Struct, frozen=True):
    """One way of doing one task, with how often it passed."""

    id: str
    task: str
    folder: str
    setting: str
    """Its variables and its launcher."""
    head: tuple[str, ...]
    """The program, up to its subcommand or script."""
    tails: tuple[tuple[tuple[str, ...], int], ...]
    """Each list of further options, with its passes."""
    first: str
    last: str
    line: int
    agent: str
    turns: tuple[str, ...]
    """The latest first."""


HABITS = Table("habits", Habit)


class Way(NamedTuple):
    task: str
    folder: str
    setting: str
    head: tuple[str, ...]


def habits_of(project: str, transcript: Transcript, turns: Sequence[Event[TurnData]]) -> Iterator[Habit]:
    shell = _Shell(transcript)
    passes: dict[Way, list[tuple[Event[TurnData], tuple[str, ...]]]] = {}
    for turn in turns:
        if (call := turn.data.call) and call.kind == "command" and not LOOKING.match(call.text):
            found = dict(shell.run(call))
            # `make test | tail` ends well whatever the tests did.
            if found and call.outcome == "ok" and not sign(turn.data.text, call.text, 0, suspects=False).signature:
                for way, tail in found.items():
                    passes.setdefault(way, []).append((turn, tail))
    for way, runs in passes.items():
        (first, _), (last, _) = runs[0], runs[-1]
        tails, ids = tuple(Counter(tail for _, tail in runs).items()), tuple(turn.id for turn, _ in reversed(runs))
        id_ = stable_id(project, "command", way.folder, way.setting, *way.head)
        yield Habit(id_, *way, tails, first.time, last.time, last.data.line, last.data.agent, ids[:MOST_TURNS])


class _Shell:
    """Follows `cd`. Folders are relative to the project's root, and `None` is outside it."""

    def __init__(self, transcript: Transcript) -> None:
        self._root = transcript.place.folder.replace("\\", "/").rstrip("/")
        self._stays = transcript.agent == "claude-code"  # the others start each command afresh
        self._folder = ""

    def run(self, call: Call) -> Iterator[tuple[Way, tuple[str, ...]]]:
        folder, prepared = self._entered("", call.path) if call.path else self._folder, ""
        for job in jobs_of(call.text):
            if job.program in ("cd", "pushd"):
                folder = self._entered(folder, job.arguments[-1] if job.arguments else "~")
            elif job.program in ("source", ".", "export"):
                prepared += f"{self._relative(job.typed)} && "
            elif folder is not None and (found := _reduced(job)):
                task, setting, head, tail = found
                head, tail = (tuple(map(self._relative, words)) for words in (head, tail))
                yield Way(task, WORKTREE.sub("", folder), prepared + self._relative(setting), head), tail
        if self._stays and call.outcome == "ok" and "(cd " not in call.text:
            self._folder = folder or ""

    def _entered(self, folder: str | None, target: str) -> str | None:
        target = target.replace("\\", "/")
        if self._root and (target + "/").startswith(self._root + "/"):
            folder, target = "", target[len(self._root) + 1 :]
        if folder is None or re.match(r"[/~$-]|\w:", target):
            return None
        if folder == target.rstrip("/"):  # the shell had been reset, or this `cd` would have failed
            return folder
        path = posixpath.normpath(posixpath.join(folder, target))
        return None if path.startswith("..") else path.removeprefix(".") if path == "." else path

    def _relative(self, text: str) -> str:
        return text.replace(self._root + "/", "") if self._root else text


@lru_cache(maxsize=4096)
def _reduced(job: Job) -> tuple[str, str, tuple[str, ...], tuple[str, ...]] | None:
    """Its task, its setting, its head and its options; nothing if it is not about building or running the project."""
    if job.piped or job.script or job.writes or job.program in NOT_THE_PROJECTS or not ASKING.isdisjoint(job.arguments):
        return None
    setting = [part for part in job.setting if part.partition(" ")[0] not in TIMERS]
    if re.search(r"REDACTED|/tmp/|\$\(|…|^(?:ssh|xargs)| (?:ssh|xargs)", " ".join((*setting, job.text))):
        return None
    if (purpose := purpose_of(job)) not in (Purpose.CHECK, Purpose.RUN, Purpose.FORMAT):
        return None
    own = setting.pop() if setting and setting[-1].endswith("/") else ""
    program = "./" * (f"./{own}{job.program}" in job.typed and own[:1] != ".") + own + job.program
    length = _head_length(job)
    head = (program, *map(_quoted, job.arguments[:length]))
    names = " ".join(word.rpartition("/")[2].lower() for word in (program, *job.arguments[:length][-1:]))
    task = min((found.lastgroup or OTHER for found in TASK.finditer(names)), key=list(TASKS).index, default=OTHER)
    if task == OTHER and (
        purpose is not Purpose.RUN or program.startswith(("/", "~")) or (job.arguments and not length)
    ):
        return None
    task = "format" if purpose is Purpose.FORMAT else task
    return task, "".join(f"{_quoted(part) if '=' in part else part} " for part in setting), head, _options(job, length)


def _head_length(job: Job) -> int:
    """As far as the word that names the task. Without one, as far as the subcommand or the script."""
    arguments = job.arguments
    if TASK.search(f"{job.program} "):  # pytest, ruff check
        return int(arguments[:1] in (("run",), ("check",), ("format",)))
    for at, word in enumerate(arguments[:10]):
        before = arguments[at - 1] if at else "run"
        is_named = WORD.fullmatch(word) and TASK.search(f"{word} ") if before in PASSES_ON else VERB.fullmatch(word)
        is_value = before.startswith("--") and WORD.fullmatch("".join(arguments[at + 1 : at + 2]))  # --profile dev up
        if is_named and before not in FILTERS and not is_value:
            return at + 1
    if not arguments or arguments[0].startswith("-"):
        return 0
    return 1 + (arguments[0] in PASSES_ON and len(arguments) > 1 and not arguments[1].startswith("-"))


def _options(job: Job, length: int) -> tuple[str, ...]:
    """Each flag with the word after it, without what narrows a run to one file or test, or only sets how it talks."""
    options: list[str] = []
    words = list(job.arguments[length:])
    while words and words[0] != "--":
        option = [words.pop(0)]
        flag = option[0].partition("=")[0]
        if CHATTER.fullmatch(flag):
            continue
        if option[0] == flag and flag.startswith("-") and words and words[0][:1] != "-" and words[0] not in WHOLE:
            option.append(words.pop(0))
        if flag not in FILTERS:
            whole = SETS_UP.search(flag) and flag.startswith("-")
            options.append(" ".join(PATH if ONE_FILE.match(word) and not whole else _quoted(word) for word in option))
    return tuple(dict.fromkeys(options))


def _quoted(word: str) -> str:
    name, equals, value = word.partition("=") if re.match(r"[\w-]+=", word) else ("", "", word)
    mark = "" if re.fullmatch(r"[\w@%+=:,./~$-]+", value) else '"' if "$" in value else "'"
    return f"{name}{equals}{mark}{value}{mark}"
