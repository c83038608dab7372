"""Finding one's way: where things stand, and the list of all commands."""

import os

from hardwon.interfaces.cli import application
from hardwon.interfaces.cli.terminal import Json, emit, paint, plural, read_store


def status(as_json: Json = False) -> None:
    """Say where things stand, and what to do next. `mem` alone does the same."""
    from hardwon.interfaces.status import status

    found = status(read_store, os.getcwd())
    if as_json:
        return emit(found)
    learnt = f"{plural(found.transcripts, 'transcript')} in {plural(found.projects, 'project')}"
    rows = {
        "Store": found.home,
        "Learnt": learnt + (f", up to {found.newest[:10]}" if found.newest else "") + ("; paused" * found.paused),
        "Here": f"{found.project}, with {plural(found.brief_lines, 'line')} in its brief"
        if found.project
        else "no known project",
        "Agents": ", ".join(found.agents) or "none is connected",
    }
    print("\n".join(f"{paint(label.ljust(7), 'dim')} {paint(value)}" for label, value in rows.items()))
    print(f"\n{found.next_step} `mem --help` lists the everyday commands.")
    return None


def help() -> None:
    """List every command."""
    application()(["--help"], "mem")
