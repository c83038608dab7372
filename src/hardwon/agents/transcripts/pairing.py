"""Joining each tool call to its result, which may come much later, earlier, in pieces or never."""

import re
from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from hardwon.agents.transcripts.dialect import Answered, Asked, Ended, Event, Ran, Result, Said, Stopped, exited

PATIENCE = 400
"""How many events a call waits for its result. Waiting has to end, or every later run would read from that call."""
_EVENTS_PER_PROMPT = PATIENCE // 3 + 1
_LINE_NUMBER = re.compile(r"^ *\d+[\t→]", re.MULTILINE)

Paired = Said | Ran


class _Running(Struct):
    """A command that returned before it ended, with its output so far."""

    asked: Asked
    key: str
    output: list[str]
    ending: Ended | None = None
    reported: bool = False


class Pairing:
    """Turns a file's events into messages and finished calls."""

    def __init__(self, interpret: Callable[[Asked, Answered], Result]) -> None:
        self._interpret = interpret
        self._clock = 0
        # Both hold the time on the clock at which each entry came, and are in that order.
        self._halves: dict[str, tuple[int, Asked | Answered]] = {}
        self._running: dict[str, tuple[int, _Running]] = {}

    def is_idle(self) -> bool:
        """Nothing is awaited, so a new `Pairing` would behave from here on as this one does."""
        return not (self._halves or self._running)

    def add(self, event: Event) -> list[Paired]:
        steps = self._report_running() if self._running and _moves_on(event) else []
        if isinstance(event, (Asked, Answered)):
            steps += self._join(event)
        elif isinstance(event, (Said, Ran)):
            steps.append(event)
        elif isinstance(event, Ended):
            steps += self._end(event)
        self._clock += _EVENTS_PER_PROMPT if _is_prompt(event) else 1
        for waiting in (self._halves, self._running):
            while waiting and waiting[oldest := next(iter(waiting))][0] + PATIENCE < self._clock:
                del waiting[oldest]
        return steps

    def _join(self, half: Asked | Answered) -> list[Paired]:
        _, other = self._halves.pop(half.call_id, (0, None))
        if isinstance(other, Asked) and isinstance(half, Answered):
            return self._finish(other, half)
        if isinstance(other, Answered) and isinstance(half, Asked):
            return self._finish(half, other)
        self._halves[half.call_id] = self._clock, half
        return []

    def _finish(self, asked: Asked, answered: Answered) -> list[Paired]:
        if not asked.calls:
            return []
        result = self._interpret(asked, answered)
        if asked.polls in self._running and result.outcome != "refused" and not result.partial:
            _, command = self._running.pop(asked.polls)
            command.output.append(result.text)
        else:
            command = _Running(asked, answered.key, [result.text])
        if result.running:
            self._running.pop(result.running, None)
            self._running[result.running] = self._clock, command
            return []
        steps = _ran(answered.key, command.asked, "".join(command.output), result)
        if asked.peeks in self._running and result.outcome == "ok" and self._running[asked.peeks][1].ending:
            self._running[asked.peeks][1].output.append(_LINE_NUMBER.sub("", result.text))
            steps += self._report(asked.peeks)
        return steps + [Said(f"{answered.key} said {n}", role, text) for n, (role, text) in enumerate(result.said)]

    def _end(self, ended: Ended) -> list[Paired]:
        for handle, (_, command) in self._running.items():
            if ended.name in (handle, command.asked.call_id):
                if ended.text is None:  # it is reported once more when its output is read, or the agent moves on
                    started = [] if command.reported or command.ending else self._report(handle)
                    command.ending, command.reported = ended, False
                    return started
                command.ending = ended
                return self._report(handle) if command.reported else []
        return []

    def _report_running(self) -> list[Paired]:
        """The agent may never ask after these commands. If an outcome comes after all, it is a second turn."""
        unreported = [handle for handle, (_, command) in self._running.items() if not command.reported]
        return [step for handle in unreported for step in self._report(handle)]

    def _report(self, handle: str) -> list[Paired]:
        _, command = self._running[handle]
        if command.ending:
            del self._running[handle]
            asked, text = command.asked, command.ending.text
            if text is None:
                asked = replace(asked, calls=[replace(call, background=True) for call in asked.calls])
                text = "".join(command.output)
            return _ran(f"{command.key} ended", asked, text, exited(text, command.ending.exit_code))
        command.reported = True
        return _ran(command.key, command.asked, "".join(command.output), Result("", "unknown"))


def _is_prompt(event: Event) -> bool:
    return isinstance(event, Said) and event.role == "user"


def _moves_on(event: Event) -> bool:
    if isinstance(event, Asked):
        return not (event.polls or event.peeks)
    return _is_prompt(event) or isinstance(event, Stopped)


def _ran(key: str, asked: Asked, text: str, result: Result) -> list[Paired]:
    steps: list[Paired] = []
    for number, call in enumerate(asked.calls):
        # An edit either applies or is rejected: it has no failure to learn from.
        outcome = "refused" if call.kind == "edit" and result.outcome == "failed" else result.outcome
        exit_code = result.exit_code if call.kind == "command" else None
        steps.append(
            Ran(f"{key} {number}", replace(call, outcome=outcome, exit_code=exit_code), "" if number else text)
        )
    return steps
