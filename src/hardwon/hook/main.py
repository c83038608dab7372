"""`mem hook`: an agent's event on stdin, and what is worth telling it on stdout.

It runs after every shell command of an agent. So it imports the standard library only, and as little of that as
each event needs; it takes no lock and loads no model; and whatever goes wrong, it prints nothing and exits 0.
"""

import json
import sys

from hardwon.home import default_home
from hardwon.hook import events
from hardwon.hook.state import record_error
from hardwon.text.plain import mark

AGENTS = ("claude-code", "codex", "pi")


def main(argv: list[str]) -> int:
    """`argv` is `AGENT [--home FOLDER]`. Options of a later release are passed over."""
    home = argv[argv.index("--home") + 1] if "--home" in argv[:-1] else default_home()
    agent = argv[0] if argv and argv[0] in AGENTS else ""
    try:
        if not agent:
            raise ValueError(f"the hook needs an agent's name: {', '.join(AGENTS)}")
        event = json.loads(sys.stdin.buffer.read().decode("utf-8-sig", "replace"))
        if not (isinstance(event, dict) and isinstance(event.get("hook_event_name"), str)):
            raise ValueError("the input is no hook event")
        if text := events.answer(home, agent, event):
            reply = {"hookEventName": event["hook_event_name"], "additionalContext": mark(text)}
            # Past Python's buffer, which would try again at exit and complain if the agent has stopped listening.
            with open(sys.stdout.fileno(), "wb", closefd=False) as stdout:
                stdout.write(json.dumps({"hookSpecificOutput": reply}).encode() + b"\n")
    except (Exception, KeyboardInterrupt) as error:
        record_error(home, agent or "hook", f"{type(error).__name__}: {error}")
    return 0
