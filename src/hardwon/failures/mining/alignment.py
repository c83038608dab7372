"""Laying a later command beside the one that failed: which job stands for which, and how they differ.

Nothing here knows a tool. It compares words, and asks which of them the error names.
"""

import re
from difflib import get_close_matches
from functools import lru_cache
from itertools import pairwise
from pathlib import PurePath

from msgspec import Struct

from hardwon.failures.mining.error_kinds import is_outside
from hardwon.failures.mining.purposes import Purpose, aims_of, only_asks
from hardwon.failures.mining.runs import Run
from hardwon.failures.mining.scope import COSMETIC, scope_of
from hardwon.text.shell import Job

ESCALATED = "with escalated permissions"
RELATED = 0.2
_IDLE_LAUNCHERS = frozenset({"time", "nice", "timeout", "gtimeout"})
_ASKS_HOW = frozenset({"--help", "-h", "help", "--version"})

# A flag, something quoted, what follows "did you mean", or an item of an indented list.
_ADVICE = re.compile(
    r"""(?<!\S)--?\w[\w-]*|`[^`\n]+`|(?<!\w)['"][^'"\n]+['"]|^[ \t]+[\w:.-]+(?: {2}|$)"""
    r"|\b(?:try|use|run|mean|hint|usage|valid|available|such as|one of)\b.*",
    re.I | re.M,
)


class Difference(Struct, frozen=True):
    manner: frozenset[str]
    """What is new in how it runs: launchers, variables, folders, permission, the program, its task and its flags."""
    added: frozenset[str]
    """All new words: those, and the other arguments."""
    dropped: frozenset[str]
    respelt: bool
    """The words are the same, but not the quotes, the operators or the order."""

    def __bool__(self) -> bool:
        return bool(self.added or self.dropped or self.respelt)


def counterpart(failed: Run, run: Run) -> Job | None:
    """The job that could be the failed one in another form."""
    culprit, purpose = failed.culprit
    others = {job.typed for job, _ in failed.jobs} - {culprit.typed}
    asking = only_asks(culprit)
    unusable = failed.missing_program or is_outside(failed.error)
    scores = {}
    for job, does in run.jobs:
        if job.typed in others or (does is Purpose.PREPARE and purpose is not does):
            continue
        if _ASKS_HOW & (set(job.arguments) - set(culprit.arguments)):
            continue
        # Finding out why it failed is not doing it. Only an unknown program may have been a look too.
        if only_asks(job) and not asking and not (purpose is Purpose.RUN and _same_subject(job, culprit)):
            continue
        if culprit.piped and not job.piped:
            continue
        replaces = (
            akin(job, culprit)
            or (unusable and _same_subject(job, culprit))
            or f"`{job.program} " in failed.excerpt
            or same_files(job, culprit)
        )
        aims, old_aims = aims_of(job), aims_of(culprit)
        if aims and old_aims and not aims & old_aims:
            continue
        same_aim = bool(aims & old_aims) and failed.unknown_task
        if replaces or same_aim or same_input(failed, run, job):
            scores[job] = kept(failed, job) + same_input(failed, run, job) + RELATED * same_aim
    best = max(scores, key=scores.__getitem__, default=None)
    return best if best and scores[best] >= RELATED else None


def kept(failed: Run, job: Job) -> float:
    """The share of the failed job's words that this one has too, leaving out those that the error complains of."""
    culprit = failed.culprit[0]
    old, new = _pieces(f"{culprit.text} {culprit.script}"), _pieces(f"{' '.join(job.setting)} {job.text} {job.script}")
    asked = (old - _pieces(failed.cause)) | (old & new)
    return len(asked & new) / max(1, len(asked))


def difference(failed: Run, run: Run, job: Job) -> Difference:
    culprit = failed.culprit[0]
    old_manner, new_manner = _manner(failed, culprit), _manner(run, job)
    old, new = old_manner | _words(culprit, failed), new_manner | _words(job, failed)
    requoted = re.findall("['\"]", job.typed) != re.findall("['\"]", culprit.typed)
    rejoined = [one.text for one, _ in run.jobs] == [one.text for one, _ in failed.jobs]
    rejoined = rejoined and ("&&" in run.command) != ("&&" in failed.command)
    respelt = old == new and failed.misused and (requoted or rejoined or run.call.tool != failed.call.tool)
    return Difference(frozenset(new_manner - old), frozenset(new - old), frozenset(old - new), respelt)


def blamed(failed: Run, change: Difference) -> set[str]:
    """The words that are gone, and that the error complains of."""
    cause = _pieces(failed.error)
    named = {word for word in change.dropped if len(word) < 200 and (own := _pieces(word)) and own <= cause}
    return named | set(filter(failed.objects_to, change.dropped))


def lost(failed: Run, change: Difference) -> set[str]:
    """The words that are gone although the error does not complain of them. Without them it may be less work."""
    again = _pieces(" ".join(change.added))
    launchers = {word for word in failed.culprit[0].setting if "=" not in word}
    gone = change.dropped - blamed(failed, change) - launchers
    return {word for word in gone if not (_pieces(word) <= again or word.isdigit() or word.startswith("cd "))}


def other_subject(failed: Run, job: Job, change: Difference) -> bool:
    """Is it the same command for another file or branch, whose name is nothing like the first?"""
    old, new = _operands(failed.culprit[0]) & change.dropped, _operands(job) & change.added
    if (
        not failed.is_shell
        or change.manner
        or not (old and new)
        or advised(failed, change)
        or any("$" in word for word in old)
    ):
        return False
    names = [[PurePath(word).name[:100] for word in words] for words in (old, new)]
    return not any(get_close_matches(name, names[1], cutoff=0.5) for name in names[0])


def _operands(job: Job) -> set[str]:
    pairs = pairwise(("", *job.arguments))
    return {word for before, word in pairs if "-" not in (before[:1], word[:1]) and " " not in word} - {"."}


def advised(failed: Run, change: Difference) -> bool:
    """Is something new that the output suggests?"""
    offered = _offered(failed.excerpt) - set(failed.command.split())
    return any(word in offered for word in change.added if len(word) > 2 or word[0] == "-")


@lru_cache(maxsize=32)
def _offered(output: str) -> frozenset[str]:
    return frozenset(re.findall(r"[\w./:-]*\w", " ".join(_ADVICE.findall(output))))


def likeness(job: Job, other: Job) -> float:
    return overlap(f"{job.text} {job.script}", f"{other.text} {other.script}")


def overlap(text: str, other: str) -> float:
    words, others = _pieces(text), _pieces(other)
    return 2 * len(words & others) / max(1, len(words) + len(others))


@lru_cache(maxsize=256)
def _pieces(text: str) -> frozenset[str]:
    """Of an absolute path only the end counts: its folders are alike in any two commands."""
    text = re.sub(r"(?<![\w./\\])(?:[A-Z]:|~)?(?:[/\\][\w.@-]++)+(?=(?:[/\\][\w.@-]+){2})", " ", text[:3000])
    return frozenset(re.findall(r"[^\W_]+", text.lower().replace("2>&1", "")))


def akin(job: Job, other: Job) -> bool:
    """The same program by another name or way (`npm.cmd`, `node bin/mocha`), or one with the same operands."""
    renamed = job.tool == other.tool or job.program.startswith(other.program) or other.program.startswith(job.program)
    operands = [[word for word in one.arguments if word[:1] != "-"] for one in (job, other)]
    files = [word.rpartition("/")[2] for word in job.arguments[:4]]
    names = {*files, *(name.rpartition(".")[0] for name in files)}
    wrapped = (other.program in names and not aims_of(job) - aims_of(other)) or job.program in other.arguments
    return renamed or wrapped or (operands[0] == operands[1] != [])


def same_files(job: Job, other: Job) -> bool:
    """Does another program do such work on the very files that the failed one was given?"""
    alike = bool(aims_of(job) & aims_of(other) or (job.script and other.script))
    return alike and job.tool != other.tool and _files(job) == _files(other) != frozenset()


@lru_cache(maxsize=256)
def _files(job: Job) -> frozenset[str]:
    return frozenset(re.findall(r"(?<![\w./-])(?:[\w.-]*+/)++[\w-]++(?:\.\w+)+", " ".join(job.arguments)[:2000]))


def same_input(failed: Run, run: Run, job: Job) -> bool:
    return job.piped and _source(run, job) == _source(failed, failed.culprit[0])


def _same_subject(job: Job, other: Job) -> bool:
    subjects = [word for word in other.arguments if len(word) > 3 and word[0] not in "-/"]
    searches = job.tool != other.tool and job.program not in ("echo", "ls", "which", "find", "cat")
    return searches and any(_pieces(word) <= _pieces(job.text) for word in subjects)


def _source(run: Run, job: Job) -> str:
    """What is piped into the job."""
    return "".join(other.text for other, _ in run.before(job)[-1:]) if job.piped else ""


def _manner(run: Run, job: Job) -> set[str]:
    before = run.before(job)
    prepared = {other.text for other, purpose in before if purpose is Purpose.PREPARE and other.program != "set"}
    idle = _IDLE_LAUNCHERS - {run.missing_program}
    setting = {word for word in job.setting if word.partition(" ")[0] not in idle and word != "env"}
    scope = scope_of(job)
    place = {f"cd {run.call.path}"} if run.call.path else set()
    permission = {ESCALATED} if run.call.escalated else set()
    return {job.program, *scope.task, *scope.flags} | prepared | setting | place | permission


def _words(job: Job, failed: Run) -> set[str]:
    telling = (word for word in job.arguments if not COSMETIC.match(word) or failed.objects_to(word))
    words = {part for word in telling for part in _parts(word)}
    return words | set(filter(None, [job.script]))


def _parts(word: str) -> list[str]:
    return [word] if " " in word or word[:1] == "-" else list(filter(None, word.split(",")))
