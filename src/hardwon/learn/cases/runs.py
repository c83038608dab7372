"""A command as it was run, and what a later run says about an earlier one's failure."""

import re
from functools import cached_property

from hardwon import signature
from hardwon.learn.cases.purposes import Purpose, purpose_of
from hardwon.learn.cases.shell import Job, jobs_of
from hardwon.types.turns import Call, Turn

_MISSING_PROGRAM = re.compile(
    r"command not found: ([\w.+-]+)|([\w.+-]+): (?:command )?not found|'([\w.+-]+)' is not recognized", re.I
)
# git commit --no-verify, mvn -DskipTests, pytest --deselect, make || true
_EVASION = re.compile(
    r"--no-verify|\bHUSKY=0|\bSKIP=|skip-?tests?\b|--deselect|--ignore[ =]|-exec[ =]true|passWithNo", re.I
)
# pytest -k name, go test -run Name, jest -t name
_FILTER = re.compile(r"-{1,2}(?:run|k|t|m|g|grep|filter|tests?|test-?name-?pattern)(?:=|$)", re.I)
# Flags that change how much is printed or run, and so cannot be why a command works.
_COSMETIC = re.compile(
    r"-{1,2}(?:[vqxs]+|xvs|verbose|quiet|silent|tb|count|timeout|no-header|(?:no-)?colou?r|reporter|maxfail|race)(?:=|$)"
)
_SUBCOMMAND = re.compile(r"[a-z][a-z:-]*")
_EVERYTHING = frozenset({".", "./", "./...", "..."})


class Run:
    """A command turn that ran, with its signature if it failed."""

    def __init__(self, turn: Turn, call: Call) -> None:
        self.turn = turn
        self.command = call.text
        self.exit_code = call.exit_code if call.outcome != "ok" else 0
        self.jobs = tuple((job, purpose_of(job)) for job in jobs_of(call.text))
        self.goals = tuple(
            (job, purpose)
            for job, purpose in self.jobs
            if purpose not in (Purpose.LOOK, Purpose.PREPARE) and not (job.piped and purpose is Purpose.CHECK)
        )
        self.signed = signature.sign(turn.text, call.text, self.exit_code) if self.goals else None
        self.signature = self.signed.signature if self.signed else None
        self.passed = self.signature is None and call.outcome != "failed"

    @cached_property
    def excerpt(self) -> str:
        return signature.excerpt(self.turn.text, self.command, self.exit_code)

    @cached_property
    def error(self) -> str:
        return "\n".join(self.signed.key_lines) if self.signed else ""

    @cached_property
    def missing_program(self) -> str:
        found = _MISSING_PROGRAM.search(self.error)
        name = found.group(found.lastindex or 0) if found else ""
        return (
            name if any(name == job.program or name in " ".join(job.setting).split() for job, _ in self.goals) else ""
        )

    @cached_property
    def culprit(self) -> tuple[Job, Purpose]:
        """The job that most likely failed. In doubt the last one, since its passing shows that all passed."""
        missing = [goal for goal in self.goals if goal[0].program == self.missing_program]
        named = [goal for goal in self.goals if re.search(rf"(?m)^{re.escape(goal[0].program)}:", self.error)]
        tested = [goal for goal in self.goals if goal[1] in (Purpose.CHECK, Purpose.RUN)]
        return (missing or named or tested or self.goals)[-1]

    def does(self, purpose: Purpose) -> bool:
        return any(found is purpose for _, found in self.jobs)

    def evades(self, failed: "Run") -> bool:
        return bool(_EVASION.search(self.command)) and not _EVASION.search(failed.command)

    def repeats(self, failed: "Run") -> Job | None:
        """The job of this run that does the failed job's work again, if there is one."""
        culprit, _ = failed.culprit
        for job, _ in self.goals:
            if job.program == culprit.program and (failed.missing_program or _covers(job, culprit, failed.turn.text)):
                return job
        return None

    def still_shows(self, failed: "Run") -> bool:
        """Is the failure's most telling line in this output, whatever else went wrong?"""
        line = signature.normalise(failed.error.partition("\n")[0])
        words = re.findall(r"[A-Za-z_]{4,}", line)
        clue = max(words, key=len, default="")
        return any(signature.normalise(shown) == line for shown in self.turn.text.split("\n") if clue in shown)


def same_task(job: Job, other: Job) -> bool:
    return job.program == other.program and _scope(job)[0] == _scope(other)[0]


def novelties(run: Run, job: Job, failed: Run) -> set[str]:
    """What `run` adds to the failed command that could make it work: variables, launchers, folders and flags."""

    def parts(of: Run, main: Job) -> set[str]:
        prepared = {other.text for other, purpose in of.jobs if purpose is Purpose.PREPARE}
        flags = {word for word in main.arguments if word.startswith("-")}
        setting = {word for word in main.setting if not re.match(r"g?timeout |time$|env$", word)}
        return prepared | setting | {flag for flag in flags if not _COSMETIC.match(flag) and not _FILTER.match(flag)}

    return parts(run, job) - parts(failed, failed.culprit[0])


def _covers(job: Job, failed: Job, output: str) -> bool:
    """Does `job` do all that `failed` did, or at least the part that its output complains about?"""
    if job.arguments == failed.arguments:
        return True
    (task, targets, filters), (failed_task, failed_targets, failed_filters) = _scope(job), _scope(failed)
    if task != failed_task:
        return False
    if not targets or targets & _EVERYTHING:
        wide_enough = purpose_of(failed) is not Purpose.RUN or bool(task) or not failed_targets
    else:
        wide_enough = bool(failed_targets) and all(
            any(wanted.startswith(target.removesuffix("...")) for target in targets) for wanted in failed_targets
        )
        if purpose_of(failed) is Purpose.CHECK and not wide_enough:
            wide_enough = any(_blamed(target, output) for target in targets)
    return wide_enough and (
        not filters
        or failed_filters <= filters != set()
        and bool(failed_filters)
        or any(_blamed(name, output) for name in filters)
    )


def _blamed(target: str, output: str) -> bool:
    name = re.split(r"::|/", target.strip("./^$"))[-1]
    return len(name) > 2 and any(
        name in line and re.search(r"fail|error|panic|✗|×|✕|:\d+", line, re.I) for line in output.split("\n")
    )


def _scope(job: Job) -> tuple[tuple[str, ...], set[str], set[str]]:
    """A job's subcommands, the things that it works on, and the names that it selects among them."""
    task: list[str] = []
    targets: set[str] = set()
    filters: set[str] = set()
    before = ""
    for word in job.arguments:
        if _FILTER.match(word) and "=" in word:
            filters.update(word.partition("=")[2].split("|"))
        elif _FILTER.fullmatch(before) and job.program != "git":
            filters.update(word.split("|"))
        elif word.startswith("-") or word[:1].isdigit() or " " in word:
            pass
        elif (
            _SUBCOMMAND.fullmatch(word)
            and not targets
            and not before.startswith("-")
            and len(task) < 1 + (before == "run")
        ):
            task.append(word)
        elif not before.startswith("-") or _COSMETIC.match(before) or re.search(r"[./]", word):
            targets.add(word.removeprefix("./") if word not in _EVERYTHING else word)
        before = word
    return tuple(word for word in task if word != "run"), targets, filters
