"""What a later run says about an earlier failure. These rules only propose; `chances` decides."""

import re
from collections.abc import Sequence

from msgspec import Struct

from hardwon.failures.harm import WEAKENS, harm_of
from hardwon.failures.mining.alignment import (
    ESCALATED,
    RELATED,
    Difference,
    advised,
    blamed,
    counterpart,
    difference,
    kept,
    likeness,
    lost,
    other_subject,
    overlap,
    same_files,
)
from hardwon.failures.mining.error_kinds import is_outside, stops_early
from hardwon.failures.mining.purposes import Purpose, only_asks, purpose_of
from hardwon.failures.mining.runs import Run
from hardwon.failures.mining.scope import includes, places_of, same_task, scope_of, verbs_of
from hardwon.failures.mining.steps import Attempt, Fix, choose, file_name, is_aside, working_part
from hardwon.text.shell import Job

SOON = 10
"""A corrected command follows its mistake within this many commands."""
NEXT = 3
"""Within this many, it can also show which job had failed."""
LONG_TEXT = 200
"""Two subcommands that are given the same long text are two ways to one end."""

# git commit --no-verify, mvn -DskipTests, pytest --deselect, ansible-playbook --syntax-check
_EVASION = re.compile(
    r"--no-verify|\b(?:HUSKY|HK|LEFTHOOK)=0|\bSKIP=|skip-?tests?\b|test\.skip| -x test\b|--deselect|--ignore[ =]"
    r"|-exec[ =]|passWithNo|--(?:syntax-check|dry-run|collect-only|no-run|list-?\w*|markers|new-from-\w+|exit-zero)\b",
    re.I,
)
_CONCLUDES = re.compile(r"git (?:\S+ --continue|commit)\b")
_CHANGING: tuple[Purpose, ...] = (Purpose.CHANGE, Purpose.FORMAT)


class Retry(Struct, frozen=True):
    """A run in which the failed work was tried again, and the error was gone."""

    failed: Run
    run: Run
    job: Job
    same_work: bool
    """It does all that the failed job did. If not, it only resembles it."""
    change: Difference
    fix: Fix
    is_step: bool
    """The run is the fix or a part of it, and not only its check."""
    corrects: bool
    """It is the failed command put right, and changes nothing else."""
    checked: bool = True
    """If not, the run is only a remedy, and nothing shows that the error is gone."""


def retry_of(failed: Run, run: Run, changes: Sequence[Attempt], distance: int) -> Retry | None:
    """`changes` were made since the failure, and `distance` counts the commands."""
    if not (run.passed or run.signature) or run.is_shell != failed.is_shell:
        return None
    if not run.goals and (distance > SOON or failed.about_code) and failed.culprit in failed.goals:
        return None
    if run.signature == failed.signature:
        return None
    if distance <= NEXT and not changes:
        failed = failed.in_hindsight(run)
    concluding = [job for job, _ in run.goals if failed.conflicted and run.passed and _CONCLUDES.match(job.text)]
    repeating = concluding[-1] if concluding else run.repeats(failed)
    job = repeating or (counterpart(failed, run) if distance <= SOON and _may_correct(failed, run) else None)
    if job is None or not _shows_it_gone(failed, run, job):
        return None
    changes = [one for one in changes if not is_aside(one, failed)]
    change = difference(failed, run, job)
    acts = bool(concluding) or _acts(failed, run, job, changes)
    if repeating:
        corrects = _is_put_right(failed, run, job, change, changes)
    else:
        if not _may_stand_in(failed, run, job, change, changes):
            return None
        set_up = not change.manner and any(one.purpose is Purpose.CHANGE and not one.path for one in changes)
        corrects = bool(blamed(failed, change)) or not (set_up or choose(changes, failed).related)
    if corrects and not acts and not _explains(failed, job, change):
        if not repeating:
            return None
        corrects = False
    if failed.probed and not (corrects and _finds_it(failed, job, change)):
        return None
    if not (acts or corrects):
        return Retry(failed, run, job, bool(repeating), change, choose(changes, failed), False, False)
    # Where the command itself was wrong, only what bears on the error can have helped too.
    # A new flag may have been the fix, or the server that was started meanwhile: then both are steps.
    swapped = all(any(" " not in word for word in words) for words in (change.dropped, change.added - change.manner))
    reworded = swapped or blamed(failed, change) or (change.manner and (failed.misused or ESCALATED in change.manner))
    unchanged = acts and not (concluding or reworded) and purpose_of(job) not in _CHANGING
    misspelt = not repeating or ESCALATED in change.manner or (failed.misused and not is_outside(failed.error))
    own = Attempt(run.turn, working_part(failed, run, job, whole=change.respelt, with_job=not unchanged))
    fix = choose(changes, failed, own, only_related=misspelt and not acts)
    # `git pull` is what to do before `git push`, and not what to do instead.
    culprit = failed.culprit[0]
    renamed = failed.unknown_task and "install" not in verbs_of(job)
    instead = renamed or job.tool != culprit.tool or same_task(job, culprit)
    return Retry(failed, run, job, bool(repeating), change, fix, True, instead and not acts and len(fix.groups) == 1)


def _may_correct(failed: Run, run: Run) -> bool:
    """A cheap early no, for most pairs."""
    culprit = failed.culprit[0]
    if failed.probed or failed.about_code:
        return any(job.tool == culprit.tool and (failed.probed or does in _CHANGING) for job, does in run.jobs)
    return not _is_scribble(failed)


def _shows_it_gone(failed: Run, run: Run, job: Job) -> bool:
    if (
        evades(run, job, failed)
        or _runs_elsewhere(run, job, failed)
        or _filters_out(run, failed)
        or run.still_shows(failed)
    ):
        return False
    if run.passed:
        return True
    if any(run.objects_to(word) for word in job.arguments if word not in failed.culprit[0].arguments):
        return False  # refused for a new flag, it never got as far
    order = [other for other, _ in run.jobs]
    hidden = run.missing_program or (stops_early(run.error) and not stops_early(failed.excerpt))
    place, stopped = order.index(job), order.index(run.culprit[0])
    return place < stopped or (place == stopped and not hidden)


def _acts(failed: Run, run: Run, job: Job, changes: Sequence[Attempt]) -> bool:
    """Does the run change something on its way to the check, or repair what the failed job only reported?"""
    changed = any(change.purpose is Purpose.CHANGE for change in changes)
    changing: set[Purpose] = {Purpose.CHANGE} if changed or is_outside(failed.error) else set(_CHANGING)
    if not changed and failed.culprit[1] is Purpose.RECORD and not is_outside(failed.error):
        changing.add(Purpose.RECORD)
    done = {(other.text, other.script) for other, _ in failed.before_culprit}
    before = run.before(job)
    new = [(other, purpose) for other, purpose in before if (other.text, other.script) not in done]
    if any(purpose in changing for _, purpose in new):
        return True
    builds = any(purpose is Purpose.RUN and not (other.script or only_asks(other)) for other, purpose in new)
    if builds and not changes and job.text == failed.culprit[0].text:
        return True
    return failed.culprit[1] is Purpose.CHECK and purpose_of(job) in changing and job.tool == failed.culprit[0].tool


def _is_put_right(failed: Run, run: Run, job: Job, change: Difference, changes: Sequence[Attempt]) -> bool:
    """For the same work: is it the difference that made it pass?"""
    culprit = failed.culprit[0]
    if job.tool != culprit.tool or not change:
        return False
    changed = any(one.purpose is Purpose.CHANGE for one in changes)
    if failed.misused:
        return not changed or bool(change.manner or blamed(failed, change))
    if changed or not run.passed or not includes(scope_of(job).targets, scope_of(culprit).targets):
        return False
    if not change.added:  # less work, as when a filter is left out
        relaunched = any(word not in job.setting for word in culprit.setting)
        return bool(blamed(failed, change)) or relaunched or _drops_a_flag(failed, change)
    if failed.about_code:  # a test that passes in a folder that it was already in is flaky
        return any(not word.startswith("cd ") for word in change.manner) or culprit.setting != job.setting
    return True


def _may_stand_in(failed: Run, run: Run, job: Job, change: Difference, changes: Sequence[Attempt]) -> bool:
    """Where the code was at fault, or has been edited since, other work that passes proves nothing."""
    culprit, purpose = failed.culprit
    repairs = job.tool == culprit.tool and purpose_of(job) in _CHANGING and purpose is Purpose.CHECK
    repairs = repairs and "test" not in culprit.text.partition("/")[0]
    if repairs or failed.about_code or failed.conflicted:
        return repairs
    if failed.guessed and overlap(failed.command, run.command) < RELATED:
        return False
    if not (run.passed or job.tool == culprit.tool):
        return False
    gone, relaunched = blamed(failed, change), failed.misused and bool(set(job.setting) - set(culprit.setting))
    if job.tool == culprit.tool and not same_task(job, culprit):
        same_text = len(culprit.text + culprit.script) > LONG_TEXT and likeness(job, culprit) > 0.6
        answers = same_text or advised(failed, change) or (failed.unknown_task and bool(gone))
        answers = answers and not is_outside(failed.error)
    else:
        answers = bool(gone) or failed.misused or advised(failed, change) or job.tool != culprit.tool
        answers = answers or kept(failed, job) > 0.5
    return answers and bool(change) and (bool(gone) or relaunched or not any(one.path for one in changes))


def _explains(failed: Run, job: Job, change: Difference) -> bool:
    """Could the difference be why it works now? Doing less, or something else, explains nothing."""
    culprit = failed.culprit[0]
    if other_subject(failed, job, change):
        return False
    if ESCALATED in change.manner or failed.misused or (advised(failed, change) and not failed.about_code):
        return True
    if job.tool != culprit.tool and (is_outside(failed.error) or same_files(job, culprit) or job.text in culprit.text):
        return True
    if _drops_a_flag(failed, change):
        return True
    reworded = {
        word for word in change.dropped if " " in word and word in failed.excerpt and word not in culprit.script
    }
    return bool(change.added) and not lost(failed, change) - {culprit.program, culprit.script} - reworded


def _drops_a_flag(failed: Run, change: Difference) -> bool:
    """`checkout -b x`, then `checkout x`. A check without one of its flags is only laxer."""
    acts = failed.culprit[1] in (Purpose.CHANGE, Purpose.RECORD) and not is_outside(failed.error)
    return acts and not change.added and bool(change.dropped) and all(word[0] == "-" for word in change.dropped)


def _is_scribble(failed: Run) -> bool:
    """A throwaway script that is rewritten until it runs teaches nothing, unless it had a name wrong."""
    job, purpose = failed.culprit
    wrong_name = re.search(r"(?i)module|import|require", failed.cause)
    return bool(job.script) and purpose is Purpose.RUN and not (wrong_name or failed.missing_program)


def _finds_it(failed: Run, job: Job, change: Difference) -> bool:
    """A look that found nothing is a failure only if the very thing is then found elsewhere, or in other quotes."""
    sought = {tuple(re.split(r"[/\\]", word)[-2:]) for word in change.dropped if file_name(word) in failed.cause}
    found = {tuple(re.split(r"[/\\]", word)[-2:]) for word in change.added}
    return change.respelt or (job.program == failed.culprit[0].program and bool(sought & found))


def evades(run: Run, job: Job, failed: Run) -> bool:
    """Switching a check off is no fix."""
    manner = " ".join([*(other.typed for other, purpose in run.before(job) if purpose is Purpose.PREPARE), job.typed])
    if _EVASION.search(manner) and not _EVASION.search(failed.command):
        return True
    new = set(job.arguments) - set(failed.culprit[0].arguments)
    flagged = failed.culprit[1] is Purpose.RECORD and any(word[:1] == "-" for word in new)
    return flagged and harm_of(job.typed) == WEAKENS != harm_of(failed.command)


def _runs_elsewhere(run: Run, job: Job, failed: Run) -> bool:
    """In another folder or namespace, or without a switch such as `E2E=1`, the same words may be other work."""
    places, old_places = places_of(job), places_of(failed.culprit[0])
    left = [
        value for flag, value in old_places.items() if places.get(flag, value) not in (value, "") and " " not in value
    ]
    if job.host and not failed.culprit[0].host and any(word.startswith("ssh ") for word in job.setting):
        return not failed.missing_program
    if failed.misused or job.script:
        return any(value not in failed.error for value in left)
    switches = {word for word in failed.culprit[0].setting if re.fullmatch(r"\w+=(?:1|true|yes|on)", word)}
    here, there = _folder(run), _folder(failed)
    apart = here and there and not (here.endswith(there) or there.endswith(here) or there.startswith(here))
    return bool(apart or left or switches - set(job.setting))


def _filters_out(run: Run, failed: Run) -> bool:
    """After `| grep x` or `| wc -l`, would the failure have shown if it had still been there?"""
    if failed.misused and not failed.about_code and run.turn.text.strip():
        return False  # a command that does not start prints nothing to filter
    for job, _ in run.jobs:
        if job.piped and job.program == "wc":
            return run.turn.text.strip() != "0"
        if job.piped and job.program in ("grep", "rg") and not any(re.match(r"-\w*v", word) for word in job.arguments):
            wanted = re.findall(r"[a-z_][\w-]+", " ".join(word for word in job.arguments if word[:1] != "-").lower())
            if wanted and not any(word in failed.turn.text.lower() for word in wanted):
                return True
    return False


def _folder(run: Run) -> str:
    return next((job.arguments[-1].rstrip("/") for job, _ in run.jobs if job.program == "cd" and job.arguments), "")
