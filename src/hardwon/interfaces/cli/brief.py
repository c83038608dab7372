"""A project's brief."""

from hardwon.brief import show as briefs
from hardwon.interfaces.cli.terminal import (
    Json,
    Project,
    emit,
    paint,
    read_store,
    say,
)


def brief(project: Project = None, as_json: Json = False) -> None:
    """Print a project's brief: what a new colleague should know."""
    found = briefs.brief(read_store(), project)
    if as_json:
        emit(found)
    elif found.text:
        print("\n".join(paint(line, "bold" if line.startswith("#") else "") for line in found.text.splitlines()))
    else:
        say(f"Nothing is known about {found.project} yet.")
