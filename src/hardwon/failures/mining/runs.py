"""A command as it was run: its jobs, whether it failed, and which job was to blame."""

import re
from collections.abc import Sequence
from copy import copy
from functools import cached_property

from hardwon import signature
from hardwon.failures.abridge import names_in
from hardwon.failures.mining.error_kinds import is_about_code, is_absence, is_misuse
from hardwon.failures.mining.purposes import Purpose, purpose_of
from hardwon.failures.mining.scope import covers, scope_of, verbs_of
from hardwon.text.shell import Job, jobs_of
from hardwon.types.turns import Call, Turn

MCP = "mcp__"
_MISSING_PROGRAM = re.compile(
    r"command not found: ([\w.+-]+)|([\w.+-]+): (?:command )?not found$|'([\w.+-]+)' is not recognized", re.I
)
# "$ tsc --noEmit" of bun and yarn, "> eslint ." of npm, "[lint] $ ruff check" of mise
_ANNOUNCED = re.compile(r"(?m)^(?:\[\S+\] )?[$>] ([a-z][^@\n]*)$")
_RULER = re.compile(r"([━─=_.])\1{4,}")
_PASSIVE = (Purpose.LOOK, Purpose.PREPARE)
MOST_LINES = 200


def error_of(signed: signature.Signature) -> str:
    """The key lines that the signature is made of."""
    return "\n".join(_RULER.sub(" ", line).strip() for line in signed.key_lines[: signed.normalised.count("\n") + 1])


class Run:
    """A command or an MCP call that ran. `signature` is set if it failed and says why.

    It may have neither that nor `passed`.
    """

    def __init__(self, turn: Turn, call: Call) -> None:
        self.turn, self.call = turn, call
        self.is_shell = call.kind == "command"
        self.command = call.text if self.is_shell else f"{call.tool} {call.text}"
        self.jobs: tuple[tuple[Job, Purpose], ...] = (
            tuple((job, purpose_of(job)) for job in jobs_of(call.text))
            if self.is_shell
            else ((Job(call.tool, _mcp_words(call.text), (), False, False, "", "", self.command), Purpose.RUN),)
        )
        active = tuple(job for job in self.jobs if job[1] not in _PASSIVE)
        self.goals = tuple(job for job in active if not job[0].piped or job[1] is Purpose.CHANGE) or active
        """The jobs that do the work, without those that only look or filter."""
        self.exit_code = 0 if call.outcome == "ok" else call.exit_code
        if call.background and not self.exit_code:  # the agent's notice can say 0 for a run that failed
            self.exit_code = None
        if call.outcome == "failed" and (not self.is_shell or self._found_nothing()):
            self.exit_code = int(not self.is_shell)
        signed = self._sign()
        self.error = error_of(signed) if signed else ""
        self.cause = self.error.partition("\n")[0]
        self.signature = signed.signature if signed and not (signed.vague or self._asked_for_help()) else None
        finished = (
            call.outcome == "ok" or self.exit_code == 0 or (call.outcome == "unknown" and bool(turn.text.strip()))
        )
        self.passed = finished and not (signed and signed.signature) and not self._ran_no_test()

    def _sign(self) -> signature.Signature | None:
        """Without an exit code the text must prove it: a call that the user answered in words is "failed" too."""
        if not self.jobs or (self.exit_code == 0 and not (self.is_shell and (self.goals or self._complainer()))):
            return None
        return signature.sign(self.turn.text, self.command if self.is_shell else "", self.exit_code, suspects=False)

    def _complainer(self) -> bool:
        return self.turn.text[:300].lstrip().startswith(tuple(f"{job.program}: " for job, _ in self.jobs))

    def _ran_no_test(self) -> bool:
        """Go passes a package in which the filter matches nothing."""
        idle = self.turn.text.count("[no tests to run]")
        return idle > 0 and idle >= f"\n{self.turn.text}".count("\nok ")

    def _asked_for_help(self) -> bool:
        return "--help" in self.command and "usage" in self.turn.text[:2000].lower()

    def _found_nothing(self) -> bool:
        """`make | grep error` exits with 1 when all is well."""
        return bool(self.jobs) and self.jobs[-1][0].program in ("grep", "rg") and not self.turn.text.strip()

    @cached_property
    def excerpt(self) -> str:
        return signature.excerpt(self.turn.text, self.command, self.exit_code)

    @cached_property
    def names(self) -> set[str]:
        return names_in(self.error) - names_in(self.turn.place.folder)

    @cached_property
    def missing_program(self) -> str:
        """The program or launcher of this command that the shell could not find."""
        found = _MISSING_PROGRAM.search(self.cause)
        name = found.group(found.lastindex or 0) if found else ""
        return name if any(name in (job.program, *" ".join(job.setting).split()) for job, _ in self.jobs) else ""

    @cached_property
    def culprit(self) -> tuple[Job, Purpose]:
        """The job that most likely failed. In doubt the last one, since its passing shows that all passed."""
        return self._suspects[-1]

    def in_hindsight(self, later: "Run") -> "Run":
        """The next try can show better than the output which job was meant: that which alone was changed.

        A job that only prepares the shell fails on behalf of the work after it.
        """
        if len(self.jobs) < 2 or self.about_code:
            return self
        culprit, purpose = self.culprit
        old, new = (
            [goal for goal in run.goals if goal not in other.goals] for run, other in ((self, later), (later, self))
        )
        if purpose is Purpose.PREPARE and self.goals and all(job.program != culprit.program for job, _ in later.jobs):
            meant = self.goals[0]
        elif (
            self.guessed and self.culprit in later.goals and len(old) == len(new) == 1 and _differ(old[0][0], new[0][0])
        ):
            meant = old[0]
        else:
            return self
        other = copy(self)
        other.culprit = meant
        return other

    @property
    def guessed(self) -> bool:
        """Nothing in the output says which of several jobs failed."""
        return len(self._suspects) > 1

    @cached_property
    def _suspects(self) -> Sequence[tuple[Job, Purpose]]:
        if len(self.jobs) == 1:
            return self.jobs
        missing = [job for job in self.jobs if job[0].program == self.missing_program]
        speaker = self.cause.partition(" ")[0].removesuffix(":")
        named = [job for job in self.jobs if speaker == job[0].program and self.cause[len(speaker) :][:1] in ": "]
        code = is_about_code(self.error, self.excerpt)
        inline = re.search(r'File "<(?:string|stdin)>"|\[eval\]', self.excerpt)
        scripted = [job for job in self.jobs if inline and job[0].script and job[1] is not Purpose.RECORD]
        possible = self.jobs if not code and is_misuse(self.error, self.excerpt, "") else self.goals
        blamed = [job for job in named or possible if not code and self._quotes(job[0])]
        launched = [job for job in self.goals if speaker in " ".join(job[0].setting).split()][:1]
        hooked = [job for job in self.goals if job[0].program == "git" and "commit" in job[0].arguments[:3]]
        hooked = hooked if hooked and re.search("hook|pre-commit", self.turn.text) else []
        tested = [goal for goal in self.goals if goal[1] in (Purpose.CHECK, Purpose.RUN)]
        mentioned = [goal for goal in self.goals if len(self.goals) > 1 and self._mentions(goal[0], goal in tested)]
        first_blamed = sorted(
            blamed, key=lambda job: (job not in self.goals, not self._names_task(job[0]), job not in mentioned)
        )[:1]
        suspects = (missing, scripted, first_blamed, named, launched, hooked, mentioned, tested, self.goals, self.jobs)
        return next(filter(None, suspects))

    def _names_task(self, job: Job) -> bool:
        return any(task in self.cause for task in scope_of(job).task)

    def _quotes(self, job: Job) -> bool:
        with_task = job.arguments and f"{job.program} {job.arguments[0]} " in f"{self.cause} ".replace('"', " ")
        return bool(with_task) or any(map(self._blames, (job.program, *job.arguments)))

    def _blames(self, argument: str) -> bool:
        """Does the error quote it, or end with it?"""
        if argument.startswith("=="):  # zsh takes it for a program's path
            return self.cause.endswith(f" {argument[1:]} not found")
        if re.fullmatch(r"-\w", argument):
            return self.cause.rstrip("'").endswith((f"-- {argument[1]}", f"-- '{argument[1]}"))
        parts = (part for part in argument[:300].split(",") if len(part) > 2 and part in self.cause)
        return any(
            re.search(rf"""['"`]{re.escape(part)}['"`]|: (?:\./)?{re.escape(part)}(?::|$)""", self.cause)
            for part in parts
        )

    def _mentions(self, job: Job, anywhere: bool) -> bool:
        """A job that seldom fails is suspected only if the output ends with it."""
        word = (scope_of(job).task or (job.program,))[0]
        text = self.excerpt[0 if anywhere else -200 :].lower()
        return word in text if len(word) > 4 else word in re.findall(r"[a-z]+", text)

    @cached_property
    def misused(self) -> bool:
        """The complaint is about how the program was called."""
        job = self.culprit[0]
        named = any(map(self._blames, (job.program, *scope_of(job).task))) or any(map(self.objects_to, job.arguments))
        return is_misuse(self.error, self.excerpt, job.program) or (named and not self.about_code)

    def objects_to(self, word: str) -> bool:
        """Is it a flag that the error names, other than by repeating the command?"""
        name = word.partition("=")[0].lstrip("-")
        if word[:2] != "--" or len(name) < 4 or name not in self.error or self.culprit[0].text[:60] in self.error:
            return False
        return bool(re.search(rf"""(?:--|['"`]){re.escape(name)}(?![\w-])""", self.error))

    @cached_property
    def unknown_task(self) -> bool:
        """The program has no such subcommand or script."""
        said = re.findall(r"[\w:-]*\w", self.cause.partition(" ")[2])
        return self.misused and not self.about_code and any(word in said for word in verbs_of(self.culprit[0]))

    @cached_property
    def about_code(self) -> bool:
        return is_about_code(self.error, self.excerpt) and not self.culprit[0].script

    @cached_property
    def probed(self) -> bool:
        """It only looked, and got an answer. `grep -P` on macOS is a failure; `ls` of a missing folder is not."""
        looked = self.culprit[1] is Purpose.LOOK
        return looked and ((is_absence(self.cause) and not self.missing_program) or not self.misused)

    @property
    def conflicted(self) -> bool:
        """A merge stopped half-way. It has changed the files, and is concluded by another command."""
        return self.signature is not None and "CONFLICT (" in self.error

    @property
    def before_culprit(self) -> tuple[tuple[Job, Purpose], ...]:
        """In `sed -i … && make` the change stays, whatever becomes of `make`."""
        return self.before(self.culprit[0]) if self.signature else ()

    def does(self, purpose: Purpose) -> bool:
        return any(found is purpose for _, found in self.jobs)

    def before(self, job: Job) -> tuple[tuple[Job, Purpose], ...]:
        return self.jobs[: [other for other, _ in self.jobs].index(job)]

    def rivals(self, failed: "Run") -> list[Job]:
        """The jobs that may stand in for the failed one."""
        return [job for job, _ in (self.goals if failed.culprit in failed.goals else self.jobs)]

    def repeats(self, failed: "Run") -> Job | None:
        """The job of this run that does the failed job's work again, if there is one."""
        culprit, purpose = failed.culprit
        if purpose is Purpose.LOOK or not self.is_shell:
            return next((job for job, _ in self.jobs if job.text == culprit.text), None)
        for job in reversed(self.rivals(failed)):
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
        for job, purpose in self.goals:
            if purpose is Purpose.CHECK and job.program != failed.culprit[0].program and job.program in failed.opening:
                lines = [failed.script] if failed.script else failed.opening.split("\n")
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


def _differ(job: Job, other: Job) -> bool:
    """Is it the same program, told something else?"""
    return job.tool == other.tool and job.text != other.text and not job.script


def _mcp_words(arguments: str) -> tuple[str, ...]:
    return tuple(re.findall(r"""[^\s"{}\[\],:=]+""", arguments[:2000]))
