"""The part of `mem doctor` that looks at the agents: their wiring, and how their hooks have fared."""

import os
import re
import time
from collections import Counter
from collections.abc import Iterator

from hardwon.hook import background, state
from hardwon.interfaces.install.launcher import Launcher
from hardwon.interfaces.install.wiring import Agent, choose, plan
from hardwon.upkeep.doctor import Check, ago

RECENT_SECONDS = 7 * 86400
STUCK_SECONDS = 3600
# Settings that silence every hook, ours included.
HOOKS_OFF = r'"disableAllHooks"\s*:\s*true|(?m:^\s*(?:features\.)?(?:codex_)?hooks\s*=\s*false)'


def check_agents(home: str, launcher: Launcher) -> Iterator[Check]:
    agents = choose([])
    if not agents:
        yield Check(
            "agents", "warning", "none of Claude Code, Codex and pi was found", "`mem install AGENT` wires one."
        )
    for agent in agents:
        yield _check_wiring(home, agent, launcher)
    yield _check_background(home)
    yield from _check_errors(home)


def _check_wiring(home: str, agent: Agent, launcher: Launcher) -> Check:
    changes, install = plan(agent, launcher), f"Run `mem install {agent.name}`."
    if broken := next((change for change in changes if change.problem), None):
        return Check(agent.name, "problem", f"{broken.path}: {broken.problem}", f"Mend the file. {install}")
    if not any(change.needed for change in plan(agent, None)):
        return Check(agent.name, "warning", "not wired", install)
    if stale := next((change for change in changes if change.needed), None):
        detail = f"{stale.part} in {stale.path}: missing, or for another `mem` or another store"
        return Check(agent.name, "problem", detail, install)
    if off := next((change for change in changes if re.search(HOOKS_OFF, change.before)), None):
        return Check(agent.name, "problem", f"{off.path} turns all hooks off", "Turn them on again.")
    if seen := state.touched(home, f"seen-{agent.name}"):
        return Check(agent.name, "ok", f"wired; its last conversation began {ago(seen)}")
    return Check(agent.name, "warning", "wired, but its hook has not run yet", agent.next_step)


def _check_background(home: str) -> Check:
    name = "background ingest"
    queued = [state.touched(home, os.path.join("queue", os.path.basename(entry))) for entry in background.waiting(home)]
    if (oldest := min(filter(None, queued), default=time.time())) < time.time() - STUCK_SECONDS:
        return Check(name, "warning", f"a transcript was queued {ago(oldest)} and still waits", "Run `mem ingest`.")
    finished = state.touched(home, background.FINISHED)
    return Check(name, "ok", f"last finished {ago(finished)}" if finished else "has not run yet")


def _check_errors(home: str) -> Iterator[Check]:
    recent = [error for error in state.errors(home) if error[0] > time.time() - RECENT_SECONDS]
    if not recent:
        yield Check("hook errors", "ok", "none in the last 7 days")
    counts = Counter((source, message) for _, source, message in recent)
    latest = {(source, message): when for when, source, message in recent}
    for source, message in sorted(latest, key=latest.__getitem__, reverse=True)[:3]:
        times = "once" if counts[source, message] == 1 else f"{counts[source, message]} times, last"
        yield Check("hook errors", "warning", f"{source}: {message} ({times} {ago(latest[source, message])})")
