"""Learning from transcripts."""

from pathlib import Path
from typing import Annotated

import typer

from hardwon.errors import HardwonError
from hardwon.ingest import run as ingesting
from hardwon.interfaces.cli.terminal import Json, NoEmbed, emit, open_store, paint, plural, say
from hardwon.store import embed as embedding
from hardwon.types.answers import IngestReport


def ingest(
    paths: Annotated[
        list[Path] | None, typer.Argument(help="Files or folders. Default: the agents' own folders.")
    ] = None,
    project: Annotated[
        str | None,
        typer.Option("--project", "-p", help="File new transcripts here. Default: by their git remote or folder."),
    ] = None,
    no_embed: NoEmbed = False,
    again: Annotated[bool, typer.Option("--again", help="Read every file from its start.")] = False,
    as_json: Json = False,
) -> None:
    """Learn from agents' transcripts. Only what is new is read."""
    report = ingesting.ingest(open_store(), paths or (), project=project, embed=not no_embed, again=again)
    if as_json:
        return emit(report)
    for skip in report.skipped:
        say(f"Skipped {skip.path}: {skip.reason}")
    print(paint(summary(report)))
    return None


def summary(report: IngestReport) -> str:
    if report.paused:
        return "Learning is paused, so nothing was read. `mem resume` turns it on again."
    embedded = f" Embedded {plural(report.embedded, 'text')}." if report.embedded else ""
    if not report.transcripts:
        nothing = (
            "Nothing was read." if report.skipped else "No transcripts found. Name a file or folder: mem ingest PATH"
        )
        return (f"Nothing new in {plural(report.unchanged, 'transcript')}." if report.unchanged else nothing) + embedded
    return (
        f"Read {plural(report.transcripts, 'transcript')} of {', '.join(report.projects)}.\n"
        f"Kept evidence from {report.accepted:,} of {plural(report.chunks, 'chunk')} "
        f"(update rate {report.update_rate:.2f}), and found {plural(report.cases, 'fixed failure')}.{embedded}"
    )


def embed(
    again: Annotated[bool, typer.Option("--again", help="Drop all vectors, and embed everything anew.")] = False,
    as_json: Json = False,
) -> None:
    """Embed whatever has no vector yet. It downloads the model if need be."""
    store = open_store()
    if store.embedder is None:
        raise HardwonError("config.yaml turns the embedder off.")
    store.embedder.embed(["Is the model there?"])
    with store.writing():
        pass
    added = embedding.embed(store, again=again)
    emit({"embedded": added}) if as_json else print(f"Embedded {plural(added, 'text')}. Nothing is pending.")


def pause(as_json: Json = False) -> None:
    """Stop learning. What is said until `mem resume` is never learnt; recall goes on."""
    from hardwon.ingest.pausing import pause

    pause(open_store())
    said = "Learning is paused. Nothing said from now until `mem resume` will be learnt."
    emit({"paused": True}) if as_json else print(said)


def resume(as_json: Json = False) -> None:
    """Start learning again."""
    from hardwon.ingest.pausing import resume

    was_paused = resume(open_store())
    said = "Learning is on again." if was_paused else "Learning was not paused."
    emit({"paused": False, "was_paused": was_paused}) if as_json else print(said)
