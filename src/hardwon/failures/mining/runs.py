"""A command as it was run: its jobs, whether it failed, and which job was to blame."""

import re
from functools import cached_property

from hardwon import signature
from hardwon.failures.mining.error_kinds import is_absence
from hardwon.failures.mining.purposes import Purpose, purpose_of
from hardwon.failures.mining.scope import covers, scope_of
from hardwon.text.shell import Job, jobs_of
from hardwon.types.turns import Call, Turn

_MISSING_PROGRAM = re.compile(
    r"command not found: ([\w.+-]+)|([\w.+-]+): (?:command )?not found$|'([\w.+-]+)' is not recognized", re.I
)
# "$ tsc --noEmit" of bun and yarn, "> eslint ." of npm, "[lint] $ ruff check" of mise
_ANNOUNCED = re.compile(r"(?m)^(?:\[\S+\] )?[$>] ([a-z][^@\n]*)$")
_RULER = re.compile(r"([━─=_])\1{4,}")
_PASSIVE = (Purpose.LOOK, Purpose.PREPARE)
MOST_LINES = 200


def error_of(signed: signature.Signature) -> str:
    """The key lines that the signature is made of."""
    return "\n".join(_RULER.sub("", line).strip() for line in signed.key_lines[: signed.normalised.count("\n") + 1])


class Run:
    """A command turn that ran. `signature` is set if it failed and says why. It may have neither that nor `passed`."""

    def __init__(self, turn: Turn, call: Call) -> None:
        self.turn = turn
        self.command = call.text
        self.jobs = tuple((job, purpose_of(job)) for job in jobs_of(call.text))
        self.goals: tuple[tuple[Job, Purpose], ...] = tuple(
            (job, purpose)
            for job, purpose in self.jobs
            if purpose not in _PASSIVE and not (job.piped and purpose is not Purpose.CHANGE)
        ) or tuple((job, purpose) for job, purpose in self.jobs if purpose not in _PASSIVE)
        """The jobs that do the work, without those that only look or filter, unless one of those was misused."""
        self.goals = self._misused_looker() or self.goals
        self.exit_code = 0 if call.outcome == "ok" else call.exit_code
        if call.outcome == "failed" and self._found_nothing():
            self.exit_code = 0
        # Without an exit code the text must prove it: a call that the user answered in words is "failed" too.
        signed = signature.sign(turn.text, call.text, self.exit_code, suspects=False) if self.goals else None
        self.error = error_of(signed) if signed else ""
        self.cause = self.error.partition("\n")[0]
        self.signature = signed.signature if signed and not (signed.vague or self._only_looked()) else None
        finished = self.exit_code == 0 or (call.outcome == "unknown" and bool(turn.text.strip()))
        self.passed = finished and not (signed and signed.signature) and not self._ran_no_test()

    def _ran_no_test(self) -> bool:
        """Go passes a package in which the filter matches nothing."""
        idle = self.turn.text.count("[no tests to run]")
        return idle > 0 and idle >= f"\n{self.turn.text}".count("\nok ")

    def _misused_looker(self) -> tuple[tuple[Job, Purpose], ...]:
        """`grep -P` on macOS is worth a case. `ls` of a missing folder is not."""
        first = self.turn.text[:300].lstrip().partition("\n")[0]
        lookers = tuple(job for job in self.jobs if job[1] is Purpose.LOOK and first.startswith(f"{job[0].program}: "))
        return lookers[-1:] if lookers and not is_absence(first) else ()

    def _only_looked(self) -> bool:
        """The complaint is a help text that was asked for, or comes from a job that only looked around."""
        if "--help" in self.command and "usage" in self.turn.text[:2000].lower():
            return True
        return self.cause.endswith("== not found") or any(  # zsh, to `echo ===`
            self.cause.startswith(f"{job.program}: ")
            or any(self.cause.endswith(f"found: {word}") for word in job.arguments)
            for job, purpose in self.jobs
            if purpose is Purpose.LOOK and (job, purpose) not in self.goals
        )

    def _found_nothing(self) -> bool:
        """`make | grep error` exits with 1 when all is well."""
        return bool(self.jobs) and self.jobs[-1][0].program in ("grep", "rg") and not self.turn.text.strip()

    @cached_property
    def excerpt(self) -> str:
        return signature.excerpt(self.turn.text, self.command, self.exit_code)

    @cached_property
    def missing_program(self) -> str:
        """The program or launcher of this command that the shell could not find."""
        found = _MISSING_PROGRAM.search(self.cause)
        name = found.group(found.lastindex or 0) if found else ""
        return name if any(name in (job.program, *" ".join(job.setting).split()) for job, _ in self.jobs) else ""

    @cached_property
    def culprit(self) -> tuple[Job, Purpose]:
        """The job that most likely failed. In doubt the last one, since its passing shows that all passed."""
        missing = [goal for goal in self.goals if goal[0].program == self.missing_program]
        named = [goal for goal in self.goals if self.cause.startswith(f"{goal[0].program}: ")]
        tested = [goal for goal in self.goals if goal[1] in (Purpose.CHECK, Purpose.RUN)]
        mentioned = [goal for goal in self.goals if len(self.goals) > 1 and self._mentions(goal[0], goal in tested)]
        return (missing or named or mentioned or tested or list(self.goals))[-1]

    def _mentions(self, job: Job, anywhere: bool) -> bool:
        """A job that seldom fails is suspected only if the output ends with it."""
        word = (scope_of(job).task or (job.program,))[0]
        return word in re.findall(r"[a-z]+", self.excerpt[0 if anywhere else -200 :].lower())

    @property
    def conflicted(self) -> bool:
        """A merge stopped half-way. It has changed the files, and is concluded by another command."""
        return self.signature is not None and "CONFLICT (" in self.error

    @property
    def changed_before_failing(self) -> bool:
        """In `sed -i … && make` the change stays, whatever becomes of `make`."""
        before = self.jobs[: self.jobs.index(self.culprit)] if self.signature else ()
        return any(purpose is Purpose.CHANGE for _, purpose in before)

    def does(self, purpose: Purpose) -> bool:
        return any(found is purpose for _, found in self.jobs)

    def rivals(self, failed: "Run") -> list[Job]:
        """The jobs that may stand in for the failed one."""
        return [job for job, _ in (self.jobs if failed.culprit[1] is Purpose.LOOK else self.goals)]

    def repeats(self, failed: "Run") -> Job | None:
        """The job of this run that does the failed job's work again, if there is one."""
        culprit, _ = failed.culprit
        for job in self.rivals(failed):
            if job.program == culprit.program == failed.missing_program or covers(job, culprit, failed.turn.text):
                return job
        return self._runs_script(failed.script) or self._runs_part_of(failed)

    @cached_property
    def opening(self) -> str:
        """What was printed just before the error."""
        end = max(0, self.turn.text.find(self.cause[:40]))
        return self.turn.text[max(0, end - 4000) : end]

    @cached_property
    def script(self) -> str:
        """The inner command that a task runner or a git hook announced last before the error."""
        announced = _ANNOUNCED.findall(self.opening)
        return announced[-1].strip() if announced else ""

    def _runs_script(self, script: str) -> Job | None:
        if script:
            announced = [line.strip() for line in _ANNOUNCED.findall(self.turn.text[:4000])]
            for job, purpose in self.goals:
                if purpose is Purpose.CHECK and (job.text == script or script in announced):
                    return job
        return None

    def _runs_part_of(self, failed: "Run") -> Job | None:
        """The tool that a task runner echoed before the error, now run by itself: `pytest` after `make test`."""
        lines = [failed.script] if failed.script else failed.opening.split("\n")
        for job, purpose in self.goals:
            if purpose is Purpose.CHECK and job.program != failed.culprit[0].program:
                inner = (one for line in lines if job.program in line for one in jobs_of(line.rpartition("]> ")[2]))
                if any(covers(job, one, failed.turn.text) for one in inner):
                    return job
        return None

    def still_shows(self, failed: "Run") -> bool:
        """Is the failure's most telling line in this output, whatever else went wrong?"""
        clues = sorted(re.findall(r"[A-Za-z_]{4,}", failed.gist), key=len)[-3:]
        if not all(clue in self.turn.text for clue in clues):
            return False
        lines = [line for line in self.turn.text.split("\n") if all(clue in line for clue in clues)]
        return any(failed.gist in signature.normalise(line) for line in lines[:MOST_LINES])

    @cached_property
    def gist(self) -> str:
        """Without its label, since a laxer run says the same as a warning."""
        return signature.normalise(self.cause).removeprefix("error: ")
