"""Following each failure of a transcript until it is fixed, goes away by itself or is left behind."""

from dataclasses import dataclass, field

import msgspec

from hardwon import signature
from hardwon.failures.events import CASE, EXPLANATION, FAILURE
from hardwon.failures.mining.objections import doubt_about
from hardwon.failures.mining.purposes import Purpose
from hardwon.failures.mining.remarks import remark
from hardwon.failures.mining.reruns import Rerun, is_own_fix, judge
from hardwon.failures.mining.runs import Run
from hardwon.failures.mining.steps import Attempt, Fix, change_of, choose, command_text
from hardwon.failures.types import Case, Explanation, Failure, Finding, Symptom
from hardwon.ids import stable_id
from hardwon.types.events import EventType, T
from hardwon.types.turns import Position, Turn

PATIENCE = 120
"""Turns after which a failure that did not show again is given up."""
EXPLANATION_WAIT = 3
MOST_REMARKS = 8
MOST_CHECKS = 3


@dataclass(eq=False)
class _Episode:
    """The latest occurrence of a failure, and what has happened since."""

    failed: Run
    expires: int
    earlier: tuple[Run, ...] = ()
    """Other commands that showed the same failure, the oldest first. Any of them can show that it is gone."""
    changes: list[Attempt] = field(default_factory=list)
    said: list[Turn] = field(default_factory=list)
    runs: int = 0
    case: Case | None = None
    """Set once the failure is gone. The episode stays while it may yet come back, or be explained."""
    held: Finding | None = None
    """A case that waits for the check to pass, since nothing else ties its steps to the failure."""


class CaseMiner:
    """Mines one transcript. A case depends only on the turns from its failure on, so feeding can resume there."""

    def __init__(self) -> None:
        self._episodes: list[_Episode] = []
        self._turns = 0

    @property
    def resume(self) -> Position | None:
        """Where the oldest failure that is still open can be read again."""
        turns = (run.turn for episode in self._episodes for run in (*episode.earlier, episode.failed))
        return min((turn.resume for turn in turns), key=lambda position: position.offset, default=None)

    def feed(self, turn: Turn) -> list[Finding]:
        self._turns += 1
        self._episodes = [episode for episode in self._episodes if episode.expires >= self._turns]
        call = turn.call
        if call is None:
            return self._heard(turn)
        if call.kind == "command" and call.outcome != "refused":
            return self._ran(Run(turn, call))
        if call.kind == "edit" and call.outcome in ("ok", "unknown"):
            self._note(Attempt(turn, call.text, call.path or call.tool))
        return []

    def flush(self) -> list[Finding]:
        """The end of a file decides nothing, so a file read in parts gives the same findings as the whole."""
        return []

    def _note(self, change: Attempt) -> None:
        for episode in self._episodes:
            episode.changes.append(change)

    def _heard(self, turn: Turn) -> list[Finding]:
        findings = []
        for episode in list(self._episodes):
            if episode.case is None:
                episode.said.append(turn)
            elif episode.case.passed:
                self._episodes.remove(episode)
                findings += _explanation(episode.failed, episode.case, turn)
        return findings

    def _ran(self, run: Run) -> list[Finding]:
        earlier = self._other_checks(run)
        findings = [self._failure(run)] if run.signature else []
        for episode in list(self._episodes):
            if run.rivals(episode.failed):
                findings += self._follow(episode, run)
        if change := change_of(run):
            self._note(change)
        if run.signature:
            self._episodes.append(_Episode(run, self._turns + PATIENCE, earlier))
        return findings

    def _other_checks(self, run: Run) -> tuple[Run, ...]:
        for episode in self._episodes:
            if episode.case is None and episode.failed.signature == run.signature:
                runs = (*episode.earlier, episode.failed)
                return tuple(other for other in runs if other.culprit != run.culprit)[-MOST_CHECKS:]
        return ()

    def _failure(self, run: Run) -> Finding:
        """Record an occurrence, and end the episodes that it proves wrong."""
        tried, sources, refutes = (), (), []
        for episode in list(self._episodes):
            again = episode.failed.signature == run.signature
            if episode.case is None and again:
                fix = choose(
                    [change for change in episode.changes if change.purpose not in (Purpose.RUN, Purpose.RECORD)], run
                )
                tried, sources = fix.steps, tuple(change.turn.id for change in fix.changes)
                self._episodes.remove(episode)
            elif episode.case and not episode.case.passed and (again or run.still_shows(episode.failed)):
                refutes += [] if episode.held else [stable_id("case", episode.failed.turn.id)]
                self._episodes.remove(episode)
        return _finding(FAILURE, run.turn, sources, Failure(_symptom(run), tried, tuple(refutes)))

    def _follow(self, episode: _Episode, run: Run) -> list[Finding]:
        episode.runs += 1
        if episode.case and episode.case.passed:
            return []
        verdicts = ((judge(run, shown, episode.runs), shown) for shown in (episode.failed, *episode.earlier))
        verdict, shown = next((found for found in verdicts if found[0] is not Rerun.NONE), (Rerun.NONE, run))
        if verdict is Rerun.NONE or (episode.case and verdict is Rerun.MOVED_ON):
            return []
        if episode.case:
            self._episodes.remove(episode)
            return [episode.held] if episode.held else []
        changes = episode.changes
        if is_own_fix(run, shown, verdict, changes):
            # A new flag may have been the fix, or the server that was started meanwhile: then both are steps.
            only_runs = {change.purpose for change in changes} == {Purpose.RUN}
            unsure = only_runs and verdict is Rerun.PASSED and not shown.missing_program
            changes = [*changes, Attempt(run.turn, run.command, purpose=Purpose.RUN if unsure else Purpose.CHANGE)]
        fix = choose(changes, episode.failed)
        if fix.steps:
            return self._close(episode, run, fix, passed=verdict is not Rerun.MOVED_ON)
        if verdict is not Rerun.MOVED_ON:
            self._episodes.remove(episode)
        return []

    def _close(self, episode: _Episode, run: Run, fix: Fix, passed: bool) -> list[Finding]:
        failed = episode.failed
        about = (failed.error, *(step.text for step in fix.steps))
        remarks = ((turn.id, remark(turn.text, about)) for turn in episode.said[:MOST_REMARKS] if turn.role == "agent")
        speaker, diagnosis = next((found for found in remarks if found[1]), (run.turn.id, ""))
        doubt = doubt_about(fix, failed, episode.said)
        episode.case = Case(_symptom(failed), fix.steps, command_text(run.command), passed, doubt, diagnosis)
        sources = (*(change.turn.id for change in fix.changes), run.turn.id, speaker)
        finding = _finding(CASE, failed.turn, sources, episode.case)
        if passed:
            episode.expires = self._turns + EXPLANATION_WAIT
        elif not fix.related:
            episode.held = finding
            return []
        return [finding]


def _explanation(failed: Run, case: Case, turn: Turn) -> list[Finding]:
    text = remark(turn.text, (failed.error, *(step.text for step in case.steps))) if turn.role == "agent" else ""
    if not text:
        return []
    case_id = stable_id("case", failed.turn.id)
    return [_finding(EXPLANATION, failed.turn, (turn.id, case_id), Explanation(case_id, text))]


def _symptom(run: Run) -> Symptom:
    return Symptom(
        command_text(run.command), run.error, run.excerpt, run.signature or "", signature.VERSION, run.exit_code
    )


def _finding(kind: EventType[T], failure: Turn, sources: tuple[str, ...], data: T) -> Finding:
    sources = tuple(dict.fromkeys((failure.id, *sources)))
    plain = msgspec.json.decode(msgspec.json.encode(data))
    return Finding(kind.name, stable_id(kind.name, failure.id), sources, failure.time, failure.line, plain)


VERSION = 1
