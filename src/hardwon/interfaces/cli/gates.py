"""Asking a model, and running or comparing gates."""

from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from hardwon.errors import Unavailable
from hardwon.interfaces.cli.labels import Against, approver
from hardwon.interfaces.cli.terminal import (
    Json,
    Project,
    Yes,
    emit,
    paint,
    plural,
    read_store,
    say,
)
from hardwon.interfaces.cli.training import Force, HoldOut, Labellers
from hardwon.text.plain import clip, one_line

if TYPE_CHECKING:
    from hardwon.training.evaluation import Comparison

gate = typer.Typer(help="Compare gates on your labels.", no_args_is_help=True)


class GateKind(StrEnum):
    default = "default"
    llm = "llm"


def ask(
    question: Annotated[str, typer.Argument(help="A question about past work.")],
    project: Project = None,
    as_json: Json = False,
) -> None:
    """Have the configured model answer from the memory and the archive, with citations."""
    from hardwon.search.ask import ask

    asked = ask(read_store(), question, project)
    if as_json:
        return emit(asked)
    for notice in asked.notices:
        say(notice)
    parts = [paint(asked.answer)] if asked.answer else []
    for cited in asked.citations:
        source = f"{cited.source.path}:{cited.source.line}" if cited.source else cited.id
        where = paint(one_line(f"{cited.project} {cited.time[:10]} {source}"), "dim")
        parts.append(f"[{cited.number}] {paint(clip(one_line(cited.quote), 600))}\n    {where}")
    return print("\n\n".join(parts) or "Nothing known.")


def regate(
    kind: Annotated[GateKind, typer.Argument(help="`default` with the configured weights, or the configured `llm`.")],
    project: Project = None,
    budget: Annotated[
        int | None, typer.Option(min=0, help="Tokens for this run, in place of what is left of the day's.")
    ] = None,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Run a gate over the archive. The LLM gate shows an estimate first, and goes on where it stopped."""
    from hardwon.gate.regate.run import regate_default, regate_llm

    store = read_store()

    if kind is GateKind.llm:
        report = regate_llm(store, project, approve=approver(yes), budget=budget)
    else:
        report = regate_default(store, project)
    if as_json:
        emit(report)
    else:
        kept = f"{report.accepted:,} of {plural(report.chunks, 'chunk')}"
        print(paint(f"{report.gate} keeps evidence from {kept} (update rate {report.update_rate:.2f})."))
        if usage := report.usage:
            cost = f"{plural(usage.calls, 'call')}, {plural(usage.tokens, 'token')}"
            faults = f"{usage.malformed} malformed, {usage.unquoted} without a real quote"
            print(f"Pending: {report.pending:,}. This run: {cost}, {faults}.")
    if report.stopped:
        raise Unavailable(f"{report.stopped}. The same command goes on from here.")


@gate.command("eval")
def evaluate(
    gates: Annotated[
        list[str] | None, typer.Argument(help="`default`, `llm:MODEL`, or a file from `mem train gate`.")
    ] = None,
    adopt: Annotated[bool, typer.Option("--adopt", help="Write the best gate into config.yaml, if one wins.")] = False,
    labellers: Labellers = None,
    against: Against = None,
    hold_out: HoldOut = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Measure gates beside the current one, on the labels that training holds out."""
    from hardwon.training import evaluation
    from hardwon.training.calibration import Selection

    store = read_store()
    comparison = evaluation.compare(store, gates or (), Selection(labellers or (), against, hold_out, force))
    emit(comparison) if as_json else print(paint(_table(comparison)))
    if adopt and (name := evaluation.adopt(store, comparison)):
        kind = GateKind.llm if name.startswith(evaluation.LLM) else GateKind.default
        say(f"Adopted {name}. `mem regate {kind}` applies it to the archive.")
    elif adopt:
        say("No gate wins, so config.yaml is unchanged.")


def _table(comparison: "Comparison") -> str:
    facts, chatter = comparison.facts, comparison.chunks - comparison.facts
    rows: list[tuple[str, ...]] = [
        ("gate", "update rate", "facts kept", "chatter kept", "undecided", "malformed", "unquoted", "tokens", "seconds")
    ]
    for each in comparison.gates:
        kept = f"{each.update_rate:.2f}", f"{each.facts_kept}/{facts}", f"{each.chatter_kept}/{chatter}"
        used = each.usage
        cost = (
            (f"{used.malformed}/{used.calls}", f"{used.unquoted}/{used.calls}", f"{used.tokens:,}") if used else "---"
        )
        rows.append((each.gate, *kept, str(each.undecided), *cost, f"{each.seconds:.2f}"))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    return "\n".join([*lines, "", *(f"{each.gate}: {each.verdict}" for each in comparison.gates)])
