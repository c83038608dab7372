"""Failures and their fixes."""

import os
from typing import Annotated

import typer

from hardwon.catalog.context import context as failure_context
from hardwon.errors import HardwonError
from hardwon.failures import context as operations
from hardwon.failures.context_text import HEADINGS
from hardwon.failures.context_text import render as render_context
from hardwon.failures.fix_text import track_record
from hardwon.failures.harm import warning
from hardwon.failures.types import Context, KnownFailure
from hardwon.interfaces.cli.terminal import (
    Batch,
    Json,
    Project,
    Request,
    answer_batch,
    emit,
    open_store,
    paint,
    plural,
    read_store,
    say,
    text_or_stdin,
)
from hardwon.store.filing import project_at
from hardwon.text.plain import clip, one_line


def context(
    text: Annotated[str | None, typer.Argument(help="The output, or plain words. Default: standard input.")] = None,
    project: Project = None,
    command: Annotated[str, typer.Option(help="The command that printed it.", show_default=False)] = "",
    exit_code: Annotated[int | None, typer.Option(help="Its exit code.", show_default=False)] = None,
    budget: Annotated[int, typer.Option(help="The most tokens in the answer.")] = operations.BUDGET,
    as_json: Json = False,
    batch: Batch = False,
) -> None:
    """Ask what fixed a failure before: `make 2>&1 | mem context`."""
    output = "" if batch else text_or_stdin(text)
    store = read_store()
    here = None if project else project_at(store.records.projects(), os.getcwd())

    def answer(request: Request) -> Context:
        return failure_context(
            store,
            request.text,
            command=request.command or command,
            exit_code=exit_code if request.exit_code is None else request.exit_code,
            project=request.project or project,
            prefer=here,
            budget=budget,
        )

    if batch:
        return answer_batch(answer)
    found = answer(Request(output))
    if as_json:
        return emit(found)
    for notice in found.notices:
        say(f"mem: {notice}")
    for line in render_context(found).split("\n"):
        print(paint(line, "bold" if line in HEADINGS.values() else ""))
    return None


def cases(
    project: Project = None,
    everything: Annotated[bool, typer.Option("--all", help="Also the failures that were seen only once.")] = False,
    k: Annotated[int, typer.Option("-k", min=1, help="How many to list.")] = 10,
    as_json: Json = False,
) -> None:
    """List the failures that keep coming back, with their fixes."""
    found = operations.recurring(read_store(), project=project, at_least=1 if everything else 2, k=k)
    if as_json:
        emit({"failures": found})
    elif found:
        print("\n\n".join(map(summary, found)))
    else:
        print("No failure is known." if everything else "No failure has come back. `--all` lists those seen once.")


def feedback(
    case: Annotated[str, typer.Argument(help="A case's id, or its start.")],
    worked: Annotated[
        bool | None, typer.Option("--worked/--failed", help="What came of trying it.", show_default=False)
    ] = None,
    as_json: Json = False,
) -> None:
    """Say whether a fix worked. One that stops working is no longer served."""
    if worked is None:
        raise HardwonError("Say what came of it: add --worked or --failed.")
    fix = operations.feedback(open_store(), case, worked=worked)
    if as_json:
        emit(fix)
    else:
        status = f" It is not served as a known fix: {fix.doubt}." if fix.doubt else ""
        print(f"Case {fix.id[:8]} {track_record(fix)}.{status}")


def summary(failure: KnownFailure) -> str:
    seen = f"{plural(failure.seen, 'time')} in {plural(failure.conversations, 'conversation')}"
    lost = f"{failure.seconds // 60} min lost" if failure.seconds >= 60 else ""
    lines = [
        paint(_line(failure.error), "bold"),
        paint("  " + " · ".join(filter(None, (failure.project, seen, lost, failure.time[:10]))), "dim"),
        paint(f"  from: {_line(failure.command)}"),
    ]
    fix = failure.cases[0] if failure.cases else None
    if fix is None:
        return "\n".join([*lines, paint("  no fix known", "bad")])
    steps = "; ".join(f"edit {step.text.splitlines()[0]}" if step.kind == "edit" else step.text for step in fix.steps)
    verdict = f"not served: {fix.doubt}" if fix.doubt else track_record(fix)
    verdict += f". {warning(fix.harm)}" if fix.harm else ""
    verdict += f", from {_line(fix.author)}" if fix.author else ""
    fixed = paint(f"  fix:  {_line(steps)}", "" if fix.doubt else "good")
    return "\n".join([*lines, fixed, paint(f"        [{fix.id[:8]}] {verdict}", "dim")])


def _line(text: str) -> str:
    return clip(one_line(text), 110)
