"""Wiring hardwon into agents, checking that wiring, and the two commands that agents run."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hardwon.agents.registry import AGENTS
from hardwon.errors import HardwonError
from hardwon.home import default_home
from hardwon.interfaces.cli.terminal import Json, emit, open_store, paint, plural, say

if TYPE_CHECKING:
    from hardwon.agents.wiring.launcher import Launcher
    from hardwon.interfaces.install.wiring import FileChange

_NAMES = f"One of {', '.join(AGENTS)}"
Agents = Annotated[list[str] | None, typer.Argument(help=f"{_NAMES}. Default: those you have.", show_default=False)]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show the changes without making them.")]
_STYLES = {"ok": "good", "warning": "match", "problem": "bad"}


def install(agents: Agents = None, dry_run: DryRun = False, as_json: Json = False) -> None:
    """Add hardwon's hooks and MCP server to your agents' settings."""
    from hardwon.agents.wiring.launcher import this_launcher

    wired = _wire(agents or [], this_launcher(), dry_run, as_json)
    if _on_terminal() and not (dry_run or as_json):
        from hardwon.interfaces.cli.curate import offer_curating

        _offer_ingest(wired)
        offer_curating(open_store(), wired)


def uninstall(agents: Agents = None, dry_run: DryRun = False, as_json: Json = False) -> None:
    """Take hardwon out of your agents' settings. What it has learnt stays."""
    _wire(agents or [], None, dry_run, as_json)


def _wire(names: list[str], launcher: "Launcher | None", dry_run: bool, as_json: bool) -> list[str]:
    from hardwon.agents.wiring.edits import settings_of
    from hardwon.interfaces.install import wiring

    agents = wiring.choose(names) if names or launcher else list(AGENTS.values())
    if not agents:
        raise HardwonError("No agent was found. Name one, as in `mem install claude-code`.")
    planned = [change for agent in agents for change in wiring.plan(agent, launcher)]
    changes = planned if dry_run else [wiring.apply(change) for change in planned]
    changed = {change.agent for change in changes if change.needed}
    steps = [settings_of(agent).NEXT_STEP for agent in agents if launcher and agent.name in changed]
    if as_json:
        files = [
            {"agent": c.agent, "part": c.part, "path": str(c.path), "changed": c.needed, "problem": c.problem}
            for c in changes
        ]
        emit({"dry_run": dry_run, "files": files, "next_steps": steps})
    else:
        _print_changes([change for change in changes if change.needed], launcher is not None, dry_run)
        print(*(["", *steps] if steps else []), sep="\n", end="\n" if steps else "")
    if broken := [change for change in changes if change.problem]:
        for change in broken:
            say(f"mem: {change.path} was left as it is: {change.problem}")
        raise HardwonError(f"Mend {'that file' if len(broken) == 1 else 'those files'} and run the command again.")
    return [agent.name for agent in agents]


def _on_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def _offer_ingest(names: list[str]) -> None:
    """While the store is empty."""
    from hardwon.agents.transcripts.folders import find_transcripts
    from hardwon.interfaces.cli.ingest import ingest
    from hardwon.store.cursors import heads

    places = [Path(path) for name in names for path in AGENTS[name].files.transcripts() if os.path.exists(path)]
    if heads(open_store().log) or not (count := sum(1 for _ in find_transcripts(places))):
        return
    say(f"\nFound {plural(count, 'transcript')} of your agents. They are read on this machine, the newest first.")
    if typer.confirm("Learn from them now?", default=True, err=True):
        ingest(places)
    else:
        say("`mem ingest` does that later.")


def _print_changes(changes: "list[FileChange]", adding: bool, dry_run: bool) -> None:
    from hardwon.interfaces.install.wiring import differences

    verb = ("would add" if adding else "would remove") if dry_run else ("added" if adding else "removed")
    for change in changes:
        print(paint(f"{change.agent}: {verb} the {change.part} {'to' if adding else 'from'} {change.path}"))
        for line in differences(change) if dry_run else ():
            print(f"  {paint(line, 'good' if line.startswith('+') else 'bad')}")
    if not changes:
        print("Nothing to change.")


def doctor(as_json: Json = False) -> None:
    """Check the agents' wiring, the model, the indexes and the hooks' recent errors."""
    from hardwon.agents.options import agent_options
    from hardwon.agents.wiring.launcher import this_launcher
    from hardwon.interfaces.install.checkup import check_agents
    from hardwon.upkeep.doctor import Check, check_store

    try:
        agent_options(open_store().config)
        checks = list(check_store(open_store()))
    except HardwonError as error:
        checks = [Check("config", "problem", str(error))]
    checks += check_agents(default_home(), this_launcher())
    problems = sum(check.status == "problem" for check in checks)
    if as_json:
        emit({"ok": not problems, "checks": checks})
    for check in () if as_json else checks:
        print(f"{paint(f'{check.status:8}', _STYLES[check.status])}{check.name:19}{paint(check.detail)}")
        if check.next_step:
            print(" " * 27 + paint(check.next_step, "dim"))
    if problems:
        raise HardwonError(f"{plural(problems, 'problem')} found.")
