"""A command that answers an error, after which the failed work may never be run again: an install, a formatter."""

import re
from collections.abc import Sequence

from hardwon.failures.abridge import names_in
from hardwon.failures.mining.alignment import difference
from hardwon.failures.mining.error_kinds import is_untidy
from hardwon.failures.mining.purposes import Purpose, edits_files, only_asks
from hardwon.failures.mining.retries import Retry, evades
from hardwon.failures.mining.runs import Run
from hardwon.failures.mining.scope import same_task, verbs_of
from hardwon.failures.mining.steps import Attempt, choose, file_name, part_of
from hardwon.text.shell import Job

PROMPTLY = 5
"""A remedy is among this many commands after its failure, looking around aside."""
_MENDS = re.compile(r"[ :](?:--)?fix\b")
_INSTALLS = frozenset({"install", "i", "ci", "add", "sync", "restore"})
# "Would reformat", "gofmt", but not `fmt.Println` or `--format=json`
_UNTIDY = re.compile(r"(?i)(?<![\w-])(?:re|un)?format(?:t\w+)?(?![\w=(])|fmt\b(?!\.\w)|prettier|whitespace|indent")
# "sh: tsc: not found", "No module named 'yaml'", "no such command: `watch`"
_LACKING = re.compile(
    r"(?i)command not found|: not found|no module named|cannot find (?:module|package)|no such command"
)


def remedy_of(failed: Run, run: Run, changes: Sequence[Attempt]) -> Retry | None:
    """The first job that the failure calls for, with the changes next to it and those before it that bear on it."""
    if failed.probed or failed.conflicted or not run.is_shell or run.signature == failed.signature:
        return None
    done = {job.text for job, _ in failed.jobs}
    ran = [(job, does) for job, does in (run.jobs if run.passed else run.before_culprit) if job.text not in done]
    job = next((job for job, does in ran if _is_called_for(job, does, failed)), None)
    if job is None or evades(run, job, failed) or run.still_shows(failed):
        return None
    wanted = [one for one, does in ran if one is job or does in (Purpose.PREPARE, Purpose.CHANGE, Purpose.FORMAT)]
    fix = choose(changes, failed, Attempt(run.turn, part_of(run, wanted)), only_related=True)
    return Retry(failed, run, job, False, difference(failed, run, job), fix, True, False, checked=False)


def _is_called_for(job: Job, purpose: Purpose, failed: Run) -> bool:
    culprit = failed.culprit[0]
    if purpose in (Purpose.LOOK, Purpose.PREPARE, Purpose.CHECK) or edits_files(job):
        return False
    if purpose is Purpose.FORMAT or (purpose is Purpose.CHANGE and _MENDS.search(job.text)):
        return _is_mendable(failed, purpose)
    if job.tool == culprit.tool and verbs_of(job)[:1] == verbs_of(culprit)[:1] and same_task(job, culprit):
        return False  # that is a retry
    if _is_spelt_out(job, failed):
        return not only_asks(job)
    if purpose is not Purpose.CHANGE or failed.about_code:
        return False
    return _supplies(job, failed) or _acts_on_the_subject(job, failed)


def _is_mendable(failed: Run, purpose: Purpose) -> bool:
    """A formatter follows most edits, so the complaint itself must be about tidiness."""
    if purpose is Purpose.FORMAT:
        return not failed.misused and bool(_UNTIDY.search(f"{failed.error}\n{failed.culprit[0].text[:60]}"))
    return not failed.misused and (is_untidy(failed.excerpt) or "fix" in failed.excerpt.lower())


def _is_spelt_out(job: Job, failed: Run) -> bool:
    """Does the output tell one to run it? The hints of a status that was printed along the way do not count."""
    verb = "".join(verbs_of(job)[:1])
    if verb not in job.arguments or verb not in failed.excerpt:
        return False
    words = " ".join((job.program, *job.arguments[: job.arguments.index(verb) + 1]))
    advice = failed.excerpt[max(0, failed.excerpt.find(failed.cause[:40])) :]
    return words in advice and words not in failed.command and f'(use "{words}' not in advice


def _supplies(job: Job, failed: Run) -> bool:
    """Does it install all that the project needs, or a package named after what is lacking: `pyyaml`, `cargo-watch`?"""
    if _INSTALLS.isdisjoint(verbs_of(job)) or not _LACKING.search(failed.cause):
        return False
    packages = [word.lower() for word in _operands(job) - _INSTALLS]
    lacking = re.findall(r"""['"`]@?([\w-]{2,})|([\w-]{2,})(?:: (?:command )?not found)?$""", failed.cause.lower())
    if not packages:
        return job.program != failed.missing_program and job.program in failed.command + failed.excerpt
    return any(name in package for name in map("".join, lacking) for package in packages)


def _acts_on_the_subject(job: Job, failed: Run) -> bool:
    """Is it given a file, a package or a program that the error names?"""
    changed = job.arguments[-1:] if job.program == "cp" else _operands(job)
    names = {re.split(r"(?<=\w)[@=<>\[]", file_name(word.rstrip("/")))[0] for word in changed}
    named = {word.rstrip(".") for word in re.findall(r"[\w.+-]+", failed.error)}
    shared = (names & named) - set(re.split(r"[/\\]", failed.turn.place.folder))
    return any(names_in(name) and (not name.isalpha() or _is_marked(name, failed.error)) for name in shared)


def _operands(job: Job) -> set[str]:
    return {word for word in job.arguments if word[:1] != "-" and " " not in word} - set(verbs_of(job)[:1])


def _is_marked(word: str, error: str) -> bool:
    """A plain word is a name only in quotes, in a path or after a colon."""
    return bool(re.search(rf"""['"`/]{word}\b|: {word}(?::|$)""", error, re.M))
