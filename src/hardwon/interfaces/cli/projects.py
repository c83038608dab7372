"""Listing, renaming and merging projects."""

import sys
from typing import Annotated

import typer

from hardwon.interfaces.cli.terminal import Json, Yes, confirm, emit, open_store, paint, plural, read_store
from hardwon.store import filing as projects

project = typer.Typer(help="List, rename and merge projects.", no_args_is_help=True)


@project.command("list")
def list_projects(as_json: Json = False) -> None:
    """List the projects, with the remotes and folders that each was seen at."""
    found = projects.list_projects(read_store())
    if as_json:
        return emit({"projects": found})
    for each in found:
        print(f"{paint(each.name, 'bold')}  {plural(each.transcripts, 'transcript')}")
        for place in (*each.remotes, *each.folders):
            print("  " + paint(place, "dim"))
    return None if found else print("No projects yet. Run `mem ingest`.")


@project.command()
def merge(
    source: Annotated[str, typer.Argument(help="The project that goes.")],
    target: Annotated[str, typer.Argument(help="The project that takes in its memory and its folders.")],
    yes: Yes = False,
) -> None:
    """Make two projects one. This cannot be undone."""
    confirm(f"Make {source} a part of {target}? This cannot be undone.", yes or not sys.stdin.isatty())
    projects.merge_projects(open_store(), source, target)
    print(paint(f"{source} is now part of {target}."))


@project.command()
def rename(
    old: Annotated[str, typer.Argument(help="Its name now.")], new: Annotated[str, typer.Argument(help="Its new name.")]
) -> None:
    """Give a project another name."""
    projects.rename_project(open_store(), old, new)
    print(paint(f"{old} is now called {new}."))
