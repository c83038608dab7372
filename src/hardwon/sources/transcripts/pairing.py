"""Joining each tool call to its result, which may come much later, earlier, in pieces or never."""

from collections.abc import Callable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from hardwon.sources.transcripts.dialect import Answered, Asked, Event, Ran, Result, Said, Stopped

PATIENCE = 400
"""How many events a call waits for its result. Waiting has to end, or every later run would read from that call."""
_EVENTS_PER_PROMPT = PATIENCE // 3 + 1


class _Running(Struct):
    """A command that returned before it ended, with its output so far."""

    asked: Asked
    key: str
    output: list[str]
    reported: bool = False


class Pairing:
    """Turns a file's events into messages and finished calls."""

    def __init__(self, interpret: Callable[[Asked, Answered], Result]) -> None:
        self._interpret = interpret
        self._clock = 0
        self._halves: dict[str, tuple[int, Asked | Answered]] = {}
        self._running: dict[str, tuple[int, _Running]] = {}

    @property
    def idle(self) -> bool:
        """Nothing is awaited, so a new `Pairing` would behave from here on as this one does."""
        return not (self._halves or self._running)

    def add(self, event: Event) -> Iterator[Said | Ran]:
        prompt = isinstance(event, Said) and event.role == "user"
        moved_on = prompt or isinstance(event, Stopped) or (isinstance(event, Asked) and not event.polls)
        if self._running and moved_on:
            yield from self._report_running()
        if isinstance(event, Asked | Answered):
            yield from self._join(event)
        elif not isinstance(event, Stopped):
            yield event
        self._clock += _EVENTS_PER_PROMPT if prompt else 1
        for waiting in (self._halves, self._running):
            while waiting and waiting[oldest := next(iter(waiting))][0] + PATIENCE < self._clock:
                del waiting[oldest]

    def _join(self, half: Asked | Answered) -> Iterator[Said | Ran]:
        _, other = self._halves.pop(half.call_id, (0, None))
        if isinstance(other, Asked) and isinstance(half, Answered):
            yield from self._finish(other, half)
        elif isinstance(other, Answered) and isinstance(half, Asked):
            yield from self._finish(half, other)
        else:
            self._halves[half.call_id] = self._clock, half

    def _finish(self, asked: Asked, answered: Answered) -> Iterator[Said | Ran]:
        result = self._interpret(asked, answered)
        if asked.polls in self._running and result.outcome != "refused" and not result.partial:
            _, command = self._running.pop(asked.polls)
            command.output.append(result.text)
        else:
            command = _Running(asked, answered.key, [result.text])
        if result.running:
            self._running.pop(result.running, None)  # the dictionary stays in order of age
            self._running[result.running] = self._clock, command
            return
        yield from _ran(answered.key, command, result)
        for number, (role, text) in enumerate(result.said):
            yield Said(f"{answered.key} said {number}", role, text)

    def _report_running(self) -> Iterator[Ran]:
        """The agent may never ask after these commands. If it does, their outcome is a second turn."""
        for _, command in self._running.values():
            if not command.reported:
                command.reported = True
                yield from _ran(command.key, command, Result("", "unknown"))


def _ran(key: str, command: _Running, result: Result) -> Iterator[Ran]:
    text = "".join(command.output)
    for number, call in enumerate(command.asked.calls):
        # An edit either applies or is rejected: it has no failure to learn from.
        outcome = "refused" if call.kind == "edit" and result.outcome == "failed" else result.outcome
        exit_code = result.exit_code if call.kind == "command" else None
        yield Ran(f"{key} {number}", replace(call, outcome=outcome, exit_code=exit_code), text)
