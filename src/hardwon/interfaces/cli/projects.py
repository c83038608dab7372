"""Listing, renaming, merging and splitting projects."""

import sys
from typing import Annotated

import typer

from hardwon.interfaces.cli.terminal import Json, Yes, confirm, emit, open_store, paint, plural, read_store
from hardwon.store import filing as projects

project = typer.Typer(help="List, rename, merge and split projects.", no_args_is_help=True)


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
    as_json: Json = False,
) -> None:
    """Make two projects one."""
    confirm(
        f"Make {source} a part of {target}? Only its conversations can be split off again.",
        yes or not sys.stdin.isatty(),
    )
    projects.merge_projects(open_store(), source, target)
    emit({"merged": source, "project": target}) if as_json else print(paint(f"{source} is now part of {target}."))


@project.command()
def split(
    name: Annotated[str, typer.Argument(metavar="PROJECT", help="The project that holds too much.")],
    parts: Annotated[
        list[str], typer.Argument(metavar="PART...", help="A folder, a remote, or a conversation's id or file.")
    ],
    into: Annotated[str, typer.Option(metavar="NAME", help="The project that gets them; it is created if need be.")],
    as_json: Json = False,
) -> None:
    """Move conversations, and all that was learnt from them, into another project. Notes stay."""
    from hardwon.upkeep.split import split_project

    done = split_project(open_store(), name, parts, into)
    mixed = f" Discarded {plural(done.discarded, 'event')} that drew on both." if done.discarded else ""
    emit(done) if as_json else print(paint(f"Moved {plural(done.transcripts, 'transcript')} to {done.project}.{mixed}"))


@project.command()
def rename(
    old: Annotated[str, typer.Argument(help="Its name now.")],
    new: Annotated[str, typer.Argument(help="Its new name.")],
    as_json: Json = False,
) -> None:
    """Give a project another name."""
    projects.rename_project(open_store(), old, new)
    emit({"renamed": old, "project": new}) if as_json else print(paint(f"{old} is now called {new}."))
