"""Notes, corrections, pins, drops and standing queries."""

from typing import Annotated

import typer

from hardwon.gate import notes
from hardwon.gate import standing as queries
from hardwon.interfaces.cli.nodes import print_node
from hardwon.interfaces.cli.terminal import (
    Json,
    NodeId,
    Project,
    emit,
    open_store,
    paint,
    plural,
    read_store,
    text_or_stdin,
)
from hardwon.store.store import Store
from hardwon.text.plain import clip, one_line
from hardwon.types.events import SHARED
from hardwon.types.gating import BUILT_IN

standing = typer.Typer(help="Manage the questions that memory keeps answering.", no_args_is_help=True)
QueryId = Annotated[str, typer.Argument(metavar="ID", help="A short name, such as `performance`.")]


def remember(
    text: Annotated[str | None, typer.Argument(help="The note. Default: standard input.")] = None,
    project: Project = None,
    standing: Annotated[str | None, typer.Option(help="The standing query that it answers. Default: a guess.")] = None,
    everywhere: Annotated[bool, typer.Option("--everywhere", help="A personal rule, for all projects.")] = False,
    as_json: Json = False,
) -> None:
    """Add a note to a project's memory."""
    node = notes.remember(open_store(), text_or_stdin(text), project=project, standing=standing, everywhere=everywhere)
    emit(node) if as_json else print_node(node)


def correct(
    node_id: NodeId, text: Annotated[str, typer.Argument(help="What is true instead.")], as_json: Json = False
) -> None:
    """Replace a line of the brief, or a piece of evidence, with your own words."""
    node = notes.correct(open_store(), node_id, text)
    emit(node) if as_json else print_node(node)


def pin(
    node_id: NodeId,
    remove: Annotated[bool, typer.Option("--remove", help="Take the pin out again.")] = False,
    as_json: Json = False,
) -> None:
    """Keep a piece of evidence in the brief, whatever else is learnt."""
    node = notes.pin(open_store(), node_id, not remove)
    emit(node) if as_json else print_node(node)


def drop(
    node_id: NodeId,
    undo: Annotated[bool, typer.Option("--undo", help="Put the line back.")] = False,
    as_json: Json = False,
) -> None:
    """Take a line out of the brief, without erasing anything."""
    node = notes.drop(open_store(), node_id, not undo)
    if as_json:
        return emit(node)
    line = paint(clip(one_line(node.text), 100))
    return print(f"Put back: {line}" if undo else f"Dropped: {line}\n`mem drop {node.id[:8]} --undo` puts it back.")


@standing.command("add")
def add_standing(
    query_id: QueryId,
    question: Annotated[str, typer.Argument(help="Its words are what the gate looks for.")],
    project: Project = None,
    as_json: Json = False,
) -> None:
    """Add a standing query for one project or all, and run it over the archive."""
    from hardwon.store.embed import embed_if_possible

    store = open_store()
    found = queries.add_standing(store, query_id, question, _scope(store, project))
    embed_if_possible(store)
    emit({"id": query_id, "evidence": found}) if as_json else print(
        f"Added {query_id}. The archive has {plural(found, 'piece')} of evidence for it."
    )


@standing.command("list")
def list_standing(project: Project = None, as_json: Json = False) -> None:
    """List the standing queries of every project, or of one."""
    store = read_store()
    common, projects = queries.queries_of(store, SHARED), store.records.projects()
    found = [(query, "") for query in common] if not project else []
    for key in [projects.find(project)] if project else [each.key for each in projects]:
        found += [
            (q, "" if q in common else projects.name(key))
            for q in queries.queries_of(store, key)
            if project or q not in common
        ]
    if as_json:
        rows = [{"id": q.id, "question": q.question, "project": name, "built_in": q in BUILT_IN} for q, name in found]
        return emit({"queries": rows})
    width = max(len(query.id) for query, _ in found)
    for query, name in found:
        owner = paint("built in" if query in BUILT_IN else name, "dim")
        print(f"{paint(query.id.ljust(width), 'level')}  {paint(query.question)}  {owner}".rstrip())
    return None


@standing.command("remove")
def remove_standing(query_id: QueryId, project: Project = None, as_json: Json = False) -> None:
    """Remove a standing query and its evidence. The archive stays."""
    store = open_store()
    queries.remove_standing(store, query_id, _scope(store, project))
    emit({"id": query_id, "removed": True}) if as_json else print(f"Removed {query_id}.")


def _scope(store: Store, project: str | None) -> str:
    return store.records.projects().find(project) if project else SHARED
