"""Recent conversations."""

from typing import Annotated

import typer

from hardwon.interfaces.cli.terminal import Json, Project, emit, paint, read_store
from hardwon.search import timeline


def recent(
    project: Project = None,
    k: Annotated[int, typer.Option("-k", min=1, help="How many conversations.")] = 5,
    as_json: Json = False,
) -> None:
    """Say where the last conversations left off, and how to resume each."""
    conversations = timeline.recent(read_store(), project, k)
    if as_json:
        return emit({"conversations": conversations})
    blocks = []
    for each in conversations:
        lines = [
            f"{paint(each.project, 'bold')} {paint(f'{each.agent}, {each.time[:10]} {each.time[11:16]} UTC', 'dim')}"
        ]
        said = (
            ("Name", each.label),
            ("You", each.asked),
            ("Agent", each.answered),
            ("In", each.folder),
            ("Resume", each.resume),
        )
        blocks.append("\n".join(lines + [f"  {label + ':':8}{paint(text)}" for label, text in said if text]))
    return print("\n\n".join(blocks) or "No conversations yet. Run `mem ingest`.")
