"""Searching."""

from typing import Annotated

import typer

from hardwon.interfaces.cli.terminal import (
    Batch,
    Json,
    Project,
    Request,
    answer_batch,
    emit,
    paint,
    read_store,
    text_or_stdin,
)
from hardwon.operations import query as querying
from hardwon.types.answers import Answer
from hardwon.types.nodes import DEFAULT_LEVELS, LEVELS


def query(
    text: Annotated[str | None, typer.Argument(help="A question, or words to find.")] = None,
    project: Project = None,
    level: str = ",".join(DEFAULT_LEVELS),
    strategy: str = "auto",
    floor: float | None = None,
    k: Annotated[int, typer.Option("-k", min=1)] = 5,
    as_json: Json = False,
    batch: Batch = False,
) -> None:
    """Ask what is known about something."""
    store, levels = read_store(), LEVELS if level == "all" else level.split(",")

    def answer(request: Request) -> Answer:
        options = {"levels": levels, "k": k, "strategy": strategy, "floor": floor}
        return querying.query(store, request.text, project=request.project or project, **options)

    if batch:
        return answer_batch(answer)
    found = answer(Request(text_or_stdin(text)))
    return emit(found) if as_json else print("\n\n".join(paint(hit.text) for hit in found.hits) or "Nothing known.")
