"""The part of `mem doctor` that looks at the agents: their wiring, and how their hooks have fared."""

import os
import re
import shutil
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from hardwon.agents.registry import AGENTS, Agent
from hardwon.agents.transcripts import packed
from hardwon.agents.transcripts.folders import find_transcripts
from hardwon.agents.wiring.edits import SERVER, settings_of
from hardwon.agents.wiring.launcher import Launcher
from hardwon.hook import background, state
from hardwon.interfaces.install.wiring import choose, has_plugin, is_wired, plan
from hardwon.upkeep.doctor import Check, ago

RECENT_SECONDS = 7 * 86400
STUCK_SECONDS = 3600
# Settings that silence every hook, ours included.
HOOKS_OFF = r'"disableAllHooks"\s*:\s*true|"hooksConfig"\s*:\s*\{[^}]*"enabled"\s*:\s*false'
HOOKS_OFF += r"|(?m:^\s*(?:features\.)?(?:codex_)?hooks\s*=\s*false)"


def check_agents(home: str, launcher: Launcher) -> Iterator[Check]:
    agents = choose([])
    if not agents:
        yield Check("agents", "warning", "none was found", f"`mem install AGENT` wires one of {', '.join(AGENTS)}.")
    wired = list(filter(is_wired, agents))
    for agent in agents:
        yield _check_wiring(home, agent, launcher, wired)
    yield _check_background(home)
    yield from _check_errors(home)


def _check_wiring(home: str, agent: Agent, launcher: Launcher, wired: list[Agent]) -> Check:
    changes, install = plan(agent, launcher), f"Run `mem install {agent.name}`."
    if broken := next((change for change in changes if change.problem), None):
        return Check(agent.name, "problem", f"{broken.path}: {broken.problem}", f"Mend the file. {install}")
    if agent not in wired:  # beside one that is, this is a choice
        return Check(agent.name, "ok" if wired else "warning", "not wired", install)
    installed = any(change.needed and not change.optional for change in plan(agent, None))
    if installed and (stale := next((change for change in changes if change.needed and not change.optional), None)):
        detail = f"{stale.part} in {stale.path}: missing, or for another release, `mem` or store"
        return Check(agent.name, "problem", detail, install)
    if not installed and not shutil.which("mem"):
        return Check(agent.name, "problem", "the plug-in needs `mem` on the PATH", f"Put it there, or: {install}")
    if off := next((change for change in changes if re.search(HOOKS_OFF, change.before)), None):
        return Check(agent.name, "problem", f"{off.path} turns all hooks off", "Turn them on again.")
    how = "wired" if not has_plugin(agent) else "wired, and has the plug-in" if installed else "has the plug-in"
    if seen := state.touched(home, f"seen-{agent.name}"):
        return Check(agent.name, "ok", f"{how}; its last conversation began {ago(seen)}")
    written = (change.path.stat().st_mtime for change in changes if SERVER in change.before)
    if _was_used_since(agent, min(written, default=time.time())):
        return Check(agent.name, "warning", f"{how}, but it was used and ran no hook", settings_of(agent).NEXT_STEP)
    return Check(agent.name, "ok", f"{how}; not used since", settings_of(agent).NEXT_STEP)


def _was_used_since(agent: Agent, moment: float) -> bool:
    for transcript in find_transcripts(Path(path) for path in agent.files.transcripts() if os.path.exists(path)):
        with suppress(OSError):
            if packed.status(transcript).st_mtime > moment:
                return True
    return False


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
