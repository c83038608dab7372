"""Following each failure of a transcript until it is fixed, goes away by itself or is left behind."""

import re
from dataclasses import dataclass, field

from hardwon.failures.abridge import names_in
from hardwon.failures.events import CASE, EXPLANATION, FAILURE, HINT
from hardwon.failures.mining import intent
from hardwon.failures.mining.chances import Signals, Weights, chance, fitted_weights, signals_of
from hardwon.failures.mining.findings import case_of, finding, symptom_of
from hardwon.failures.mining.purposes import Purpose
from hardwon.failures.mining.remarks import remark
from hardwon.failures.mining.remedies import PROMPTLY, remedy_of
from hardwon.failures.mining.retries import SOON, Retry, evades, retry_of
from hardwon.failures.mining.runs import MCP, Run
from hardwon.failures.mining.steps import Attempt, change_of, choose
from hardwon.failures.types import LIKELY, Explanation, Failure, Finding, HintGiven
from hardwon.ids import stable_id
from hardwon.signature.status import hides_status
from hardwon.types.turns import Call, Position, Turn

VERSION = 2
PATIENCE = 120
"""Turns after which a failure that did not show again is given up."""
LEAD_UP = 12
"""Turns before a failure that can show that it was wanted."""
EXPLANATION_WAIT = 3
MOST_REMARKS = 8
MOST_CHECKS = 3
POSSIBLE = 0.25
"""Other work with a lower chance is no case. One below `LIKELY` is kept in doubt, until it is seen again."""

# "(case 8aaae5b6)" from a hook, "[8aaae5b6, shop]" from `mem context`
_HINTED = re.compile(r"(?:\bcase |^\[)([0-9a-f]{8})\b", re.M)


@dataclass(eq=False)
class _Episode:
    """The latest occurrence of a failure, and what has happened since."""

    failed: Run
    start: Turn
    """The first turn that it depends on."""
    expires: int
    expected: bool
    earlier: tuple[Run, ...] = ()
    """Other commands that showed the same failure, the oldest first. Any of them can show that it is gone."""
    changes: list[Attempt] = field(default_factory=list)
    said: list[Turn] = field(default_factory=list)
    others: set[str] = field(default_factory=set)
    """The names in the errors around it."""
    runs: int = 0
    work: int = 0
    """Those of the runs that did more than look."""
    gone_after: int | None = None
    """How many of the changes had been made when the same work first got past the error."""
    checked: int = 0
    best: float = 0.0
    case: Finding | None = None
    """The likeliest so far. The episode stays while a better one may come, or this one be refuted or explained."""
    remedy: Finding | None = None
    """A case without a check. It stands unless the failure shows again."""
    passed: bool = False
    settled: bool = False
    """The same work got past the error, so no later case can be better."""
    explained: bool = False
    names: set[str] = field(default_factory=set)

    @property
    def interrupted(self) -> bool:
        return any(turn.role == "user" for turn in self.said)


class CaseMiner:
    """Mines one transcript. A case depends only on the turns from shortly before its failure, so feeding can resume."""

    def __init__(self, weights: Weights | None = None) -> None:
        self._weights = weights or fitted_weights()
        self._episodes: list[_Episode] = []
        self._waiting: list[_Episode] = []
        """Their remedies are held back for a turn, since the check mostly comes next."""
        self._lead_up: dict[int, Turn] = {}
        self._turns = 0

    @property
    def resume(self) -> Position | None:
        """Where the oldest failure that is still open can be read again."""
        turns = (*(episode.start for episode in self._episodes + self._waiting), *self._lead_up.values())
        return min((turn.resume for turn in turns), key=lambda position: position.offset, default=None)

    def feed(self, turn: Turn) -> list[Finding]:
        if turn.role == "recalled":
            found = _HINTED.search(turn.text)
            return [finding(HINT, turn, (), HintGiven(found[1], turn.line))] if found else []
        waiting, self._waiting = self._waiting, []
        findings = self._read(turn)
        return [episode.remedy for episode in waiting if episode.remedy and episode.best < LIKELY] + findings

    def _read(self, turn: Turn) -> list[Finding]:
        self._turns += 1
        self._episodes = [episode for episode in self._episodes if episode.expires >= self._turns]
        self._lead_up.pop(self._turns - LEAD_UP, None)
        call = turn.call
        if call is None:
            return self._heard(turn)
        if call.kind == "edit" and call.outcome in ("ok", "unknown"):
            self._lead_up[self._turns] = turn
            self._note(Attempt(turn, call.text, call.path or call.tool))
        return self._ran(Run(turn, call)) if self._matters(call) else []

    def weigh(self, retry: Retry, signals: Signals) -> float:
        """The chance that a proposal is the real fix."""
        return chance(signals, self._weights["real"])

    def _matters(self, call: Call) -> bool:
        if call.outcome == "refused" or not (call.kind == "command" or call.tool.startswith(MCP)):
            return False
        return bool(call.outcome != "ok" or self._episodes or self._lead_up or call.background) or hides_status(
            call.text
        )

    def _note(self, change: Attempt) -> None:
        for episode in self._episodes:
            episode.changes.append(change)

    def _heard(self, turn: Turn) -> list[Finding]:
        findings, agent = [], turn.role == "agent"
        if agent and intent.announces(turn.text):
            self._lead_up[self._turns] = turn
        for episode in list(self._episodes):
            if episode.case and episode.passed and not episode.explained:
                episode.explained = True
                if (
                    text := agent
                    and self._turns - episode.checked <= EXPLANATION_WAIT
                    and remark(turn.text, episode.names, episode.others)
                ):
                    sources = (turn.id, episode.case.id)
                    findings.append(finding(EXPLANATION, episode.failed.turn, sources, Explanation(sources[1], text)))
            if episode.settled and episode.passed:
                self._episodes.remove(episode)
            else:
                if agent and not (episode.said or episode.runs) and intent.welcomes(turn.text, episode.failed):
                    episode.expected = True
                episode.said.append(turn)
        return findings

    def _ran(self, run: Run) -> list[Finding]:
        opened, findings = self._open(run) if run.signature else (None, [])
        for episode in list(self._episodes):
            findings += self._follow(episode, run)
            self._note_remedy(episode, run)
        if self._episodes and (change := change_of(run)):
            self._note(change)
        self._episodes += [opened] if opened else []
        if run.does(Purpose.CHECK) or run.does(Purpose.RUN):
            self._lead_up.clear()
        return findings

    def _open(self, run: Run) -> tuple[_Episode, list[Finding]]:
        """Record an occurrence, and end the episodes that it proves wrong."""
        lead_up, patience = list(self._lead_up.values()), 2 * SOON if run.probed else PATIENCE
        new = _Episode(run, [*lead_up, run.turn][0], self._turns + patience, intent.was_expected(run, lead_up))
        tried, sources, refutes = (), (), []
        for episode in list(self._episodes):
            again = episode.failed.signature == run.signature and not run.probed
            if episode.remedy and (again or run.still_shows(episode.failed)):
                refutes.append(episode.remedy.id)
                episode.remedy = None
            if again and not episode.settled:
                sure = [change for change in episode.changes if change.purpose not in (Purpose.RUN, Purpose.RECORD)]
                fix = choose([] if episode.case else sure, run)
                tried, sources = fix.steps, tuple(change.turn.id for change in fix.changes)
                shown = (*episode.earlier, episode.failed)
                new.earlier = tuple(other for other in shown if other.culprit[0].text != run.culprit[0].text)[
                    -MOST_CHECKS:
                ]
                new.expected = new.expected or episode.expected
                new.start = episode.start if new.earlier or episode.expected else new.start
                self._episodes.remove(episode)
            elif episode.case and episode.settled and not episode.passed and (again or run.still_shows(episode.failed)):
                refutes.append(episode.case.id)
                self._episodes.remove(episode)
            elif not again and not run.probed:
                episode.others |= run.names
                new.others |= episode.failed.names if episode.runs < MOST_CHECKS else set()
        if (run.probed or new.expected) and not refutes:
            return new, []
        return new, [
            finding(FAILURE, run.turn, sources, Failure(symptom_of(run), tried, tuple(refutes), run.turn.line))
        ]

    def _follow(self, episode: _Episode, run: Run) -> list[Finding]:
        if (episode.settled and episode.passed) or run.is_shell != episode.failed.is_shell:
            return []
        episode.runs += 1
        episode.work += bool(run.goals)
        changes = episode.changes[: episode.gone_after]
        found = (retry_of(shown, run, changes, episode.runs) for shown in (episode.failed, *episode.earlier))
        retry = max(filter(None, found), key=lambda one: one.same_work, default=None)
        if retry is None:
            if run.passed and run.goals and (job := run.repeats(episode.failed)) and evades(run, job, episode.failed):
                episode.expires = min(episode.expires, self._turns + SOON)  # what follows is other work
            return []
        over = retry.same_work and run.passed
        findings = [] if episode.settled or not retry.fix.groups else self._judge(episode, retry)
        if over and not (episode.settled and episode.passed):
            self._episodes.remove(episode)
        elif retry.same_work and not retry.is_step and episode.gone_after is None:
            episode.gone_after = len(changes)
        return findings

    def _note_remedy(self, episode: _Episode, run: Run) -> None:
        wanted = not (episode.remedy or episode.expected) and episode.best < LIKELY and episode.work <= PROMPTLY
        if wanted and run.goals and (retry := remedy_of(episode.failed, run, episode.changes)):
            signals = signals_of(retry, max(episode.work, 1), episode.interrupted)
            if (real := self.weigh(retry, signals)) >= LIKELY:
                id_ = stable_id("remedy", episode.failed.turn.id, run.turn.id)
                episode.remedy = self._case(episode, retry, signals, real, id_)
                self._waiting.append(episode)

    def _judge(self, episode: _Episode, retry: Retry) -> list[Finding]:
        failed, run = episode.failed, retry.run
        if episode.expected and not _mends_the_setup(retry):
            return []
        signals = signals_of(retry, max(episode.work, 1), episode.interrupted)
        real = self.weigh(retry, signals)
        if retry.same_work:  # what looked like the fix has now been checked
            borne_out = [case for case in (episode.case, episode.remedy) if case and _builds_on(retry, case)]
            real = 1 - (1 - real) * (1 - max((case.data.get("chance", 1) for case in borne_out), default=0))
        least = LIKELY if not run.passed else 0.0 if retry.same_work else POSSIBLE
        to_beat = episode.best if episode.passed or not run.passed else 0.0
        if real <= max(least, to_beat) or (to_beat >= LIKELY and not retry.same_work):
            return []
        id_ = stable_id(CASE.name, failed.turn.id, run.turn.id) if episode.case else ""
        episode.case = self._case(episode, retry, signals, real, id_)
        episode.best, episode.passed, episode.settled = real, run.passed, retry.same_work
        episode.checked, episode.explained = self._turns, False
        if run.passed and real >= LIKELY:
            episode.expires = self._turns + (EXPLANATION_WAIT if retry.same_work else 2 * SOON)
        return [episode.case]

    def _case(self, episode: _Episode, retry: Retry, signals: Signals, real: float, id_: str) -> Finding:
        failed, run = episode.failed, retry.run
        episode.names = names_in("\n".join((failed.error, *(step.text for step in retry.fix.steps))))
        said = (turn for turn in episode.said[:MOST_REMARKS] if turn.role == "agent")
        remarks = ((turn.id, remark(turn.text, episode.names, episode.others)) for turn in said)
        speaker, diagnosis = next((found for found in remarks if found[1]), (run.turn.id, ""))
        case = case_of(failed, retry, real, chance(signals, self._weights["reusable"]), diagnosis, episode.interrupted)
        sources = (*(change.turn.id for change in retry.fix.changes), run.turn.id, speaker)
        return finding(CASE, failed.turn, sources, case, id_)


def _builds_on(retry: Retry, case: Finding) -> bool:
    steps = {step["text"] for step in case.data["steps"]}
    return any(step.text in steps for step in retry.fix.steps)


def _mends_the_setup(retry: Retry) -> bool:
    """A test that was meant to fail can still fail for want of a tool."""
    commands = all(step.kind == "command" for step in retry.fix.steps)
    about_setup = retry.same_work and (not retry.corrects or bool(retry.change.manner))
    return commands and about_setup and retry.failed.misused
