"""Routines: commands that passed one after another, in the same order, in several conversations."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, takewhile

from msgspec import Struct
from msgspec.structs import replace

from hardwon.failures.harm import harm_of
from hardwon.failures.mining.purposes import Purpose, purpose_of
from hardwon.signature import sign
from hardwon.text.shell import Job, jobs_of, only_reads
from hardwon.types.turns import Turn

FEWEST_CONVERSATIONS, MOST_STEPS = 2, 8
LEAST_WORK = 6
"""Steps times conversations. Two commands that met twice may be chance."""
VARIES = "…"
PROGRAM = re.compile(r"[a-z][\w.+-]*")
SUBCOMMAND = re.compile(r"[a-z][\w:-]*")
PLAIN_WORD = re.compile(rf"[^'\"{VARIES}]+")
REDIRECTION = re.compile(r"(?: +[\d&]?>>?(?:&[\d-]| *[^\s'\"]+))+$")
OF_THE_DAY = re.compile(r"(?s) *(?:<<|\S*\$[({\w]|\S*\n).*")
"""From a here-document, a variable or a text of several lines on, a command cannot be typed again."""
EVERYDAY = frozenset({"git", "gh", "mkdir", "cp", "mv", "rm", "touch", "chmod"})
"""A routine of these alone is the same in every project, and an agent knows it."""
INTERPRETERS = frozenset({"python", "node", "bash", "sh", "ruby", "php", "tsx"})
LOOKERS = ("curl", "sed", "awk", "grep")
ASKING = frozenset({"--help", "-h", "--version", "version", "status", "api"})


class Use(Struct, frozen=True):
    """One program's run."""

    name: str
    """With its subcommand, such as `npm run build`."""
    typed: str
    folder: str
    """Where the line changed to first, relative to the conversation's folder."""
    turn: str
    time: str
    example: str = ""
    """Of a step whose arguments vary: its latest run."""


class Routine(Struct, frozen=True):
    steps: tuple[Use, ...]
    """Each in the form that its runs have in common."""
    conversations: int
    time: str


def routines(conversations: Iterable[Iterable[Turn]]) -> list[Routine]:
    """Those that would save most first. Each has a step that the earlier ones lack, and none holds a harmful step."""
    uses = [[use for turn in turns for use in _uses(turn)] for turns in conversations]
    spread = Counter(name for own in uses for name in {use.name for use in own})
    found: dict[tuple[str, ...], dict[int, Sequence[Use]]] = defaultdict(dict)
    for number, own in enumerate(uses):
        usual = (use for use in own if spread[use.name] >= FEWEST_CONVERSATIONS)
        for run in _stretches([list(tries)[-1] for _, tries in groupby(usual, lambda use: use.name)]):
            found[tuple(use.name for use in run)][number] = run
    recurring = {
        names: runs
        for names, runs in found.items()
        if len(runs) >= FEWEST_CONVERSATIONS and len(runs) * len(names) >= LEAST_WORK and _own(names)
    }
    chosen: list[tuple[str, ...]] = []
    for names in sorted(recurring, key=lambda names: (-len(recurring[names]) * _own(names) * (len(names) - 1), names)):
        if _own(set(names).difference(*chosen)):
            chosen.append(names)
    return [_routine(list(recurring[names].values())) for names in chosen]


def _uses(turn: Turn) -> Iterator[Use]:
    call = turn.call
    if not call or call.kind != "command" or call.outcome != "ok" or not any(map(_acts, jobs_of(call.text))):
        return
    if harm_of(call.text) or sign(turn.text, call.text, 0, suspects=False).signature:  # `make | tail` exits 0
        return
    folder = ""
    for job in jobs_of(call.text):
        if job.program == "cd" and job.arguments:
            folder = job.arguments[0].removeprefix(f"{turn.place.folder}/" if turn.place.folder else "")
            folder = "" if re.match(r"[/~$]|[A-Z]:", folder) else folder  # another machine has it elsewhere
        elif _acts(job):
            typed = OF_THE_DAY.sub(f" {VARIES}", REDIRECTION.sub("", job.typed))
            yield Use(_name(job), typed, folder, turn.id, turn.time)


def _acts(job: Job) -> bool:
    """Filters, glances, throwaway scripts and programs outside the project are no steps."""
    if job.piped or job.writes or (job.script and job.program not in EVERYDAY) or job.typed.startswith(("/", "~", "$")):
        return False
    looks = purpose_of(job) in (Purpose.LOOK, Purpose.PREPARE) or not ASKING.isdisjoint(job.arguments[:2])
    return not (looks or only_reads(job.text) or job.program.endswith(LOOKERS)) and bool(PROGRAM.fullmatch(job.program))


def _name(job: Job) -> str:
    """A subcommand may follow options with their values: `pnpm --filter api test`."""
    if job.tool in INTERPRETERS:
        return " ".join([job.tool, *job.arguments[:1]])
    words = list(job.arguments)
    while words and words[0].startswith("-"):
        del words[: 1 if "=" in words[0] else 2]
    return " ".join([job.program, *takewhile(SUBCOMMAND.fullmatch, words[: 1 if job.program == "git" else 2])])


def _stretches(uses: Sequence[Use]) -> Iterator[Sequence[Use]]:
    """A repeated step is a second try, and what follows a commit, apart from publishing it, is the next job."""
    for start in range(len(uses)):
        for end in range(start + 2, min(start + MOST_STEPS, len(uses)) + 1):
            names = [use.name for use in uses[start:end]]
            after = names[names.index("git commit") :] if "git commit" in names else ()
            if len(set(names)) == len(names) and not _own(after) and names[-1] != "git add":
                yield uses[start:end]


def _own(names: Iterable[str]) -> int:
    return sum(name.split()[0] not in EVERYDAY for name in names)


def _routine(runs: Sequence[Sequence[Use]]) -> Routine:
    return Routine(tuple(map(_in_common, zip(*runs, strict=True))), len(runs), max(run[-1].time for run in runs))


def _in_common(uses: Sequence[Use]) -> Use:
    """The form that most runs have, the newest among equals. Else the words that all begin with."""
    forms = Counter((use.typed, use.folder) for use in uses)
    best = max(uses, key=lambda use: (forms[use.typed, use.folder], use.time))
    if forms[best.typed, best.folder] * 2 > len(uses):
        return best
    columns = map(set, zip(*(use.typed.split() for use in uses), strict=False))
    shared = list(takewhile(PLAIN_WORD.fullmatch, (words.pop() if len(words) == 1 else "" for words in columns)))
    if whole := next((use for use in uses if use.typed.split() == shared), None):
        return whole
    opening = " ".join(shared) if set(best.name.split()[1:]) <= set(shared) and shared else best.name
    return replace(best, typed=f"{opening} {VARIES}", example=best.typed if _own([best.name]) else "")
