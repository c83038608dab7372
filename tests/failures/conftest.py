import msgspec
import pytest

from hardwon.failures.events import EVENTS
from hardwon.failures.mining.miner import CaseMiner
from hardwon.failures.sightings import sightings
from hardwon.failures.track_record import known_failures
from hardwon.types.events import Event
from hardwon.types.turns import Call, Turn

SHAPES = {kind.name: kind.shape for kind in EVENTS}


class Talk:
    """Turns as a reader yields them, mined and folded without a store."""

    def __init__(self):
        self.talks = [[]]
        self.weights = None

    def anew(self):
        self.talks.append([])
        return self

    def say(self, text, role="agent", call=None):
        number = sum(map(len, self.talks)) + 1
        time = f"2026-03-02T{number // 60:02}:{number % 60:02}:00.000Z"
        self.talks[-1].append(Turn(f"turn {number}", role, text, time, number, call))
        return self

    def run(self, command, output="fine", code=0, **fields):
        return self.say(
            output, "tool", Call("command", "Bash", command, "failed" if code else "ok", exit_code=code, **fields)
        )

    def mcp(self, arguments, output, outcome):
        return self.say(output, "tool", Call("other", "mcp__tracker__create", arguments, outcome))

    def edit(self, path, diff):
        return self.say("", "tool", Call("edit", "Edit", diff, "ok", path))

    def known(self):
        seen = []
        for number, turns in enumerate(self.talks):
            miner = CaseMiner(self.weights)
            events = [
                Event(
                    one.type,
                    one.id,
                    msgspec.convert(one.data, SHAPES[one.type]),
                    str(number),
                    one.sources,
                    one.time,
                    0,
                    "",
                    "",
                )
                for turn in turns
                for one in miner.feed(turn)
            ]
            seen += sightings(events)
        return sorted(known_failures("shop", seen), key=lambda failure: failure.time)

    def served(self):
        """The first fix beyond doubt."""
        return next((fix for failure in self.known() for fix in failure.cases if not fix.doubt), None)


@pytest.fixture
def talk():
    return Talk()
