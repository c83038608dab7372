"""Following each failure of a transcript until it is fixed, goes away by itself or is left behind."""

from dataclasses import dataclass, field

import msgspec

from hardwon import signature
from hardwon.ids import stable_id
from hardwon.learn.cases.remarks import remark
from hardwon.learn.cases.runs import Run
from hardwon.learn.cases.steps import Change, change_of, choose, command_text
from hardwon.learn.cases.verdicts import Verdict, doubt_about, is_own_fix, judge
from hardwon.types.cases import Case, Explanation, Failure, Finding, Symptom
from hardwon.types.turns import Position, Turn

PATIENCE = 120
"""Turns after which a failure that did not show again is given up."""
EXPLANATION_WAIT = 3


@dataclass
class _Episode:
    """The latest occurrence of a failure, and what has happened since."""

    failed: Run
    expires: int
    changes: list[Change] = field(default_factory=list)
    said: list[Turn] = field(default_factory=list)
    runs: int = 0
    case: Case | None = None
    """Set once the failure is gone. The episode stays while it may yet come back, or be explained."""


class CaseMiner:
    """Mines one transcript. A case depends only on the turns from its failure on, so feeding can resume there."""

    def __init__(self) -> None:
        self._episodes: list[_Episode] = []
        self._turns = 0

    @property
    def resume(self) -> Position | None:
        """Where the oldest failure that is still open can be read again."""
        return self._episodes[0].failed.turn.resume if self._episodes else None

    def feed(self, turn: Turn) -> list[Finding]:
        self._turns += 1
        self._episodes = [episode for episode in self._episodes if episode.expires >= self._turns]
        call = turn.call
        if call is None:
            return self._heard(turn)
        if call.kind == "command" and call.outcome != "refused":
            return self._ran(Run(turn, call))
        if call.kind == "edit" and call.outcome in ("ok", "unknown"):
            self._note(Change(turn, call.text, call.path or call.tool))
        return []

    def flush(self) -> list[Finding]:
        """Nothing is held back, so a file read in parts gives the same findings as the whole."""
        return []

    def _note(self, change: Change) -> None:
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
        findings = [self._failure(run)] if run.signature else []
        for episode in list(self._episodes) if run.goals else ():
            findings += self._follow(episode, run)
        if run.signature:
            self._episodes.append(_Episode(run, self._turns + PATIENCE))
        if change := change_of(run):
            self._note(change)
        return findings

    def _failure(self, run: Run) -> Finding:
        """Record an occurrence, and end the episodes that it proves wrong."""
        tried, sources, refutes = (), (), []
        for episode in list(self._episodes):
            again = episode.failed.signature == run.signature
            if episode.case is None and again:
                fix = choose([change for change in episode.changes if change.certain], run)
                tried, sources = fix.steps, fix.sources
                self._episodes.remove(episode)
            elif episode.case and not episode.case.passed and (again or run.still_shows(episode.failed)):
                refutes.append(stable_id("case", episode.failed.turn.id))
                self._episodes.remove(episode)
        return _finding("failure", run.turn, sources, Failure(_symptom(run), tried, tuple(refutes)))

    def _follow(self, episode: _Episode, run: Run) -> list[Finding]:
        episode.runs += 1
        verdict = judge(run, episode.failed, episode.runs)
        if verdict is Verdict.NONE:
            return []
        if episode.case:
            if verdict is not Verdict.MOVED_ON and not episode.case.passed:
                self._episodes.remove(episode)
            return []
        finding = None if verdict is Verdict.EVADED else self._close(episode, run, verdict)
        if finding is None and verdict is not Verdict.MOVED_ON:
            self._episodes.remove(episode)
        return [finding] if finding else []

    def _close(self, episode: _Episode, run: Run, verdict: Verdict) -> Finding | None:
        failed = episode.failed
        own = [Change(run.turn, run.command)] if is_own_fix(run, failed, verdict, episode.changes) else []
        fix = choose(episode.changes + own, failed)
        if not fix.steps:
            return None
        about = (failed.error, *(step.text for step in fix.steps))
        remarks = ((turn.id, remark(turn.text, about)) for turn in reversed(episode.said) if turn.role == "agent")
        speaker, diagnosis = next((found for found in remarks if found[1]), (run.turn.id, ""))
        passed = verdict is not Verdict.MOVED_ON
        doubt = doubt_about(fix, failed, passed, interrupted=any(turn.role == "user" for turn in episode.said))
        episode.case = Case(_symptom(failed), fix.steps, command_text(run.command), passed, doubt, diagnosis)
        if passed:
            episode.expires = self._turns + EXPLANATION_WAIT
        return _finding("case", failed.turn, (*fix.sources, run.turn.id, speaker), episode.case)


def _explanation(failed: Run, case: Case, turn: Turn) -> list[Finding]:
    text = remark(turn.text, (failed.error, *(step.text for step in case.steps))) if turn.role == "agent" else ""
    if not text:
        return []
    return [_finding("explanation", failed.turn, (turn.id,), Explanation(stable_id("case", failed.turn.id), text))]


def _symptom(run: Run) -> Symptom:
    return Symptom(command_text(run.command), run.excerpt, run.signature or "", signature.VERSION, run.exit_code)


def _finding(kind: str, failure: Turn, sources: tuple[str, ...], data: msgspec.Struct) -> Finding:
    sources = tuple(dict.fromkeys((failure.id, *sources)))
    plain = msgspec.json.decode(msgspec.json.encode(data))
    return Finding(kind, stable_id(kind, failure.id), sources, failure.time, failure.line, plain)
