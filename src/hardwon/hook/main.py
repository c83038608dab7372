"""`mem hook`: an agent's event on stdin, and what is worth telling it on stdout.

It runs after every tool call of an agent. So it imports as little as each event needs, and but for a prompt only the
standard library; it takes no lock; and whatever goes wrong, it prints nothing and exits 0.
"""

import json
import sys

from hardwon.agents.registry import AGENTS
from hardwon.home import default_home
from hardwon.hook.answers import answer
from hardwon.hook.state import record_error


def main(argv: list[str]) -> int:
    """`argv` is `AGENT [--home FOLDER]`. Options of a later release are passed over."""
    home = argv[argv.index("--home") + 1] if "--home" in argv[:-1] else default_home()
    agent = AGENTS.get(argv[0]) if argv else None
    try:
        if not agent:
            raise ValueError(f"the hook needs an agent's name: {', '.join(AGENTS)}")
        payload = json.loads(sys.stdin.buffer.read().decode("utf-8-sig", "replace"))
        if not isinstance(payload, dict):
            raise ValueError("the input is no hook event")
        if (moment := agent.hooks.understand(payload)) and (text := answer(home, agent, moment)):
            # Past Python's buffer, which would try again at exit and complain if the agent has stopped listening.
            with open(sys.stdout.fileno(), "wb", closefd=False) as stdout:
                stdout.write(json.dumps(agent.hooks.reply(payload, text)).encode() + b"\n")
    except (Exception, KeyboardInterrupt) as error:
        record_error(home, agent.name if agent else "hook", f"{type(error).__name__}: {error}")
    return 0
