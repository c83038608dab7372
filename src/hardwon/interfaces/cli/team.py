"""Exchanging memory with a team server."""

from collections import defaultdict
from contextlib import closing
from typing import Annotated, Literal

import typer

from hardwon.errors import HardwonError
from hardwon.interfaces.cli.terminal import Json, emit, open_store, paint, plural, say

Projects = Annotated[list[str] | None, typer.Argument(metavar="[PROJECT]...", help="Default: `team: projects`.")]
Url = Annotated[str | None, typer.Option(help="The server. Default: `team: url` in config.yaml.")]
Archive = Annotated[bool, typer.Option("--archive", help="Also the archive: everything that was said and run.")]
IDS_NAMED = 3


def push(projects: Projects = None, url: Url = None, archive: Archive = False, as_json: Json = False) -> None:
    """Send what you learnt about these projects to the team's server, erasures included."""
    _exchange("push", projects, url, archive, as_json)


def pull(projects: Projects = None, url: Url = None, archive: Archive = False, as_json: Json = False) -> None:
    """Fetch what the team knows about these projects. Hooks then serve it, with or without the server."""
    _exchange("pull", projects, url, archive, as_json)


def _exchange(
    direction: Literal["push", "pull"], projects: list[str] | None, url: str | None, archive: bool, as_json: bool
) -> None:
    from hardwon.team import exchange
    from hardwon.team.remote import Remote, TeamSettings

    store = open_store()
    settings = store.config.section("team", TeamSettings)
    if not (chosen := projects or settings.projects):
        raise HardwonError(f"Name the projects to {direction}, or list them under `team: projects` in config.yaml.")
    with closing(Remote.configured(store.config, url)) as remote:
        if remote.is_exposed:
            say(f"mem: {remote.url} is not HTTPS, so others on the network can read the token and the memory.")
        move = exchange.push if direction == "push" else exchange.pull
        results = move(store, remote, chosen, archive=archive or settings.archive)
    for moved in results:
        withheld: dict[str, list[str]] = defaultdict(list)
        for event in moved.withheld:
            withheld[event.reason].append(f"{event.type} {event.id[:8]}")
        for reason, events in withheld.items():
            named = ", ".join(events[:IDS_NAMED]) + ", …" * (len(events) > IDS_NAMED)
            say(f"mem: {moved.project}: left out {plural(len(events), 'event')} ({named}): {reason}.")
        for problem in moved.problems:
            say(f"mem: {moved.project}: {problem}")
        if not as_json:
            done = f"{direction}ed {plural(moved.events, 'event')}" if moved.events or moved.problems else "up to date"
            print(f"{paint(moved.project)}: {done}.")
    if as_json:
        emit({"projects": results})
    if any(moved.problems for moved in results):
        raise typer.Exit(1)
