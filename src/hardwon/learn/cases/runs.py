"""A command as it was run: its jobs, whether it failed, and which job was to blame."""

import re
from functools import cached_property

from hardwon import signature
from hardwon.learn.cases.purposes import Purpose, purpose_of
from hardwon.learn.cases.scope import covers
from hardwon.learn.cases.shell import Job, jobs_of
from hardwon.types.turns import Call, Turn

_MISSING_PROGRAM = re.compile(
    r"command not found: ([\w.+-]+)|([\w.+-]+): (?:command )?not found$|'([\w.+-]+)' is not recognized", re.I
)
_PASSIVE = (Purpose.LOOK, Purpose.PREPARE)
MOST_LINES = 200


def error_of(signed: signature.Signature) -> str:
    """The key lines that the signature is made of. Any after those are only suspects."""
    return "\n".join(signed.key_lines[: signed.normalised.count("\n") + 1])


class Run:
    """A command turn that ran. `signature` is set if it failed and says why. It may have neither that nor `passed`."""

    def __init__(self, turn: Turn, call: Call) -> None:
        self.turn = turn
        self.command = call.text
        self.jobs = tuple((job, purpose_of(job)) for job in jobs_of(call.text))
        self.goals = tuple(
            (job, purpose)
            for job, purpose in self.jobs
            if purpose not in _PASSIVE and not (job.piped and purpose is not Purpose.CHANGE)
        ) or tuple((job, purpose) for job, purpose in self.jobs if purpose not in _PASSIVE)
        """The jobs that do the work, without those that only look or filter."""
        self.exit_code = 0 if call.outcome == "ok" else call.exit_code
        if call.outcome == "failed" and self._found_nothing():
            self.exit_code = 0
        signed = signature.sign(turn.text, call.text, self._status(call)) if self.goals else None
        asked_for_help = "--help" in call.text and "usage" in turn.text[:2000].lower()
        self.signature = signed.signature if signed and not (asked_for_help or signed.vague) else None
        self.error = error_of(signed) if signed else ""
        self.cause = self.error.partition("\n")[0]
        finished = self.exit_code == 0 or (call.outcome == "unknown" and bool(turn.text.strip()))
        self.passed = finished and not (signed and signed.signature)

    def _status(self, call: Call) -> int | None:
        return 1 if self.exit_code is None and call.outcome == "failed" else self.exit_code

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
        return (missing or named or tested or self.goals)[-1]

    @property
    def conflicted(self) -> bool:
        """A merge stopped half-way. It has changed the files, and is concluded by another command."""
        return self.signature is not None and "CONFLICT (" in self.error

    def does(self, purpose: Purpose) -> bool:
        return any(found is purpose for _, found in self.jobs)

    def repeats(self, failed: "Run") -> Job | None:
        """The job of this run that does the failed job's work again, if there is one."""
        culprit, _ = failed.culprit
        for job, _ in self.goals:
            if job.program == culprit.program == failed.missing_program or covers(job, culprit, failed.turn.text):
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
        return signature.normalise(self.cause)
